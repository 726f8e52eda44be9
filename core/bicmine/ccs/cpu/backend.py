"""The processor as a back end: lays out the matrix, and gives the kernels room to work in."""

import numpy as np
from numpy.typing import NDArray

from bicmine import bitsets
from bicmine.ccs.correlation import cutoff
from bicmine.ccs.cpu.genes import Genes, lay_out
from bicmine.ccs.cpu.growth import grow_seeds, make_room
from bicmine.ccs.cpu.screening import screen
from bicmine.ccs.cpu.seeding import confirm_seeds, scan_pairs
from bicmine.ccs.cpu.vectors import BLOCK, TILE, aligned_zeros, in_tiles
from bicmine.ccs.ordering import Ordered
from bicmine.ccs.seeds import Seeds

_MOST_SEEDS = 8192
_MOST_CANDIDATE_WORDS = 2**22


class CpuBackend:
    name = "cpu"
    device: str | None = None
    bases_at_once = 16
    threaded = True

    def __init__(self, ordered: Ordered) -> None:
        self.deviations = ordered.deviations()
        self.partners = in_tiles(self.deviations, BLOCK)
        self.genes = lay_out(ordered, self.deviations)
        self.seeds_at_once = min(_MOST_SEEDS, _MOST_CANDIDATE_WORDS // len(self.genes.tiles))

    def seeds(self, bases: range, threshold: float, min_samples: int) -> Seeds:
        likely = self._ceilings(bases, min_samples) > threshold**2
        columns = np.unravel_index(np.flatnonzero(likely), likely.shape)
        in_order = np.lexsort((columns[2], columns[0]))
        base, rule, partner = (column[in_order].astype(np.int32) for column in columns)
        base += bases.start
        n_samples, r = np.empty_like(base), np.empty(len(base))
        samples = np.empty(self.deviations.shape[1] + 1, np.uint32)
        confirm_seeds(
            self.genes.values, self.genes.signs, base, partner, rule, n_samples, r, samples
        )
        return Seeds(base, partner, rule, n_samples, r)[np.abs(r) > cutoff(threshold)]

    def screen(self, seeds: Seeds, threshold: float) -> "CpuScreened":
        return CpuScreened(self.genes, seeds, threshold)

    def _ceilings(self, bases: range, min_samples: int) -> NDArray[np.float32]:
        """A ceiling on r² at [base, rule, partner]; -1 unless the partner is the later gene."""
        own = self.deviations[bases]
        samples = np.argsort(np.sign(own), axis=1, kind="stable")
        xs = np.take_along_axis(own, samples, axis=1)
        ceilings = np.empty((len(bases), 3, len(self.partners) * BLOCK), np.float32)
        scan_pairs(
            self.partners,
            bases.start,
            (samples * 2 * BLOCK).astype(np.uint32),
            np.stack([xs, xs * xs], axis=2),
            np.stack([(own < 0).sum(axis=1), (own <= 0).sum(axis=1)], axis=1),
            min_samples,
            self.genes.margins[-1],
            aligned_zeros(2, own.shape[1], 2, BLOCK),
            ceilings,
        )
        for base, own_ceilings in zip(bases, ceilings, strict=True):
            own_ceilings[:, : base + 1] = -1
        return ceilings


class CpuScreened:
    """`candidates` has a word of bits for each seed and tile: the places in the tiles of the genes
    that might join it. Growth replaces them with the genes that did, by their own numbers.
    """

    def __init__(self, genes: Genes, seeds: Seeds, threshold: float) -> None:
        self.genes, self.seeds, self.cutoff = genes, seeds, cutoff(threshold)
        self.candidates, self.bounds = screen(genes, seeds, self.cutoff)
        self.room = make_room(genes, int(self.bounds.max(initial=0)))

    def grow(
        self, which: NDArray[np.intp], need: NDArray[np.int64], limit: NDArray[np.float64]
    ) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        sizes, pairs = np.empty_like(need), np.empty_like(need)
        seeds = self.seeds.base, self.seeds.partner, self.seeds.rule, self.candidates
        grow_seeds(self.genes, self.room, *seeds, self.cutoff, which, need, limit, sizes, pairs)
        return sizes, pairs

    def members(self, which: NDArray[np.intp]) -> list[NDArray[np.intp]]:
        words = self.candidates[which].astype(f"u{TILE // 8}")
        return [bitsets.members(genes) for genes in words]
