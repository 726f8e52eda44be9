"""Refinement: from fragments and base genes to whole biclusters.

Each base gene is first refined within its pool, the genes most correlated with it. That is cheap,
and needs no seed, which noise often denies. Each fragment is refined within its own genes. Of the
drafts that survive, those that differ are then refined against all genes.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain, islice
from statistics import NormalDist

import numpy as np
from numpy.typing import NDArray

from bicmine.ccs.bscore import bscore
from bicmine.ccs.candidates import Candidate, Genes
from bicmine.ccs.correlation import cutoff, unit_rows
from bicmine.ccs.refine_loops import first_guess, separated, settle_level, settle_pattern
from bicmine.ccs.refine_steps import (
    Indices,
    Mask,
    Table,
    Vector,
    best_split,
    take_genes,
    weighted_sum,
)
from bicmine.parameters import CcsParameters
from bicmine.resources import Progress
from bicmine.threads import map_threads

SEPARATION = 1.5
"""The genes of a level differ from the other samples by this many standard deviations."""

_POOL_GENES = 128
_CORE_GENES = 10  # a draft starts with this many genes, and keeps as many while it forms
_STRAY_GENES = 0.1  # how many unrelated genes a bicluster may expect to gain by chance
_LIKE_SAMPLES = 0.7  # a Jaccard index
_TIGHTER = 3.0
_POWER_STEPS = 8
_MENDABLE_BSCORE = 0.1  # over `max_bscore`
_KEPT_GENES = 0.6  # the share of a pattern's genes that must survive its mending
_BASES_AT_ONCE = 25
_DRAFTS_AT_ONCE = 16  # fixed, as it decides which are skipped


@dataclass(frozen=True, eq=False)
class _Draft:
    """A pattern, which has a profile, or a level, which has none."""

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
    """Every pattern and level that a fragment or a base gene leads to; some repeat each other."""
    refiner = _Refiner(genes, parameters)
    bases = range(min(parameters.base_genes, len(genes.ordered.values)))
    runs = [bases[start : start + _BASES_AT_ONCE] for start in bases[::_BASES_AT_ONCE]]
    drafts: list[_Draft] = []
    for done, part in enumerate(map_threads(refiner.from_bases, runs, threads)):
        drafts += part
        progress("refine", done / len(runs) / 2)
    for part in map_threads(refiner.from_fragment, fragments, threads):
        drafts += part
    if not drafts:
        return []

    waiting = _Waiting(drafts, len(genes.ordered.values))
    whole: list[_Draft] = []
    while batch := list(islice(waiting, _DRAFTS_AT_ONCE)):
        for draft in chain.from_iterable(map_threads(refiner.against_all_genes, batch, threads)):
            waiting.strike_like(draft)
            whole.append(draft)
        progress("refine", 1 - float(waiting.left.mean()) / 2)
    checked = map_threads(refiner.check, _Waiting(whole, len(genes.ordered.values)), threads)
    return [candidate for part in checked for candidate in part]


class _Waiting:
    """Drafts, largest first. Taking one strikes out those that are like it."""

    def __init__(self, drafts: list[_Draft], n_genes: int) -> None:
        self.drafts = sorted(drafts, key=lambda draft: -len(draft.genes))
        self.n_genes = n_genes
        self.samples = np.array([draft.samples for draft in self.drafts], np.float32)
        self.sizes = self.samples.sum(axis=1)
        self.is_level = np.array([draft.profile is None for draft in self.drafts])
        self.left = np.array([len(draft.genes) > 0 for draft in self.drafts])

    def __iter__(self) -> Iterator[_Draft]:
        while self.left.any():
            draft = self.drafts[self.left.argmax()]
            self.strike_like(draft)
            yield draft

    def strike_like(self, draft: _Draft) -> None:
        """Like drafts are of its kind, have nearly its samples, and have mostly its genes."""
        shared = self.samples @ draft.samples.astype(np.float32)
        alike = shared >= _LIKE_SAMPLES * (self.sizes + draft.samples.sum() - shared)
        alike &= self.left & (self.is_level == (draft.profile is None))
        own = np.zeros(self.n_genes, np.bool_)
        own[draft.genes] = True
        for place in np.flatnonzero(alike):
            genes = self.drafts[place].genes
            self.left[place] = 2 * np.count_nonzero(own[genes]) <= len(genes)


class _Refiner:
    def __init__(self, genes: Genes, parameters: CcsParameters) -> None:
        self.values, self.table, self.parameters = genes.ordered.values, genes.table, parameters
        n_samples, n_genes = self.table.shape
        # On few samples, the threshold is not enough to keep unrelated genes out.
        z = NormalDist().inv_cdf(1 - _STRAY_GENES / n_genes / 2)
        by_chance = np.tanh(z / np.sqrt(np.maximum(np.arange(n_samples + 1) - 3, 1)))
        self.r_limits = np.maximum(by_chance, parameters.threshold)
        self.level_limits = SEPARATION, float(by_chance[-1])
        self.core = min(_CORE_GENES, parameters.min_genes, n_genes)

    def from_bases(self, bases: range) -> list[_Draft]:
        distances = -np.abs(self.table[:, bases.start : bases.stop].T @ self.table)
        size = min(_POOL_GENES, distances.shape[1])
        drafts = []
        for distance in distances:
            pool = np.argpartition(distance, size - 1)[:size]
            pool = pool[np.lexsort((pool, distance[pool]))]
            block = take_genes(self.table, pool)
            drafts += self._within_pool(pool, block, *first_guess(block, self.core))
        return drafts

    def from_fragment(self, fragment: Candidate) -> list[_Draft]:
        pool = fragment.genes[:_POOL_GENES]
        block = take_genes(self.table, pool)
        profile = weighted_sum(block, fragment.signs[:_POOL_GENES].astype(np.float64))
        return self._within_pool(pool, block, fragment.samples, profile)

    def _within_pool(
        self, pool: Indices, block: Table, inside: Mask, profile: Vector
    ) -> list[_Draft]:
        genes, samples, own = settle_pattern(block, inside, profile, self.r_limits, self.core)
        pattern = _Draft(pool[genes], samples, own)
        split = best_split(profile)
        genes, samples = settle_level(block, split, *self.level_limits, self.core)
        level = _Draft(pool[genes], samples, None)
        return [draft for draft in (pattern, level) if 2 * len(draft.genes) > self.core]

    def against_all_genes(self, draft: _Draft) -> list[_Draft]:
        """A level that a crowd of weaker genes draws to another split is also kept where it was."""
        inside = draft.samples
        if draft.profile is not None:
            return [_Draft(*settle_pattern(self.table, inside, draft.profile, self.r_limits, 0))]
        settled = _Draft(*settle_level(self.table, inside, *self.level_limits, 0), None)
        if (settled.samples & inside).sum() >= _LIKE_SAMPLES * (settled.samples | inside).sum():
            return [settled]
        return [settled, _Draft(separated(self.table, inside, *self.level_limits), inside, None)]

    def check(self, draft: _Draft) -> list[Candidate]:
        """The biclusters of a settled draft that keep the guarantees of their kind."""
        if draft.profile is None:
            found = self._levels(draft.genes, draft.samples)
        else:
            found = self._pattern(draft.genes, draft.samples, draft.profile)
        return [c for c in found if c.samples.sum() >= self.parameters.min_samples]

    def _pattern(self, genes: Indices, inside: Mask, profile: Vector) -> Iterator[Candidate]:
        """Decide in float64, against the converged first principal component.

        If the BScore is a little too high, the genes that most raise it are dropped.
        """
        threshold, max_bscore = self.parameters.threshold, self.parameters.max_bscore
        fewest = max(self.parameters.min_genes, _KEPT_GENES * len(genes))
        units, shared = unit_rows(self.values[genes][:, inside]), profile[inside]
        while len(genes) >= fewest:
            for _ in range(_POWER_STEPS):
                shared = units @ shared @ units
                shared /= np.linalg.norm(shared)
            r = units @ shared
            follows = np.abs(r) > cutoff(threshold)
            if follows.all():
                score = bscore(self.values, genes, inside, threshold)
                if score < max_bscore:
                    signs = np.sign(r * r[0]).astype(np.int8)
                    yield Candidate("pattern", genes, signs, inside, score)
                if not max_bscore <= score < max_bscore + _MENDABLE_BSCORE:
                    return
                partners = _count_partners(self.values[genes][:, ~inside], threshold)
                follows[np.argsort(-partners, kind="stable")[: 1 + len(genes) // 25]] = False
            genes, units = genes[follows], units[follows]

    def _levels(self, genes: Indices, inside: Mask) -> Iterator[Candidate]:
        """The high genes and the low ones. High on one side of a split is low on the other: the
        bicluster is the smaller side, unless the larger is much the tighter and is not nearly all.
        """
        block = take_genes(self.table, genes)
        signs = np.sign(block[inside].sum(axis=0)).astype(np.int8)
        for own in (signs > 0, signs < 0):
            if own.sum() < self.parameters.min_genes:
                continue
            spread, other = (block[side][:, own].std(axis=0).mean() for side in (inside, ~inside))
            if spread > _TIGHTER * other and inside.mean() > 0.2:
                yield Candidate("level", genes[own], -signs[own], ~inside)
            else:
                yield Candidate("level", genes[own], signs[own], inside)


def _count_partners(values: NDArray[np.float64], threshold: float) -> NDArray[np.intp]:
    """For each row, how many rows it is correlated with."""
    units = unit_rows(values).astype(np.float32)
    parts = np.array_split(units, 1 + len(units) // 128)
    return np.concatenate([(np.abs(part @ units.T) > threshold).sum(axis=1) for part in parts])
