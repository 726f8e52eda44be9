"""Refinement: from fragments and base genes to whole biclusters.

Each base gene is first refined within its pool, the genes most correlated with it. That is cheap,
and needs no seed, which noise often denies. What survives, and the search's own biclusters, are
thinned to those that differ and then refined against all genes.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from statistics import NormalDist

import numpy as np

from bicmine.ccs.bscore import bscore
from bicmine.ccs.candidates import Candidate, Genes
from bicmine.ccs.correlation import cutoff, unit_rows
from bicmine.ccs.refine_loops import first_guess, settle_level, settle_pattern
from bicmine.ccs.refine_steps import (
    Indices,
    Mask,
    Vector,
    best_split,
    separations,
    take_genes,
    weighted_sum,
)
from bicmine.parameters import CcsParameters
from bicmine.resources import Progress
from bicmine.threads import map_threads

SEPARATION = 2.0
"""The genes of a level differ from the other samples by this many standard deviations."""

_POOL_GENES = 128
_CORE_GENES = 10
_STRAY_GENES = 0.1  # how many unrelated genes a bicluster may expect to gain by chance
_SAME_START = 0.7
_TIGHTER = 3.0
_BASES_AT_ONCE = 50


@dataclass(frozen=True, eq=False)
class _Start:
    """Where to refine from. A pattern has a profile, and a level has none."""

    genes: Indices
    samples: Mask
    profile: Vector | None


def refine(
    genes: Genes,
    fragments: list[Candidate],
    parameters: CcsParameters,
    threads: int,
    progress: Progress,
) -> list[Candidate]:
    """Every pattern and level that a fragment or a base gene leads to; many repeat each other."""
    refiner = _Refiner(genes, parameters)
    bases = range(min(parameters.base_genes, len(genes.ordered.values)))
    runs = [bases[start : start + _BASES_AT_ONCE] for start in bases[::_BASES_AT_ONCE]]
    starts: list[_Start] = []
    for done, part in enumerate(map_threads(refiner.starts_of_bases, runs, threads)):
        starts += part
        progress("refine", done / len(runs) / 2)
    for part in map_threads(refiner.starts_of_fragment, fragments, threads):
        starts += part
    starts = _different(starts, len(genes.ordered.values))
    refined: list[Candidate] = []
    for done, found in enumerate(map_threads(refiner.complete, starts, threads), start=1):
        refined += found
        progress("refine", (1 + done / len(starts)) / 2)
    return refined


class _Refiner:
    def __init__(self, genes: Genes, parameters: CcsParameters) -> None:
        self.values, self.table, self.parameters = genes.ordered.values, genes.table, parameters
        n_samples, n_genes = self.table.shape
        # On few samples, the threshold is not enough to keep unrelated genes out.
        z = NormalDist().inv_cdf(1 - _STRAY_GENES / n_genes / 2)
        chance = np.tanh(z / np.sqrt(np.maximum(np.arange(n_samples + 1) - 3, 1)))
        self.chance = float(chance[-1])
        self.limits = np.maximum(chance, parameters.threshold)
        self.core = min(_CORE_GENES, parameters.min_genes, n_genes)

    def starts_of_bases(self, bases: range) -> list[_Start]:
        distance = -np.abs(self.table[:, bases.start : bases.stop].T @ self.table)
        size = min(_POOL_GENES, distance.shape[1])
        starts = []
        for row in distance:
            pool = np.argpartition(row, size - 1)[:size]
            pool = pool[np.lexsort((pool, row[pool]))]
            block = take_genes(self.table, pool)
            profile, inside = first_guess(block, self.core)
            starts += self._settle(block, pool, inside, profile)
        return starts

    def starts_of_fragment(self, fragment: Candidate) -> list[_Start]:
        pool = fragment.genes[:_POOL_GENES]
        block = take_genes(self.table, pool)
        profile = weighted_sum(block, fragment.signs[:_POOL_GENES].astype(np.float64))
        return self._settle(block, pool, fragment.samples, profile)

    def _settle(self, block, pool, inside, profile) -> list[_Start]:
        genes, samples, own = settle_pattern(block, inside, profile, self.limits, self.core)
        pattern = _Start(pool[genes], samples, own)
        genes, samples = settle_level(
            block, best_split(profile), SEPARATION, self.chance, self.core
        )
        level = _Start(pool[genes], samples, None)
        return [start for start in (pattern, level) if 2 * len(start.genes) > self.core]

    def complete(self, start: _Start) -> list[Candidate]:
        if start.profile is None:
            return list(self._levels(start.samples))
        return list(self._pattern(start.samples, start.profile))

    def _pattern(self, inside: Mask, profile: Vector) -> Iterator[Candidate]:
        parameters = self.parameters
        genes, inside, profile = settle_pattern(self.table, inside, profile, self.limits, 0)
        if len(genes) < parameters.min_genes or inside.sum() < parameters.min_samples:
            return
        units, shared = unit_rows(self.values[genes][:, inside]), profile[inside]
        while len(genes) >= parameters.min_genes:
            for _ in range(8):
                shared = units @ shared @ units
                shared /= np.linalg.norm(shared)
            r = units @ shared
            follows = np.abs(r) > cutoff(parameters.threshold)
            if follows.all():
                score = bscore(self.values, genes, inside, parameters.threshold)
                if score < parameters.max_bscore:
                    signs = np.sign(r * r[0]).astype(np.int8)
                    yield Candidate("pattern", genes, signs, inside, score)
                return
            genes, units = genes[follows], units[follows]

    def _levels(self, inside: Mask) -> Iterator[Candidate]:
        genes, inside = settle_level(self.table, inside, SEPARATION, self.chance, 0)
        block = take_genes(self.table, genes)
        signs = np.sign(block[inside].sum(axis=0)).astype(np.int8)
        for sign in (1, -1):
            own = signs == sign
            if own.sum() < self.parameters.min_genes:
                continue
            spread, other = (block[side][:, own].std(axis=0).mean() for side in (inside, ~inside))
            turn = spread > _TIGHTER * other and (~inside).sum() < 4 * inside.sum()
            samples = ~inside if turn else inside
            if samples.sum() >= self.parameters.min_samples:
                yield Candidate("level", genes[own], -signs[own] if turn else signs[own], samples)


def _different(starts: list[_Start], n_genes: int) -> list[_Start]:
    """The largest of each family of starts of one kind, with like samples and mostly like genes."""
    kept: list[_Start] = []
    for is_level in (False, True):
        family = [start for start in starts if (start.profile is None) == is_level]
        if not family:
            continue
        family.sort(key=lambda start: -len(start.genes))
        samples = np.array([start.samples for start in family], np.float32)
        sizes = samples.sum(axis=1)
        left = np.ones(len(family), np.bool_)
        for place, start in enumerate(family):
            if not left[place]:
                continue
            kept.append(start)
            shared = samples @ samples[place]
            alike = left & (shared >= _SAME_START * (sizes + sizes[place] - shared))
            own = np.zeros(n_genes, np.bool_)
            own[start.genes] = True
            for other in np.flatnonzero(alike):
                genes = family[other].genes
                left[other] = 2 * np.count_nonzero(own[genes]) < len(genes)
    return kept
