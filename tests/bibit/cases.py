"""Binary matrices for the tests and benchmarks, and a direct way to search them."""

import numpy as np

from bicmine import bitsets
from bicmine.bibit.binarise import Layer
from bicmine.bibit.search import Search, search
from bicmine.resources import Resources, no_progress


def random_ones(n_genes, n_samples, density, seed=0, blocks=0):
    """Each planted block holds about 15% of the genes and a quarter of the samples."""
    random = np.random.default_rng(seed)
    ones = random.random((n_genes, n_samples), np.float32) < density
    for _ in range(blocks):
        ones[np.ix_(random.random(n_genes) < 0.15, random.random(n_samples) < 0.25)] = True
    return ones


def uneven_ones(seed, n_genes=600, n_samples=40):
    """Independent cells, in genes and samples whose densities differ widely."""
    random = np.random.default_rng(seed)
    logits = random.normal(-2, 1, (n_genes, 1)) + random.normal(0, 0.8, n_samples)
    return random.random(logits.shape) < 1 / (1 + np.exp(-logits))


def endless_ones():
    """With `min_genes` 50, a search that takes hours and finds nothing."""
    return random_ones(100_000, 128, 0.6)


def job_of(ones, min_genes, min_samples=2, limit=10**9, plan="auto"):
    layer = Layer(1, "up", bitsets.pack(ones), ones.shape[1], ones.mean(), min_genes)
    return Search([layer], min_samples, limit, plan)


def run(job, progress=no_progress, **resources):
    return search(job, Resources(**resources), progress)
