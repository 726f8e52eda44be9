"""Alternate the steps of refinement until a bicluster's samples stop changing."""

import numpy as np

from bicmine.ccs.refine_steps import (
    Indices,
    Mask,
    Table,
    Vector,
    best_split,
    choose_genes,
    fit_genes,
    highest,
    n_inside,
    pattern_gain,
    separations,
    shared_profile,
    take_genes,
    weighted_sum,
)
from bicmine.kernels import kernel

PERFECT_SPLIT = 7.0
"""A level's highest contrast, which is Fisher's z of a correlation."""

_ROUNDS = 12


@kernel()
def _same(first: Mask, second: Mask) -> bool:
    differences = 0
    for sample in range(len(first)):
        differences += first[sample] != second[sample]
    return differences == 0


@kernel()
def settle_pattern(
    table: Table, inside: Mask, profile: Vector, limits: Vector, core: int
) -> tuple[Indices, Mask, Vector]:
    """The genes, samples and profile that a pattern settles on; no genes if it dissolves.

    A gene needs |r| above `limits[s]` on s samples. The best `core` genes stay in any case.
    """
    for _ in range(_ROUNDS):
        limit = limits[n_inside(inside)]
        block = take_genes(table, choose_genes(fit_genes(table, inside, profile)[0], limit, core))
        profile = shared_profile(block, inside, profile, 1)
        before, inside = inside, pattern_gain(block, inside, profile) > 0
        if not block.shape[1] or not 3 <= n_inside(inside) <= len(inside) - 3:
            return np.empty(0, np.int64), inside, profile
        if _same(before, inside):
            break
    limit = limits[n_inside(inside)]
    return choose_genes(fit_genes(table, inside, profile)[0], limit, 0), inside, profile


@kernel()
def settle_level(
    table: Table, inside: Mask, limit: float, chance: float, core: int
) -> tuple[Indices, Mask]:
    """The genes, high or low, and the samples that a level settles on."""
    for _ in range(_ROUNDS):
        separation, weights = separations(table, inside, chance)
        genes = choose_genes(separation, limit, core)
        if not len(genes):
            return genes, inside
        before, inside = inside, best_split(weighted_sum(take_genes(table, genes), weights[genes]))
        if _same(before, inside):
            break
    return separated(table, inside, limit, chance), inside


@kernel()
def separated(table: Table, inside: Mask, limit: float, chance: float) -> Indices:
    """The genes that are high or low on these samples."""
    return choose_genes(separations(table, inside, chance)[0], limit, 0)


@kernel()
def first_guess(pool: Table, core: int) -> tuple[Mask, Vector]:
    """The third of the samples that best fit the pool's first genes, and those genes' profile."""
    block = take_genes(pool, np.arange(core))
    inside = np.ones(len(pool), np.bool_)
    profile = shared_profile(block, inside, weighted_sum(block, np.ones(1)), 2)
    overall = profile
    for _ in range(2):
        inside = highest(pattern_gain(block, inside, profile), max(3, len(pool) // 3))
        profile = shared_profile(block, inside, profile, 1)
    return inside, overall


@kernel()
def _mean_correlation(block: Table, inside: Mask) -> float:
    n_genes, total = block.shape[1], 0.0
    for gene in range(n_genes):
        r = fit_genes(block, inside, block[:, gene].astype(np.float64))[0]
        for other in range(gene):
            total += abs(r[other])
    return float(total / (n_genes * (n_genes - 1) / 2))


@kernel()
def contrast(block: Table, inside: Mask, is_level: bool) -> float:
    """A pattern's mean |r| inside less that outside; how cleanly a level's mean profile splits."""
    if not is_level:
        return _mean_correlation(block, inside) - _mean_correlation(block, ~inside)
    everywhere = np.ones(len(inside), np.bool_)
    split = inside.astype(np.float64)
    profile = weighted_sum(block, np.sign(fit_genes(block, everywhere, split)[0]))
    r = fit_genes(profile.astype(np.float32).reshape(-1, 1), everywhere, split)[0][0]
    return min(float(np.arctanh(min(r, 1.0))), PERFECT_SPLIT)


@kernel()
def best_contrast(pool: Table, signs: Vector, n_samples: int, is_level: bool) -> float:
    """The contrast that refinement reaches from the pool's first genes, if held to their number."""
    block, profile = pool, weighted_sum(pool, signs)
    inside = highest(profile if is_level else np.abs(profile), n_samples)
    for _ in range(3):
        if is_level:
            separation, weights = separations(pool, inside, 0.0)
            genes = choose_genes(separation, np.inf, len(signs))
            block = take_genes(pool, genes)
            inside = highest(weighted_sum(block, weights[genes]), n_samples)
        else:
            genes = choose_genes(fit_genes(pool, inside, profile)[0], np.inf, len(signs))
            block = take_genes(pool, genes)
            profile = shared_profile(block, inside, profile, 1)
            inside = highest(pattern_gain(block, inside, profile), n_samples)
    return contrast(block, inside, is_level)
