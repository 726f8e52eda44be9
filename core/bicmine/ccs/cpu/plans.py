"""For the screen: in what order to read each seed's samples, and what bar a gene must clear when.

With weights w on the first k samples, a gene y leaves unexplained Σ(w − w̄)² − cov² / Σ(y − ȳ)²,
which only grows with k. It may leave 1 − r² in all. That is a bar for cov², made of Σy² and (Σy)².
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bicmine.ccs.cpu.exact import write_unit
from bicmine.ccs.cpu.genes import Genes
from bicmine.ccs.cpu.seeding import list_samples
from bicmine.ccs.cpu.vectors import TILE, ZERO
from bicmine.kernels import kernel

_CHECKS = 0.3, 0.45, 0.65, 1.0
"""The shares of a seed's samples after which a check may come."""
_SAMPLES_BETWEEN_CHECKS = 16
_BINS = 32


class Plans(NamedTuple):
    """A row for each seed of a pass. Its samples are given by where they start in a tile."""

    starts: NDArray[np.uint32]
    bisectors: NDArray[np.float32]
    partners: NDArray[np.float32]
    stops: NDArray[np.uint32]
    """0, then how many samples come before each check."""
    terms: NDArray[np.float32]
    """For each check: the factors of Σy² and (Σy)² in its bar, and the mean weight."""
    pair_terms: NDArray[np.float32]
    """The factors of the pair's own bar, then those that make the base of bisector and partner."""


class Scratch(NamedTuple):
    shares: NDArray[np.float64]
    samples: NDArray[np.uint32]
    units: NDArray[np.float64]
    places: NDArray[np.uint32]


def blank_plans(n_seeds: int, n_samples: int) -> tuple[Plans, Scratch]:
    width = n_samples + 1
    plans = Plans(
        starts=np.empty((n_seeds, width), np.uint32),
        bisectors=np.empty((n_seeds, width), np.float32),
        partners=np.empty((n_seeds, width), np.float32),
        stops=np.zeros((n_seeds, len(_CHECKS) + 1), np.uint32),
        terms=np.empty((n_seeds, len(_CHECKS), 3), np.float32),
        pair_terms=np.empty((n_seeds, 4), np.float32),
    )
    return plans, Scratch(
        shares=np.empty(len(_CHECKS)),
        samples=np.empty(width, np.uint32),
        units=np.empty((2, width)),
        places=np.empty(_BINS, np.uint32),
    )


@kernel(_nrt=False, forceinline=True)
def choose_checks(n: int, shares: NDArray[np.float64]) -> int:
    """List the checks that are worth their cost with n samples, and return how many there are."""
    count, last = 0, 0.0
    for share in _CHECKS:
        if share == 1 or min(share - last, 1 - share) * n >= _SAMPLES_BETWEEN_CHECKS:
            shares[count] = last = share
            count += 1
    return count


@kernel(_nrt=False, forceinline=True)
def plan(
    genes: Genes,
    seed: tuple[int, int, int, float],
    cutoff: float,
    checks: int,
    plans: Plans,
    row: int,
    scratch: Scratch,
) -> None:
    """Fill a row of the plans, for a seed given as (base, partner, rule, r)."""
    base, partner, rule, r = seed
    samples, units = scratch.samples, scratch.units
    n = list_samples(genes.signs, base, partner, rule, samples)
    write_unit(genes.values[base], samples[:n], units[0], ZERO, ZERO + 1)
    write_unit(genes.values[partner], samples[:n], units[1], ZERO, ZERO + 1)
    # Below 0.5 a gene may follow one of the pair and oppose the other: use the base alone.
    sign, length, least = 0.0, 1.0, cutoff**2
    if cutoff > 0.5:
        sign, length = 1.0 if r > 0 else -1.0, (2 + 2 * abs(r)) ** 0.5
        least *= 2 / (1 + abs(r))
    for s in range(n):
        units[0, s] = (units[0, s] + sign * units[1, s]) * (1 / length)
    _heaviest_first(n, scratch, plans, row)

    margin, total, squares = genes.margins[n], 0.0, 0.0
    for check in range(checks):
        stop = n if check == checks - 1 else int(scratch.shares[check] * n / 4 + 0.5) * 4
        for weight in plans.bisectors[row, plans.stops[row, check] : stop]:
            total += weight
            squares += np.float64(weight) ** 2
        plans.stops[row, check + 1], terms = stop, plans.terms[row, check]
        bar = squares - total * total / stop - (1 - least)
        # Where even a constant gene leaves too little, NaN lets every gene through.
        terms[0] = bar - 2 * margin if bar > margin else np.nan
        terms[1], terms[2] = bar / stop, total / stop
    terms = plans.pair_terms[row]
    terms[0], terms[1], terms[2], terms[3] = cutoff**2 - 3 * margin, cutoff**2 / n, length, -sign


@kernel(_nrt=False, forceinline=True)
def _heaviest_first(n: int, scratch: Scratch, plans: Plans, row: int) -> None:
    """A counting sort by rough weight. A weight of 0 follows the last."""
    units, places, scale = scratch.units, scratch.places, n**0.5 * _BINS / 2
    for rank in range(_BINS):
        places[rank] = 0
    for s in range(n):
        places[_bin(units[0, s], scale)] += 1
    end = n
    for rank in range(_BINS):
        end -= int(places[rank])
        places[rank] = end
    for s in range(n):
        own = _bin(units[0, s], scale)
        place, places[own] = places[own], places[own] + 1
        plans.starts[row, place] = scratch.samples[s] * TILE
        plans.bisectors[row, place], plans.partners[row, place] = units[0, s], units[1, s]
    plans.starts[row, n] = plans.partners[row, n] = 0


@kernel(_nrt=False, forceinline=True)
def _bin(weight: float, scale: float) -> np.uint64:
    return min(np.uint64(np.int64(abs(weight) * scale)), np.uint64(_BINS - 1))
