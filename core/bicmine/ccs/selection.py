"""Step 5: one bicluster for each base gene, with as few seeds grown as the bounds allow.

A base gene's seeds are grown in falling order of their bounds, in rounds of growing size. Before
each round the best bicluster so far says what a seed must reach to beat it. Most seeds cannot, and
are never grown. The answer is that of growing every seed, in any order.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bicmine.ccs.backend import Backend, Screened
from bicmine.ccs.bscore import MIN_OTHER_SAMPLES
from bicmine.ccs.ordering import Ordered
from bicmine.ccs.seeds import Seeds
from bicmine.parameters import CcsParameters


@dataclass(frozen=True, eq=False)
class Bicluster:
    """`base` and `genes` (rising) are rows of the ordered matrix, and `samples` is a mask."""

    base: int
    genes: NDArray[np.intp]
    samples: NDArray[np.bool_]
    bscore: float


@dataclass(frozen=True, eq=False)
class Selected:
    """The biclusters of some base genes, in base order, and what was left after steps 2 and 3."""

    biclusters: list[Bicluster]
    n_seeds: int
    n_seeded: int
    """Base genes with a seed."""
    n_grown: int
    """Base genes with a seed that grew to `min_genes`, whatever its BScore."""


def select(backend: Backend, ordered: Ordered, bases: range, parameters: CcsParameters) -> Selected:
    """Steps 2 to 5 for some base genes."""
    seeds = backend.seeds(bases, parameters.threshold, parameters.min_samples)
    contest = _Contest(seeds, bases, ordered.values.shape[1], parameters)
    for start in range(0, len(seeds), backend.seeds_at_once):
        screened = backend.screen(seeds[start:][: backend.seeds_at_once], parameters.threshold)
        contest.play(screened, start)
    won = np.flatnonzero(contest.seed >= 0)
    samples = seeds[contest.seed[won]].samples(ordered)
    biclusters = [
        Bicluster(bases[base], contest.genes[base], mask, float(contest.bscore[base]))
        for base, mask in zip(won.tolist(), samples, strict=True)
    ]
    n_seeded = np.count_nonzero(np.bincount(contest.base))
    return Selected(biclusters, len(seeds), int(n_seeded), int(contest.grown.sum()))


class _Contest:
    """The leading seed of each base gene so far (-1 for none), with its size, BScore and genes."""

    def __init__(self, seeds: Seeds, bases: range, n_samples: int, parameters: CcsParameters):
        self.parameters = parameters
        self.base = seeds.base - bases.start
        self.has_bscore = n_samples - seeds.n_samples >= MIN_OTHER_SAMPLES
        self.seed = np.full(len(bases), -1)
        self.size = np.zeros(len(bases), np.int64)
        self.bscore = np.full(len(bases), parameters.max_bscore, np.float64)
        self.genes: dict[int, NDArray[np.intp]] = {}
        self.grown = np.zeros(len(bases), np.bool_)

    def play(self, screened: Screened, start: int) -> None:
        """Let the screened seeds, which begin at seed `start`, challenge the leaders."""
        bounds = screened.bounds
        waiting = start + np.flatnonzero(bounds >= self.parameters.min_genes)
        waiting = waiting[np.lexsort((-bounds[waiting - start], self.base[waiting]))]
        turn = np.arange(len(waiting)) - np.searchsorted(self.base[waiting], self.base[waiting])
        turns = 1
        while len(waiting):
            need, limit = self._to_beat(waiting)
            hopeful, due = bounds[waiting - start] >= need, turn < turns
            now = hopeful & due
            if now.any():
                sizes, pairs = screened.grow(waiting[now] - start, need[now], limit[now])
                self._take(waiting[now], sizes, pairs)
            waiting, turn = waiting[hopeful & ~due], turn[hopeful & ~due]
            turns *= 3
        new = np.flatnonzero(self.seed >= start)
        self.genes.update(zip(new.tolist(), screened.members(self.seed[new] - start), strict=True))

    def _to_beat(self, seeds: NDArray[np.intp]) -> tuple[NDArray[np.int64], NDArray[np.float64]]:
        """The fewest genes and the highest BScore with which each seed could take the lead."""
        base = self.base[seeds]
        need = np.maximum(self.size[base] + (seeds > self.seed[base]), self.parameters.min_genes)
        limit = np.full(len(seeds), self.parameters.max_bscore, np.float64)
        if self.parameters.select == "most_specific":
            limit = self.bscore[base]
            need[limit > 0] = self.parameters.min_genes
        limit[~self.has_bscore[seeds]] = -1
        return need, limit

    def _take(
        self, seeds: NDArray[np.intp], sizes: NDArray[np.int64], pairs: NDArray[np.int64]
    ) -> None:
        large = sizes >= self.parameters.min_genes
        self.grown[self.base[seeds[large]]] = True
        # Every pair of members is in N, so the BScore is M's share of all pairs.
        whole = large & (pairs >= 0) & self.has_bscore[seeds]
        seeds, sizes = seeds[whole], sizes[whole]
        bscores = pairs[whole] / (sizes * (sizes - 1) // 2)
        accepted = bscores < self.parameters.max_bscore
        if not accepted.any():
            return
        led = np.flatnonzero(self.seed >= 0)
        seeds = np.concatenate([self.seed[led], seeds[accepted]])
        sizes = np.concatenate([self.size[led], sizes[accepted]])
        bscores = np.concatenate([self.bscore[led], bscores[accepted]])
        first_key = bscores * (self.parameters.select == "most_specific")
        ranked = np.lexsort((seeds, -sizes, first_key))
        base, firsts = np.unique(self.base[seeds[ranked]], return_index=True)
        best = ranked[firsts]
        self.seed[base], self.size[base], self.bscore[base] = (
            seeds[best],
            sizes[best],
            bscores[best],
        )
