"""Small matrices that are hard to search exactly, each with parameters. One number fixes a case."""

from typing import NamedTuple

import numpy as np

from bicmine.parameters import CcsParameters

GENES = 20, 31, 33, 63, 64, 65, 97, 129
SAMPLES = 14, 16, 17, 31, 33, 40, 63, 64, 65, 129, 210


class Case(NamedTuple):
    values: np.ndarray
    parameters: CcsParameters


def modules(random, n_genes, n_samples):
    """Noise, with groups of genes that follow a profile in some samples, loosely or closely."""
    values = random.standard_normal((n_genes, n_samples))
    for _ in range(3):
        genes = np.flatnonzero(random.random(n_genes) < random.uniform(0.2, 0.7))
        samples = np.flatnonzero(random.random(n_samples) < random.uniform(0.3, 0.9))
        scales = random.uniform(1, 3, len(genes)) * random.choice([-1, 1], len(genes))
        noise = random.normal(0, random.uniform(0.1, 1.2), (len(genes), len(samples)))
        values[np.ix_(genes, samples)] = np.outer(scales, random.normal(size=len(samples))) + noise
    return values


def _some(random, values, share=0.25):
    return np.flatnonzero(random.random(len(values)) < share)


def _plain(random, values):
    return values


def _few_levels(random, values):
    """Ties in variance and at the threshold, and genes that are constant on a seed's samples."""
    return values.round().clip(-1, random.integers(1, 3))


def _copies(random, values):
    """Equal variances and equal seeds, with r exactly 1 or -1."""
    copies = _some(random, values, 0.5)
    signs = random.choice([-1, 1], (len(copies), 1))
    values[copies] = signs * values[random.integers(0, 6, len(copies))] + signs * 0.1
    return values


def _constant_rows(random, values):
    values[_some(random, values)] = 0.1
    values[_some(random, values), : values.shape[1] * 2 // 3] = 0.3
    return values


def _on_the_mean(random, values):
    """Tenths, whose mean is one of them, though not in binary."""
    whole = values.round()
    whole[:, -1] -= whole.sum(axis=1)
    return 0.1 * whole + 0.7


def _missing(random, values):
    values[:, 2:][random.random(values[:, 2:].shape) < 0.12] = np.nan
    return values


def _unlogged(random, values):
    """A few huge cells hold nearly all of a gene's variance."""
    return np.exp(2.5 * values)


def _offsets(random, values):
    """Float32 cannot tell a gene's values apart: all of them, or those in half of the samples."""
    values[_some(random, values)] += 1e8
    values[_some(random, values), ::2] += 1e6
    return values


def _scales(random, values):
    """Squares that overflow or vanish, in float32 and in float64."""
    values[_some(random, values), ::2] *= 1e-25
    return values * 10.0 ** random.choice([-170, -30, 0, 30, 170], (len(values), 1))


TWISTS = (
    _plain,
    _few_levels,
    _copies,
    _constant_rows,
    _on_the_mean,
    _missing,
    _unlogged,
    _offsets,
    _scales,
)


def hard_case(number):
    """Consecutive numbers go through all the twists. `naive.search` is quick enough on each."""
    random = np.random.default_rng(number)
    n_genes, n_samples = random.choice(GENES), random.choice(SAMPLES)
    values = TWISTS[number % len(TWISTS)](random, modules(random, n_genes, n_samples))
    parameters = CcsParameters(
        threshold=random.choice([0.3, 0.5, 0.6, 0.75, 0.8, 0.8, 0.9]),
        base_genes=max(3, 400 // n_genes),
        min_genes=random.choice([2, 3, 5, 8]),
        min_samples=random.choice([3, 4, 5, 11]),
        max_bscore=random.choice([0.01, 0.1, 0.5, 1]),
        select=random.choice(["largest", "most_specific"]),
        merge_overlap=random.choice([0, 25, 100]),
        transform="none",
        finish="none",
        permutations=0,
    )
    return Case(values, parameters)
