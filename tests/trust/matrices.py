"""Seeded matrices with a known answer, for the tests and for benchmarks/quality.py."""

import numpy as np


def gaussian(random, shape):
    return random.standard_normal(shape)


def log_normal(random, shape):
    return random.lognormal(size=shape)


def counts(random, shape):
    """Negative binomial counts, from genes that are mostly zeros to ones in the thousands."""
    means = random.lognormal(2, 2.5, (shape[0], 1))
    return random.poisson(means * random.gamma(2, 0.5, shape)).astype(float)


def with_shared_gaps(random, shape):
    """Noise in which a third of the genes are missing in the same 18% of the samples."""
    values = gaussian(random, shape)
    values[: shape[0] // 3, : int(0.18 * shape[1])] = np.nan
    return values


def shuffled(random, shape, real):
    """Some genes and samples of a real matrix, with each gene shuffled on its own."""
    genes, samples = (random.permutation(n)[:k] for n, k in zip(real.shape, shape, strict=True))
    return random.permuted(real[np.ix_(genes, samples)], axis=1)


def one_factor(random, shape):
    """One Gaussian factor, acting equally in all samples on 15% of the genes, at ±0.7 to 0.9."""
    values, loaded = gaussian(random, shape), round(0.15 * shape[0])
    loadings = random.uniform(0.7, 0.9, (loaded, 1)) * random.choice([-1, 1], (loaded, 1))
    factor = random.standard_normal(shape[1])
    values[:loaded] = loadings * factor + np.sqrt(1 - loadings**2) * values[:loaded]
    return values


def skewed_factor(random, shape):
    return np.exp(one_factor(random, shape))
