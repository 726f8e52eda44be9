"""The chance test's second question: does a bicluster depend on conditions?

Choosing samples makes any module look specific, so the null chooses too. It keeps each gene's
values and the genes' correlations over all samples, spreads those correlations evenly over the
samples, and lets refinement pick as many samples and genes as the bicluster has.
"""

from collections.abc import Iterator
from functools import cache
from statistics import NormalDist

import numpy as np

from bicmine.ccs.candidates import Candidate
from bicmine.ccs.refine_loops import PERFECT_SPLIT, best_contrast, contrast
from bicmine.ccs.refine_steps import Mask, Table, centred_ranks, take_genes, weighted_sum
from bicmine.threads import map_threads

_DRAWS = 20
_TAIL = 0.001  # of a normal distribution; the few draws make the true share some times larger
_MEMBERS = 24
_POOL_GENES = 96


def are_specific(table: Table, candidates: list[Candidate], random_seed: int, threads: int) -> Mask:
    """The more biclusters are asked, the further each must stand from its null (Bonferroni)."""

    def ask(candidate: Candidate) -> float:
        return excess_contrast(table, candidate, np.random.default_rng(random_seed))

    limit = NormalDist().inv_cdf(1 - _TAIL / max(len(candidates), 1))
    return np.fromiter(map_threads(ask, candidates, threads), float) > limit


def excess_contrast(table: Table, candidate: Candidate, random: np.random.Generator) -> float:
    """The bicluster's contrast less the null's mean, in the null's standard deviations.

    A large bicluster is thinned evenly, and so are the nearest genes that might have joined it.
    """
    step = -(-len(candidate.genes) // _MEMBERS)
    members, signs = candidate.genes[::step].copy(), candidate.signs[::step].astype(np.float64)
    nearness = np.abs(weighted_sum(take_genes(table, members), signs).astype(np.float32) @ table)
    nearness[candidate.genes] = -1
    others = np.argsort(-nearness)[: -len(candidate.genes) : step][: _POOL_GENES - len(members)]
    pool = _normal_scores(take_genes(table, np.concatenate([members, others])))
    block = take_genes(pool, np.arange(len(members)))
    is_level, size = candidate.kind == "level", int(candidate.samples.sum())
    own = contrast(block, candidate.samples, is_level)
    if own >= PERFECT_SPLIT:  # the genes have two values each, which the null would only copy
        return np.inf
    null = [best_contrast(drawn, signs, size, is_level) for drawn in _evened_out(pool, random)]
    return float((own - np.mean(null)) / max(np.std(null, ddof=1), 1e-6))


def _evened_out(pool: Table, random: np.random.Generator) -> Iterator[Table]:
    """Draws from the genes' Gaussian copula.

    Giving the normal scores' Fourier components the same random phases in every gene keeps all
    correlations exactly, and makes each new sample a mixture of all the old ones.
    """
    n = len(pool)
    spectrum = np.fft.rfft(random.permutation(pool).T)
    rising = np.sort(pool.T)
    for _ in range(_DRAWS):
        phases = np.exp(2j * np.pi * random.random(spectrum.shape[1])).astype(np.complex64)
        drawn = np.empty_like(pool)
        np.put_along_axis(drawn.T, np.argsort(np.fft.irfft(spectrum * phases, n)), rising, axis=1)
        yield drawn


def _normal_scores(block: Table) -> Table:
    """Only ranks are kept, so that no scale of the values, such as exp(), changes the answer."""
    scores = _quantiles(len(block))[centred_ranks(block)[0].astype(np.intp) + len(block) - 1]
    scores -= scores.mean(axis=0)
    scores /= scores.std(axis=0).clip(1e-6)
    return scores


@cache
def _quantiles(n: int) -> Table:
    """For the centred ranks from 1 - n to n - 1."""
    return np.array([NormalDist().inv_cdf(i / (2 * n)) for i in range(1, 2 * n)], np.float32)
