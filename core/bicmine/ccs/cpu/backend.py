"""The processor as a back end: lays out the matrix, and gives the kernels room to work in."""

import numpy as np
from numpy.typing import NDArray

from bicmine import bitsets
from bicmine.ccs.correlation import cutoff, float32_margin
from bicmine.ccs.cpu.growth import grow_seeds
from bicmine.ccs.cpu.screening import Genes, screen_seeds
from bicmine.ccs.cpu.seeding import confirm_seeds, scan_pairs
from bicmine.ccs.cpu.vectors import LANES, TILE, aligned_zeros, in_tiles
from bicmine.ccs.ordering import Ordered
from bicmine.ccs.seeds import Seeds


class CpuBackend:
    name = "cpu"
    device: str | None = None
    bases_at_once = 16
    seeds_at_once = 8192
    threaded = True

    def __init__(self, ordered: Ordered) -> None:
        self.deviations = ordered.deviations()
        self.partner_tiles = in_tiles(self.deviations, LANES)
        rows = _screening_rows(ordered.values)
        self.genes = Genes(
            values=ordered.values,
            signs=ordered.above.view(np.int8) - ordered.below.view(np.int8),
            rows=rows,
            tiles=in_tiles(rows, TILE),
            margins=np.array([float32_margin(n) for n in range(rows.shape[1] + 1)], np.float32),
        )

    def seeds(
        self, bases: range, threshold: float, min_samples: int, best: int | None = None
    ) -> Seeds:
        ceilings = self._ceilings(bases, min_samples)
        floors = np.full(len(bases), threshold)
        if best is not None and best < ceilings.shape[1]:
            # The seeds with the highest ceilings show what |r| the best ones reach at least.
            highest = np.partition(ceilings, -best, axis=1)[:, -best].clip(threshold**2)
            some = self._confirm(bases, ceilings >= highest[:, None], threshold).strongest(best)
            weakest = np.ones(len(bases))
            np.minimum.at(weakest, some.base - bases.start, np.abs(some.r))
            full = np.bincount(some.base - bases.start, minlength=len(bases)) == best
            floors[full] = weakest[full]
        seeds = self._confirm(bases, ceilings >= (floors**2).astype(np.float32)[:, None], threshold)
        return seeds if best is None else seeds.strongest(best)

    def screen(self, seeds: Seeds, threshold: float) -> "CpuScreened":
        return CpuScreened(self.genes, seeds, threshold)

    def _ceilings(self, bases: range, min_samples: int) -> NDArray[np.float32]:
        """For each base gene, a ceiling on r² at `rule * width + partner`; -1 for earlier genes."""
        own = self.deviations[bases]
        samples = np.argsort(own, axis=1)
        ceilings = np.empty((len(bases), 3, len(self.partner_tiles) * LANES), np.float32)
        scan_pairs(
            self.partner_tiles,
            bases.start,
            samples,
            np.take_along_axis(own, samples, axis=1),
            np.stack([(own < 0).sum(axis=1), (own <= 0).sum(axis=1)], axis=1),
            min_samples,
            self.genes.margins[-1],
            ceilings,
        )
        for base, own_ceilings in zip(bases, ceilings, strict=True):
            own_ceilings[:, : base + 1] = -1
        return ceilings.reshape(len(bases), -1)

    def _confirm(self, bases: range, likely: NDArray[np.bool_], threshold: float) -> Seeds:
        places = np.unravel_index(np.flatnonzero(likely), (len(bases), 3, likely.shape[1] // 3))
        in_order = np.lexsort((places[2], places[0]))
        base, rule, partner = (column[in_order].astype(np.int32) for column in places)
        seeds = Seeds(base + bases.start, partner, rule, np.empty_like(base), np.empty(len(base)))
        samples = np.empty(self.deviations.shape[1], np.int32)
        confirm_seeds(self.genes.values, self.genes.signs, *vars(seeds).values(), samples)
        return seeds[np.abs(seeds.r) > cutoff(threshold)]


class CpuScreened:
    """`candidates` has each seed's set of genes that might join it; after growth, that did."""

    def __init__(self, genes: Genes, seeds: Seeds, threshold: float) -> None:
        self.genes, self.seeds, self.cutoff = genes, seeds, cutoff(threshold)
        n_genes, n_samples = genes.values.shape
        self.candidates = np.zeros((len(seeds), len(genes.tiles)), f"u{TILE // 8}")
        self.bounds = np.zeros(len(seeds), np.int64)
        at_once = 256
        screen_seeds(
            genes,
            seeds.base,
            seeds.partner,
            seeds.rule,
            self.cutoff,
            np.empty((at_once, n_samples), np.int32),
            np.empty((at_once, 2, n_samples), np.float32),
            np.empty(at_once, np.int64),
            self.candidates,
            self.bounds,
        )
        most = int(self.bounds.max()) + TILE
        self.room = (
            np.empty(n_samples + 1, np.int32),
            np.empty(most, np.int32),
            np.empty(most, np.int32),
            np.empty(most, np.uint64),
            aligned_zeros(most * n_samples),
        )

    def grow(
        self, which: NDArray[np.intp], need: NDArray[np.int64], limit: NDArray[np.float64]
    ) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        sizes, pairs = np.empty_like(need), np.empty_like(need)
        seeds = self.seeds
        grow_seeds(
            self.genes,
            seeds.base,
            seeds.partner,
            seeds.rule,
            self.cutoff,
            self.candidates,
            which,
            need,
            limit,
            sizes,
            pairs,
            *self.room,
        )
        return sizes, pairs

    def members(self, which: NDArray[np.intp]) -> list[NDArray[np.intp]]:
        return [bitsets.members(genes) for genes in self.candidates[which]]


def _screening_rows(values: NDArray[np.float64]) -> NDArray[np.float32]:
    """Each gene less its median, scaled into [-1, 1].

    Skewed genes crowd around the median, not the mean, so float32 keeps more of what varies. A gene
    with values too small to square becomes NaN, which no float32 test rules out or trusts.
    """
    middle = values.shape[1] // 2
    rows = values - np.partition(values, middle, axis=1)[:, middle, None]
    sizes = np.abs(rows)
    largest = sizes.max(axis=1, keepdims=True)
    rows /= np.where(largest > 0, largest, 1)
    rows[((sizes > 0) & (sizes < 1e-15 * largest)).any(axis=1)] = np.nan
    return rows.astype(np.float32)
