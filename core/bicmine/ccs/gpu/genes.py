"""The matrix on the device, and what the kernels need to know of each seed."""

from typing import NamedTuple

import cupy
import numpy as np
from numpy.typing import NDArray

from bicmine.ccs.correlation import screening_rows
from bicmine.ccs.gpu.device import Device
from bicmine.ccs.gpu.program import TILE
from bicmine.ccs.gpu.runtime import Array, Runtime, blocks, upload
from bicmine.ccs.ordering import Ordered


class Described(NamedTuple):
    """A row for each seed, as the kernel `describe_seeds` takes or leaves it."""

    seeds: Array
    lists: Array
    counts: Array
    r: Array
    pairs: Array


class Genes:
    """Nothing here changes after it is made, and nothing else stays on the device between calls."""

    def __init__(self, ordered: Ordered, device: Device) -> None:
        self.runtime = Runtime(device)
        self.n_genes, self.n_samples = ordered.values.shape
        self.width = blocks(self.n_genes, TILE) * TILE
        self.bytes_to_describe = 12 * self.n_samples + 24
        columns = np.zeros((self.n_samples, self.width), np.float32)
        columns[:, : self.n_genes] = screening_rows(ordered.values).T
        try:
            with cupy.cuda.Device(device.index):
                self.values = upload(ordered.values, np.float64)
                self.deviations = upload(ordered.deviations(), np.float32)
                self.columns = upload(columns, np.float32)
        except cupy.cuda.memory.OutOfMemoryError:
            raise self.runtime.too_small() from None

    def describe(self, triples: NDArray[np.int32]) -> Described:
        """Describe seeds that are given as rows of base gene, partner and rule."""
        count = len(triples)
        described = Described(
            seeds=upload(triples, np.int32),
            lists=cupy.empty((count, self.n_samples), np.int32),
            counts=cupy.empty(count, np.int32),
            r=cupy.empty(count, np.float64),
            pairs=cupy.empty((count, self.n_samples, 2), np.float32),
        )
        seeds, *outputs = described
        matrix = self.values, self.deviations, self.n_samples
        self.runtime.launch("describe_seeds", (blocks(count),), *matrix, seeds, count, *outputs)
        return described
