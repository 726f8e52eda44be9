"""CCS, steps 1 to 7, written to be obviously right. It shares no code with the product.

A gene is its place in the variance order, and a set of samples is a mask.
"""

from functools import cmp_to_key
from itertools import combinations
from typing import NamedTuple

import numpy as np

TOLERANCE = 1e-12


class Ordered(NamedTuple):
    rows: list
    values: np.ndarray
    above: np.ndarray
    below: np.ndarray


class Seed(NamedTuple):
    base: int
    partner: int
    rule: int
    samples: np.ndarray
    r: float


class Bicluster(NamedTuple):
    base: int
    genes: list
    samples: np.ndarray
    bscore: float


def order(values):
    """Step 1. A missing cell takes its gene's mean."""
    exact = values.astype(np.longdouble)
    means = np.nanmean(exact, axis=1, keepdims=True)
    filled = np.where(np.isnan(values), means, exact)
    spreads = filled.std(axis=1)
    largest = np.abs(filled).max(axis=1)
    rounding = TOLERANCE * spreads + 4 * np.finfo(float).eps * largest

    def compare(a, b):
        if abs(spreads[a] - spreads[b]) <= max(rounding[a], rounding[b]):
            return a - b
        return -1 if spreads[a] > spreads[b] else 1

    rows = sorted(range(len(values)), key=cmp_to_key(compare))
    above = filled > means + TOLERANCE * largest[:, None]
    below = filled < means - TOLERANCE * largest[:, None]
    return Ordered(rows, filled[rows].astype(float), above[rows], below[rows])


def correlations(values, samples):
    """Pearson's r of each pair of rows on the samples; 0 for a row that is constant there."""
    rows = values[:, samples].astype(np.longdouble)
    rows -= rows[:, :1].copy()
    rows -= rows.mean(axis=1, keepdims=True)
    lengths = np.sqrt((rows * rows).sum(axis=1, keepdims=True))
    units = (rows / np.where(lengths > 0, lengths, 1)).astype(float)
    return units @ units.T


def correlated(values, samples, threshold):
    return np.abs(correlations(values, samples)) > threshold + TOLERANCE


def seeds(ordered, base, threshold, min_samples):
    """Step 2."""
    _, values, above, below = ordered
    for partner in range(base + 1, len(values)):
        sample_sets = (
            above[base] & above[partner],
            below[base] & below[partner],
            above[base] & below[partner] | below[base] & above[partner],
        )
        for rule, samples in enumerate(sample_sets):
            if samples.sum() >= min_samples:
                r = correlations(values[[base, partner]], samples)[0, 1]
                if abs(r) > threshold + TOLERANCE:
                    yield Seed(base, partner, rule, samples, r)


def grow(values, seed, threshold):
    """Step 3."""
    links = correlated(values, seed.samples, threshold)
    members = [seed.base, seed.partner]
    for gene, own in enumerate(links.tolist()):
        if gene not in members and all(own[member] for member in members):
            members.append(gene)
    return sorted(members)


def pairs(values, genes, samples, threshold):
    """The pairs of genes that are correlated on the samples."""
    links = correlated(values[genes], samples, threshold).tolist()
    return {(a, b) for a, b in combinations(range(len(genes)), 2) if links[a][b]}


def bscore(values, genes, samples, threshold):
    """Step 4. NaN where it is undefined."""
    if (~samples).sum() < 3:
        return np.nan
    n, m = pairs(values, genes, samples, threshold), pairs(values, genes, ~samples, threshold)
    return len(n & m) / len(n | m) if n | m else np.nan


def select(ordered, base, parameters, threshold):
    """Step 5. `min` keeps the first of equals."""
    accepted = []
    for seed in seeds(ordered, base, threshold, parameters.min_samples):
        genes = grow(ordered.values, seed, threshold)
        if len(genes) >= parameters.min_genes:
            score = bscore(ordered.values, genes, seed.samples, threshold)
            if score < parameters.max_bscore:
                accepted.append(Bicluster(base, genes, seed.samples, score))
    if parameters.select == "largest":
        return min(accepted, key=lambda b: -len(b.genes), default=None)
    return min(accepted, key=lambda b: (b.bscore, -len(b.genes)), default=None)


def merge(values, biclusters, parameters, threshold):
    """Step 6."""
    waiting, merged = list(biclusters), []
    while waiting:
        a, later, waiting = waiting[0], waiting[1:], []
        for b in later:
            shared, genes = set(a.genes) & set(b.genes), sorted({*a.genes, *b.genes})
            samples = a.samples | b.samples
            if shared and 100 * len(shared) / len(genes) >= parameters.merge_overlap:
                score = bscore(values, genes, samples, threshold)
                if score < parameters.max_bscore:
                    n, m = (pairs(values, genes, side, threshold) for side in (samples, ~samples))
                    if len(n) > len(m):
                        a = Bicluster(a.base, genes, samples, score)
                        continue
            waiting.append(b)
        merged.append(a)
    return merged


def search(values, parameters):
    """Steps 1 to 5 and 7: the biclusters in base order, and the threshold used."""
    ordered, threshold = order(values), parameters.threshold
    while True:
        bases = range(min(parameters.base_genes, len(values)))
        selected = (select(ordered, base, parameters, threshold) for base in bases)
        biclusters = [bicluster for bicluster in selected if bicluster]
        if biclusters or not parameters.relax_threshold or threshold <= 0.5:
            return biclusters, threshold
        threshold = max(round(threshold - 0.05, 12), 0.5)


def listed(biclusters):
    """These biclusters, or the product's, in a form that `==` compares."""
    return [
        (int(b.base), [int(g) for g in b.genes], np.flatnonzero(b.samples).tolist(), b.bscore)
        for b in biclusters
    ]
