"""The chance test's second question: does a bicluster depend on conditions?

Choosing samples makes any module look specific, so the null chooses too. It keeps each gene's
values and the genes' correlations over all samples, spreads those correlations evenly over the
samples, and lets refinement pick as many samples and genes as the bicluster has.
"""

from collections.abc import Iterator
from functools import cache
from statistics import NormalDist

import numpy as np

from bicmine.ccs.candidates import Candidate, Genes
from bicmine.ccs.refine_loops import best_contrast, contrast
from bicmine.ccs.refine_steps import Table, centred_ranks, take_genes, weighted_sum

_DRAWS = 20
_DEVIATIONS = 3.0
_MEMBERS = 24
_POOL_GENES = 96


def is_specific(genes: Genes, random_seed: int, candidate: Candidate) -> bool:
    random = np.random.default_rng(random_seed)
    return excess_contrast(genes.table, candidate, random) > _DEVIATIONS


def excess_contrast(table: Table, candidate: Candidate, random: np.random.Generator) -> float:
    """The bicluster's contrast less the null's mean, in the null's standard deviations.

    A large bicluster is thinned evenly, and so are the nearest genes that might have joined it.
    """
    step = -(-len(candidate.genes) // _MEMBERS)
    members, signs = candidate.genes[::step], candidate.signs[::step].astype(np.float64)
    block = take_genes(table, members)
    nearness = np.abs(weighted_sum(block, signs).astype(np.float32) @ table)
    nearness[candidate.genes] = -1
    others = np.argsort(-nearness)[: -len(candidate.genes) : step][: _POOL_GENES - len(members)]
    pool = take_genes(table, np.concatenate([members, others]))
    is_level, size = candidate.kind == "level", int(candidate.samples.sum())
    null = [best_contrast(drawn, signs, size, is_level) for drawn in _evened_out(pool, random)]
    excess = contrast(block, candidate.samples, is_level) - np.mean(null)
    return float(excess / max(np.std(null, ddof=1), 1e-6))


def _evened_out(pool: Table, random: np.random.Generator) -> Iterator[Table]:
    """Draws from the genes' Gaussian copula.

    Giving the normal scores' Fourier components the same random phases in every gene keeps all
    correlations exactly, and makes each new sample a mixture of all the old ones.
    """
    n = len(pool)
    scores = _normal_scores(n)[centred_ranks(pool)[0].astype(np.intp) + n - 1]
    spectrum = np.fft.rfft(random.permutation(scores).T)
    rising = np.sort(pool.T)
    for _ in range(_DRAWS):
        phases = np.exp(2j * np.pi * random.random(spectrum.shape[1])).astype(np.complex64)
        drawn = np.empty_like(pool)
        np.put_along_axis(drawn.T, np.argsort(np.fft.irfft(spectrum * phases, n)), rising, axis=1)
        yield drawn


@cache
def _normal_scores(n: int) -> Table:
    """For the centred ranks from 1 - n to n - 1."""
    return np.array([NormalDist().inv_cdf(i / (2 * n)) for i in range(1, 2 * n)], np.float32)
