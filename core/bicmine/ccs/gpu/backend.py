"""The GPU as a back end. Each call stands alone, so any of them can be cut into smaller batches."""

import cupy
import numpy as np
from numpy.typing import NDArray

from bicmine.ccs.correlation import cutoff
from bicmine.ccs.gpu.device import Device
from bicmine.ccs.gpu.genes import Genes
from bicmine.ccs.gpu.program import BLOCK, TILE, WARP, WINDOW
from bicmine.ccs.gpu.runtime import Array, blocks, upload
from bicmine.ccs.gpu.seeding import find_seeds
from bicmine.ccs.ordering import Ordered
from bicmine.ccs.seeds import Seeds


class GpuBackend:
    name = "gpu"
    bases_at_once = 256
    seeds_at_once = 2**20
    threaded = False

    def __init__(self, ordered: Ordered, device: Device) -> None:
        """Raises `GpuError` if the matrix does not fit on the device."""
        self.device: str | None = device.name
        self.genes = Genes(ordered, device)

    def seeds(self, bases: range, threshold: float, min_samples: int) -> Seeds:
        return find_seeds(self.genes, bases, threshold, min_samples)

    def screen(self, seeds: Seeds, threshold: float) -> "GpuScreened":
        return GpuScreened(self.genes, seeds, threshold)


class GpuScreened:
    """Only counts come back from the screen and from growth. The few winners are grown again."""

    def __init__(self, genes: Genes, seeds: Seeds, threshold: float) -> None:
        self._genes, self._cutoff = genes, cutoff(threshold)
        self._triples = np.stack([seeds.base, seeds.partner, seeds.rule], axis=1)
        self._sizes = np.zeros(len(seeds), np.int64)
        self._bytes_to_grow = genes.bytes_to_describe + 4 * (genes.width + WINDOW * genes.n_samples)
        self.bounds = np.empty(len(seeds), np.int64)
        genes.runtime.in_batches(self._screen, len(seeds), genes.bytes_to_describe)

    def grow(
        self, which: NDArray[np.intp], need: NDArray[np.int64], limit: NDArray[np.float64]
    ) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        sizes, pairs = np.empty((2, len(which)), np.int64)

        def count(batch: slice) -> None:
            outcomes, _ = self._grow(which[batch], need[batch], limit[batch])
            sizes[batch], pairs[batch] = outcomes.get().T

        self._genes.runtime.in_batches(count, len(which), self._bytes_to_grow)
        self._sizes[which] = sizes
        return sizes, pairs

    def members(self, which: NDArray[np.intp]) -> list[NDArray[np.intp]]:
        def fetch(batch: slice) -> list[NDArray[np.intp]]:
            sizes = self._sizes[which[batch]]
            _, members = self._grow(which[batch], sizes, np.full(len(sizes), -1.0))
            rows = members[:, : int(sizes.max())].get().astype(np.intp)
            return [np.sort(row[:size]) for row, size in zip(rows, sizes, strict=True)]

        batches = self._genes.runtime.in_batches(fetch, len(which), self._bytes_to_grow)
        return [genes for batch in batches for genes in batch]

    def _screen(self, batch: slice) -> None:
        genes, seeds = self._genes, self._genes.describe(self._triples[batch])
        count = len(seeds.counts)
        bounds = cupy.zeros(count, np.int32)
        genes.runtime.launch(
            "screen_seeds",
            (blocks(count, BLOCK // WARP), genes.width // TILE),
            *(genes.columns, genes.n_samples, genes.width),
            *(count, seeds.lists, seeds.counts, seeds.pairs),
            *(self._cutoff, bounds),
        )
        self.bounds[batch] = bounds.get()

    def _grow(
        self, which: NDArray[np.intp], need: NDArray[np.int64], limit: NDArray[np.float64]
    ) -> tuple[Array, Array]:
        """The `outcomes` and `members` of the kernel `grow_seeds`."""
        genes, seeds = self._genes, self._genes.describe(self._triples[which])
        spare_units = cupy.empty((len(which), genes.n_samples, WINDOW), np.float32)
        members = cupy.empty((len(which), genes.width), np.int32)
        outcomes = cupy.empty((len(which), 2), np.int64)
        genes.runtime.launch(
            "grow_seeds",
            (len(which),),
            *(genes.values, genes.columns, genes.n_samples, genes.width),
            *(seeds.seeds, seeds.lists, seeds.counts, seeds.pairs),
            *(self._cutoff, upload(need, np.int32), upload(limit, np.float64)),
            *(spare_units, members, outcomes),
        )
        return outcomes, members
