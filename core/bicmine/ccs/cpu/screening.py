"""The screen: which genes might be correlated with both genes of a seed.

Four ideas make it fast. None can lose a gene, and float32 rounding has its margin.

- A tile of like genes stays in the cache while many seeds pass over it, each reading only its
  samples.
- A gene within an angle of both genes of the seed is within a smaller angle of their bisector, so
  one correlation does the work of two. Only the few tiles that pass it meet the pair itself.
- The samples where the bisector is largest come first, and a seed leaves a tile at the first check
  that all its genes fail (see `plans`).
- Seeds of a size go together, one check at a time, so the processor mispredicts few branches.
"""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bicmine.ccs.cpu.genes import Genes
from bicmine.ccs.cpu.plans import Plans, Scratch, blank_plans, choose_checks, plan
from bicmine.ccs.cpu.vectors import (
    TILE,
    aligned_zeros,
    count_bits,
    first_bits,
    load,
    repeat,
    store,
)
from bicmine.ccs.seeds import Seeds
from bicmine.kernels import kernel

_SEEDS_A_PASS = 64


class _Survivors(NamedTuple):
    """The seeds that are still on a tile: their rows of the plans, and Σy, Σy² and Σwy so far."""

    rows: NDArray[np.uint32]
    sums: NDArray[np.float32]


def screen(
    genes: Genes, seeds: Seeds, cutoff: float
) -> tuple[NDArray[np.uint64], NDArray[np.int64]]:
    """Each seed's candidates, as a word for each tile, and how many there are."""
    candidates = np.zeros((len(seeds), len(genes.tiles)), np.uint64)
    counts = np.zeros(len(seeds), np.int64)
    _screen(
        genes,
        (seeds.base, seeds.partner, seeds.rule, seeds.n_samples, seeds.r),
        np.argsort(seeds.n_samples, kind="stable"),
        cutoff,
        *blank_plans(_SEEDS_A_PASS, genes.values.shape[1]),
        _Survivors(np.empty(_SEEDS_A_PASS, np.uint32), aligned_zeros(_SEEDS_A_PASS, 3, TILE)),
        candidates,
        counts,
    )
    return candidates, counts


@kernel(_nrt=False)
def _screen(
    genes: Genes,
    seeds: Any,
    by_size: NDArray[np.intp],
    cutoff: float,
    plans: Plans,
    scratch: Scratch,
    survivors: _Survivors,
    candidates: NDArray[np.uint64],
    counts: NDArray[np.int64],
) -> None:
    base, partner, rule, n_samples, r = seeds
    for first in range(0, len(by_size), _SEEDS_A_PASS):
        passing = by_size[first : first + _SEEDS_A_PASS]
        checks = choose_checks(n_samples[passing[0]], scratch.shares)
        for row, seed in enumerate(passing):
            own = base[seed], partner[seed], rule[seed], r[seed]
            plan(genes, own, cutoff, checks, plans, row, scratch)
        for tile in range(len(genes.tiles)):
            count = len(passing)
            for check in range(checks):
                count = _check(genes.tiles[tile], plans, check, survivors, count)
            for place in range(count):
                left = _meet_pair(genes.tiles[tile], plans, checks, survivors, place)
                seed = passing[survivors.rows[place]]
                candidates[seed, tile] = left
                counts[seed] += count_bits(left)


@kernel(_nrt=False)
def _check(
    tile: NDArray[np.float32], plans: Plans, check: int, survivors: _Survivors, count: int
) -> int:
    """Take the seeds on to this check, and return how many have a gene that passes it."""
    starts, weights, _, stops, terms, _ = plans
    rows, sums = survivors
    step, kept = np.uint64(check), 0
    for place in range(count):
        row = np.uint32(place)
        total = squares = dot = repeat(0, TILE)
        if check:
            row = rows[place]
            total, squares, dot = _recall(sums, place)
        for s in range(stops[row, step], stops[row, step + np.uint64(1)]):
            y = load(tile, starts[row, s], TILE)
            total += y
            squares += y * y
            dot += y * weights[row, s]
        rows[np.uint64(kept)] = row
        store(sums, kept * 3 * TILE, total)
        store(sums, (kept * 3 + 1) * TILE, squares)
        store(sums, (kept * 3 + 2) * TILE, dot)
        covariance = dot - total * terms[row, step, 2]
        failed = _bar(total, squares, terms[row, step]) > covariance * covariance
        kept += failed != first_bits(TILE)
    return kept


@kernel(_nrt=False, forceinline=True)
def _meet_pair(
    tile: NDArray[np.float32], plans: Plans, checks: int, survivors: _Survivors, place: int
) -> Any:
    """The genes that may be correlated with both the base gene and its partner."""
    row = survivors.rows[place]
    starts, weights, terms = plans.starts[row], plans.partners[row], plans.pair_terms[row]
    even = odd = repeat(0, TILE)
    for s in range(0, plans.stops[row, checks], 2):
        even += load(tile, starts[np.uint64(s)], TILE) * weights[np.uint64(s)]
        odd += load(tile, starts[np.uint64(s + 1)], TILE) * weights[np.uint64(s + 1)]
    total, squares, bisector = _recall(survivors.sums, place)
    bar, partner = _bar(total, squares, terms), even + odd
    base = bisector * terms[2] + partner * terms[3]
    return first_bits(TILE) & ~((bar > base * base) | (bar > partner * partner))


@kernel(_nrt=False, forceinline=True)
def _recall(sums: NDArray[np.float32], place: int) -> Any:
    at = place * 3 * TILE
    return load(sums, at, TILE), load(sums, at + TILE, TILE), load(sums, at + 2 * TILE, TILE)


@kernel(_nrt=False, forceinline=True)
def _bar(total: Any, squares: Any, terms: NDArray[np.float32]) -> Any:
    """The least squared covariance. The constant rules out all-zero genes, such as the padding."""
    return squares * terms[0] + 1e-37 - total * total * terms[1]
