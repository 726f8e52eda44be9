"""The screen: which genes might be correlated with both genes of a seed.

Three ideas make it fast. None can lose a gene, and float32 rounding has its margin.

- A tile of genes stays in the cache while many seeds pass over it, each reading only its samples.
- A gene within an angle of both genes of the seed is within a smaller angle of their bisector, so
  one correlation does the work of two.
- What a gene leaves unexplained of the bisector only grows with more samples. The samples where the
  bisector is largest come first, and a tile is dropped once all its genes have left too much.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bicmine.ccs.cpu.exact import write_unit
from bicmine.ccs.cpu.genes import Genes
from bicmine.ccs.cpu.seeding import list_samples
from bicmine.ccs.cpu.vectors import TILE, count_bits, first_bits, load, repeat
from bicmine.ccs.seeds import Seeds
from bicmine.kernels import kernel

_SEEDS_A_PASS = 256

# A check follows the samples whose squared weight is above each of these multiples of the mean.
_CHECKS = 1.8, 0.6, -1.0
_FEWEST_TO_CHECK = 16


class _Bisectors(NamedTuple):
    """A row for each seed of a pass. Its samples are given by where they start in a tile."""

    starts: NDArray[np.uint32]
    weights: NDArray[np.float32]
    stops: NDArray[np.uint32]
    """How many samples come before each check."""
    terms: NDArray[np.float32]
    """For each check: the mean weight, and the factors of Σy² and (Σy)² in the bar to clear."""


def screen(
    genes: Genes, seeds: Seeds, cutoff: float
) -> tuple[NDArray[np.uint64], NDArray[np.int64]]:
    """Each seed's candidates, as a word for each tile, and how many there are."""
    n_samples = genes.values.shape[1]
    candidates = np.empty((len(seeds), len(genes.tiles)), np.uint64)
    counts = np.zeros(len(seeds), np.int64)
    bisectors = _Bisectors(
        starts=np.empty((_SEEDS_A_PASS, n_samples + 1), np.uint32),
        weights=np.empty((_SEEDS_A_PASS, n_samples + 1), np.float32),
        stops=np.empty((_SEEDS_A_PASS, len(_CHECKS)), np.uint32),
        terms=np.empty((_SEEDS_A_PASS, len(_CHECKS), 3), np.float32),
    )
    room = np.empty(n_samples + 1, np.uint32), np.empty((2, n_samples))
    _screen(
        genes,
        seeds.base,
        seeds.partner,
        seeds.rule,
        seeds.r,
        cutoff,
        bisectors,
        *room,
        candidates,
        counts,
    )
    return candidates, counts


@kernel(_nrt=False)
def _screen(
    genes: Genes,
    base: NDArray[np.int32],
    partner: NDArray[np.int32],
    rule: NDArray[np.int32],
    r: NDArray[np.float64],
    cutoff: float,
    bisectors: _Bisectors,
    samples: NDArray[np.uint32],
    units: NDArray[np.float64],
    candidates: NDArray[np.uint64],
    counts: NDArray[np.int64],
) -> None:
    for first in range(0, len(base), _SEEDS_A_PASS):
        stop = min(first + _SEEDS_A_PASS, len(base))
        for seed in range(first, stop):
            n = list_samples(genes.signs, base[seed], partner[seed], rule[seed], samples)
            write_unit(genes.values[base[seed]], samples[:n], units[0], np.int64(0), np.int64(1))
            least = cutoff**2
            # Below 0.5 a gene may follow one of the pair and oppose the other: use the base alone.
            if cutoff > 0.5:
                write_unit(
                    genes.values[partner[seed]], samples[:n], units[1], np.int64(0), np.int64(1)
                )
                scale, sign = (2 + 2 * abs(r[seed])) ** -0.5, 1 if r[seed] > 0 else -1
                for s in range(n):
                    units[0, s] = (units[0, s] + sign * units[1, s]) * scale
                least *= 2 / (1 + abs(r[seed]))
            _plan_checks(bisectors, seed - first, samples[:n], units[0], least, genes.margins[n])
        _pass_over_tiles(genes.tiles, bisectors, candidates[first:stop], counts[first:stop])


@kernel(_nrt=False)
def _plan_checks(
    bisectors: _Bisectors,
    seed: int,
    samples: NDArray[np.uint32],
    unit: NDArray[np.float64],
    least: float,
    margin: float,
) -> None:
    """Order a seed's samples, for genes that must have an r² of `least` with `unit`."""
    starts, weights = bisectors.starts[seed], bisectors.weights[seed]
    n, count, ceiling = len(samples), np.uint32(0), np.inf
    total = squares = 0.0
    for check in range(len(_CHECKS)):
        floor, before = _CHECKS[check] / n, count
        for s in range(n):
            starts[count], weights[count] = samples[s] * TILE, unit[s]
            count += np.uint32((unit[s] ** 2 > floor) & (unit[s] ** 2 <= ceiling))
        for weight in weights[before:count]:
            total += weight
            squares += weight * weight
        ceiling = floor
        bar = squares - total * total / max(count, 1) - (1 - least)
        useful = count == n or (count >= _FEWEST_TO_CHECK and bar > 0.1)
        bisectors.stops[seed, check] = count if useful else 0
        terms = bisectors.terms[seed, check]
        terms[0], terms[1], terms[2] = total / count, bar - 2 * margin, bar / count


@kernel(_nrt=False)
def _pass_over_tiles(
    tiles: NDArray[np.float32],
    bisectors: _Bisectors,
    candidates: NDArray[np.uint64],
    counts: NDArray[np.int64],
) -> None:
    starts, weights, stops, terms = bisectors
    for tile in range(len(tiles)):
        genes = tiles[tile]
        for seed in range(len(candidates)):
            total = squares = dot = repeat(0, TILE)
            left, done = first_bits(TILE), np.uint32(0)
            for check in range(len(_CHECKS)):
                stop = stops[seed, check]
                if stop <= done:
                    continue
                for s in range(done, stop):
                    y = load(genes, starts[seed, s], TILE)
                    total += y
                    squares += y * y
                    dot += y * weights[seed, s]
                done = stop
                covariance = dot - total * terms[seed, check, 0]
                # The small constant rules out genes that are all zeros, such as the padding.
                bar = (
                    squares * terms[seed, check, 1] + 1e-37 - total * total * terms[seed, check, 2]
                )
                left &= ~(bar > covariance * covariance)
                if not left:
                    break
            candidates[seed, tile] = left
            counts[seed] += count_bits(left)
