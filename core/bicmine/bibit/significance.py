"""How unlikely a bicluster is, if each gene and each sample only keeps its own density of ones.

Under that null (the Rasch model) cells are independent, so the number of genes that are on in a
given set of samples is a sum of coin tosses, whose tail is no heavier than a binomial's with the
same mean (Hoeffding, 1956). The search may return any set of samples, so the tail is multiplied by
the number of sets of its size, and by a weight for that size (a weighted Bonferroni correction).
"""

from math import exp, lgamma, log, log1p
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bicmine.bibit.blocks import ONE, lowest, step
from bicmine.bitsets import Bits, sizes
from bicmine.kernels import kernel

Floats = NDArray[np.float64]

_MOST_ROUNDS = 200
_CLOSE_ENOUGH = 1e-3  # ones, in a fitted sample


class Null(NamedTuple):
    """Genes of like density form a class. `genes[c]` counts class c, and the last is the densest.

    A gene of class c is on in sample s with the chance `exp(log_densest[s]) * relative[s, c]`.
    """

    genes: Floats
    log_densest: Floats
    relative: Floats


def fit_null(rows: Bits, columns: Bits) -> Null:
    """Fit chances that give each class of genes, and each sample, its number of ones."""
    of_gene, of_sample = sizes(rows), sizes(columns)
    n_samples = len(columns)
    # On this scale, a class is one standard error of a gene's density wide.
    scale = np.arcsin(np.sqrt(np.arange(n_samples + 1) / n_samples)) * 2 * np.sqrt(n_samples)
    classes = np.rint(scale).astype(np.intp)[of_gene]
    counts = np.bincount(classes)
    genes = counts[counts > 0].astype(np.float64)
    of_class = np.bincount(classes, of_gene)[counts > 0] / genes

    gene_logits, sample_logits = np.zeros(len(genes)), np.zeros((n_samples, 1))
    for _ in range(_MOST_ROUNDS):
        chances = 1 / (1 + np.exp(-gene_logits - sample_logits))
        gene_logits += _newton(of_class - chances.sum(0), (chances * (1 - chances)).sum(0))
        chances = 1 / (1 + np.exp(-gene_logits - sample_logits))
        lacking = of_sample - (chances * genes).sum(1)
        sample_logits[:, 0] += _newton(lacking, (chances * (1 - chances) * genes).sum(1))
        if np.abs(lacking).max() < _CLOSE_ENOUGH > np.abs(of_class - chances.sum(0)).max():
            break
    return Null(genes, np.log(chances[:, -1]), chances / chances[:, -1:])


def _newton(lacking: Floats, slope: Floats) -> Floats:
    """A step that stays short, as a gene or a sample that is all on has no finite logit."""
    return np.clip(lacking / (slope + 1e-9), -1, 1)


def log_patterns(n_samples: int, min_samples: int, n_layers: int) -> Floats:
    """The logarithm of the correction for each size of pattern. Its weights add up to under 1."""
    size = np.arange(1, n_samples + 1)
    sets = np.cumsum(np.log((n_samples - size + 1) / size))
    place = np.maximum(size - min_samples + 1, 1)
    return np.concatenate([[0], sets + np.log(n_layers * place * (place + 1.0))])


@step()
def _sum(values: Floats) -> float:
    """A kernel that used numpy's own would import scipy.linalg each time that it is loaded."""
    total = 0.0
    for value in values:
        total += value
    return total


@step()
def _log_tail(count: int, total: float, log_mean: float) -> float:
    """Bound P(X ≥ count) for a binomial, by a geometric series from its first term."""
    if count <= exp(log_mean) + 1:
        return 0.0
    log_chance = log_mean - log(total)
    chance, rest = exp(log_chance), total - count
    ways = lgamma(total + 1) - lgamma(count + 1.0) - lgamma(rest + 1)
    ratio = rest * chance / ((count + 1) * (1 - chance))
    return min(0.0, ways + count * log_chance + rest * log1p(-chance) - log1p(-ratio))


@kernel()
def score(
    null: Null, corrections: Floats, samples: Bits, n_genes: NDArray[np.int32]
) -> tuple[Floats, Floats]:
    """Each bicluster's genes by chance, and the logarithm of its corrected tail."""
    expected, log_p = np.empty(len(samples)), np.empty(len(samples))
    shares, total = np.empty(len(null.genes)), _sum(null.genes)
    for place in range(len(samples)):
        for each in range(len(shares)):
            shares[each] = null.genes[each]
        log_mean, size = 0.0, 0
        for word in range(samples.shape[1]):
            left = samples[place, word]
            while left:
                sample = 64 * word + lowest(left)
                left &= left - ONE
                log_mean += null.log_densest[sample]
                size += 1
                for each in range(len(shares)):
                    shares[each] *= null.relative[sample, each]
        log_mean += log(_sum(shares))
        expected[place] = exp(log_mean)
        log_p[place] = _log_tail(n_genes[place], total, log_mean) + corrections[size]
    return expected, log_p
