"""The steps of refinement: choose genes given the samples, and samples given the genes.

A `Table` has samples in rows and genes in columns, each gene with mean 0 and variance 1. A sum over
a bicluster's samples then reads only their rows, for all genes at once, and the sums over the other
samples follow from the totals. A gap is exactly 0, and is evidence of nothing.
"""

import numpy as np
from numpy.typing import NDArray

from bicmine.kernels import kernel

Table = NDArray[np.float32]
Mask = NDArray[np.bool_]
Vector = NDArray[np.float64]
Indices = NDArray[np.int64]

_FLAT = 1e-8  # a variance that single precision cannot tell from none
_TIGHTEST = 1e-4  # no model is believed to fit better, so that noiseless data scores finitely
_PRIOR_SAMPLES = 4  # the overall spread counts as this many samples outside, which may be few


@kernel()
def n_inside(inside: Mask) -> int:
    """With `np.count_nonzero`, loading a cached kernel would import scipy: a tenth of a second."""
    count = 0
    for sample in range(len(inside)):
        count += inside[sample]
    return count


@kernel()
def take_genes(table: Table, genes: Indices) -> Table:
    block = np.empty((len(table), len(genes)), np.float32)
    for sample in range(len(table)):
        for place in range(len(genes)):
            block[sample, place] = table[sample, genes[place]]
    return block


@kernel(fastmath=True)
def fit_genes(table: Table, inside: Mask, profile: Vector) -> tuple[Vector, Vector, Vector]:
    """Each gene's correlation with the profile, mean and variance, on the samples inside."""
    n_genes = table.shape[1]
    size, total, square = 0, 0.0, 0.0
    r, mean, variance = np.zeros(n_genes), np.zeros(n_genes), np.zeros(n_genes)
    for sample in range(len(table)):
        if inside[sample]:
            f, row = profile[sample], table[sample]
            size, total, square = size + 1, total + f, square + f * f
            for gene in range(n_genes):
                x = np.float64(row[gene])
                r[gene] += x * f
                mean[gene] += x
                variance[gene] += x * x
    centre = total / size
    spread = max(square / size - centre * centre, _FLAT)
    for gene in range(n_genes):
        mean[gene] /= size
        variance[gene] = max(variance[gene] / size - mean[gene] ** 2, 0.0)
        covariance = r[gene] / size - mean[gene] * centre
        scale = np.sqrt(max(variance[gene], _FLAT) * spread)
        r[gene] = covariance / scale if variance[gene] > _FLAT else 0.0
    return r, mean, variance


@kernel(fastmath=True)
def weighted_sum(block: Table, weights: Vector) -> Vector:
    profile = np.zeros(len(block))
    for sample in range(len(block)):
        total = 0.0
        for gene in range(len(weights)):
            total += weights[gene] * block[sample, gene]
        profile[sample] = total
    return profile


@kernel()
def shared_profile(block: Table, inside: Mask, profile: Vector, steps: int) -> Vector:
    """Move the profile towards the first principal component of the standardised genes inside."""
    for _ in range(steps):
        weights, _, variance = fit_genes(block, inside, profile)
        for gene in range(len(weights)):
            weights[gene] /= np.sqrt(variance[gene] + _FLAT)
        profile = weighted_sum(block, weights)
    return profile


@kernel(inline="always")
def _elsewhere(mean: float, variance: float, size: int, n_samples: int) -> tuple[float, float]:
    """A gene's mean and variance outside, from those inside."""
    rest = n_samples - size
    other_mean = -mean * size / max(rest, 1)
    squares = n_samples - size * (variance + mean * mean) - rest * other_mean * other_mean
    return other_mean, (max(squares, 0.0) + _PRIOR_SAMPLES) / (rest + _PRIOR_SAMPLES)


@kernel(fastmath=True)
def pattern_gain(block: Table, inside: Mask, profile: Vector) -> Vector:
    """For each sample, how much likelier it is under the pattern than under the spread elsewhere.

    The pattern is x = mean + slope·f + noise, with f ~ N(0, 1) integrated out. The gain is twice
    the log of the likelihood ratio.
    """
    slope, mean, precision = fit_genes(block, inside, profile)
    size, n_genes = n_inside(inside), len(mean)
    other_mean, other_precision = np.empty(n_genes), np.empty(n_genes)
    tightening = np.empty(n_genes)
    for gene in range(n_genes):
        r, variance = slope[gene], precision[gene]
        other_mean[gene], other_variance = _elsewhere(mean[gene], variance, size, len(block))
        noise = variance * (1 - r * r) * size / max(size - 3, 1) + _TIGHTEST
        slope[gene] = r * np.sqrt(variance)
        precision[gene], other_precision[gene] = 1 / noise, 1 / other_variance
        tightening[gene] = np.log(other_variance / noise)
    gain = np.empty(len(block))
    for sample in range(len(block)):
        difference, along, information = 0.0, 0.0, 1.0
        for gene in range(n_genes):
            x = np.float64(block[sample, gene])
            own, other, present = x - mean[gene], x - other_mean[gene], np.float64(x != 0)
            misfits = other * other * other_precision[gene] - own * own * precision[gene]
            weight = present * slope[gene] * precision[gene]
            difference += present * (misfits + tightening[gene])
            along += weight * own
            information += weight * slope[gene]
        gain[sample] = difference + along * along / information - np.log(information)
    return gain


@kernel(fastmath=True)
def separations(table: Table, inside: Mask, chance: float) -> tuple[Vector, Vector]:
    """Each gene's mean inside less its mean outside, in standard deviations, and its weight.

    The unit is the geometric mean of the two sides' deviations, so a gene that is tight inside
    counts even if it is also high in another bicluster. A gene whose correlation with the split
    does not exceed `chance` is not separated, however tight. The weight is Fisher's discriminant.
    """
    weights, mean, separation = fit_genes(table, inside, np.zeros(len(table)))
    size, n_samples = n_inside(inside), len(table)
    least = chance * np.sqrt((n_samples - size) / size)
    for gene in range(len(mean)):
        variance = separation[gene] + _TIGHTEST
        other_mean, other_variance = _elsewhere(mean[gene], variance, size, n_samples)
        shift = mean[gene] - other_mean
        unit = np.sqrt(np.sqrt(variance * other_variance))
        separation[gene] = shift / unit if abs(mean[gene]) > least else 0.0
        weights[gene] = shift / (variance + other_variance)
    return separation, weights


@kernel()
def falling_order(values: Vector) -> Indices:
    return np.argsort(-values)


@kernel()
def best_split(profile: Vector) -> Mask:
    """The smaller side of the cut that leaves the least variance within the two (Otsu's)."""
    order, n_samples = falling_order(profile), len(profile)
    best, cut, total = -1.0, 1, 0.0
    for size in range(1, n_samples):
        total += profile[order[size - 1]]  # the profile's mean is 0
        between = total * total / (size * (n_samples - size))
        if between > best:
            best, cut = between, size
    inside = np.empty(n_samples, np.bool_)
    for place in range(n_samples):
        inside[order[place]] = (place < cut) == (2 * cut <= n_samples)
    return inside


@kernel()
def highest(values: Vector, count: int) -> Mask:
    chosen = np.zeros(len(values), np.bool_)
    for place in falling_order(values)[:count]:
        chosen[place] = True
    return chosen


@kernel()
def choose_genes(scores: Vector, limit: float, fewest: int) -> Indices:
    """The genes whose |score| exceeds the limit, or the `fewest` best if that is more."""
    chosen, count = np.empty(len(scores), np.int64), 0
    for gene in range(len(scores)):
        chosen[count] = gene
        count += abs(scores[gene]) > limit
    return chosen[:count] if count >= fewest else falling_order(np.abs(scores))[:fewest]


@kernel(fastmath=True)
def centred_ranks(block: Table) -> tuple[Table, Vector]:
    """Each gene's ranks, as samples below less samples above, and its values' total entropy.

    Gaps are left out, and get 0.
    """
    n_samples, n_genes = block.shape
    ranks, entropy = np.zeros((n_samples, n_genes), np.float32), np.zeros(n_genes)
    logs = np.empty(n_samples + 1)
    for count in range(1, n_samples + 1):
        logs[count] = np.log(count)
    column, places = np.empty(n_samples, np.float32), np.empty(n_samples, np.int64)
    for gene in range(n_genes):
        present = 0
        for sample in range(n_samples):
            column[present], places[present] = block[sample, gene], sample
            present += block[sample, gene] != 0
        for place in range(present):
            below, above, value = np.int32(0), np.int32(0), column[place]
            for other in range(present):
                below = np.int32(below + (column[other] < value))
                above = np.int32(above + (column[other] > value))
            ranks[places[place], gene] = below - above
            entropy[gene] += logs[present] - logs[present - below - above]
    return ranks, entropy
