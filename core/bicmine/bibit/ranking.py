"""Keep the best biclusters in rank order, as sorted runs that move to disk when they grow large.

A record is a row of words: the area, then the layer and the number of genes, then the samples.
"""

import math
import os
import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from bicmine.bibit.blocks import NONE, ONE, popcount, step
from bicmine.bitsets import Bits
from bicmine.kernels import kernel

Records = NDArray[np.uint64]

HEAD = 2
_LAYER = np.uint64(32)


def layers_of(records: Records) -> NDArray[np.int16]:
    return (records[:, 1] >> _LAYER).astype(np.int16)


def sizes_of(records: Records) -> NDArray[np.int32]:
    return records[:, 1].astype(np.int32)


def samples_of(records: Records) -> Bits:
    return records[:, HEAD:]


@step()
def write_record(
    records: Records, place: int, samples: Bits, n_genes: int, layer: int, min_area: int
) -> bool:
    """Write a bicluster at `place`, and say whether it is large enough to stay there."""
    area = 0
    for word in range(len(samples)):
        records[place, HEAD + word] = samples[word]
        area += n_genes * popcount(samples[word])
    records[place, 0] = area
    records[place, 1] = layer << 32 | n_genes
    return area >= min_area


@step()
def _precedes(left: Records, one: np.uint64, right: Records, other: np.uint64) -> bool:
    """By falling area, then layer, then the lists of sample indices."""
    if left[one, 0] != right[other, 0]:
        return left[one, 0] > right[other, 0]  # type: ignore[no-any-return]
    if left[one, 1] >> _LAYER != right[other, 1] >> _LAYER:
        return left[one, 1] < right[other, 1]  # type: ignore[no-any-return]
    for word in range(HEAD, left.shape[1]):
        unlike = left[one, word] ^ right[other, word]
        if unlike:
            # The list with the first unshared sample leads, unless the other list has ended.
            below = (unlike - ONE) & ~unlike
            in_left = (left[one, word] & (below + ONE)) != NONE
            lacking, row = (right, other) if in_left else (left, one)
            goes_on = (lacking[row, word] & ~below) != NONE
            for later in range(word + 1, left.shape[1]):
                goes_on |= lacking[row, later] != NONE
            return in_left == goes_on  # type: ignore[no-any-return]
    return False


@kernel(_nrt=False)
def _merge(left: Records, right: Records, merged: Records) -> None:
    """Fill `merged` with the first records of two sorted runs."""
    one = other = NONE
    for place in range(len(merged)):
        from_left = other == len(right) or (one < len(left) and _precedes(left, one, right, other))
        source, row = (left, one) if from_left else (right, other)
        for word in range(merged.shape[1]):
            merged[place, word] = source[row, word]
        one += np.uint64(from_left)
        other += np.uint64(not from_left)


@kernel()
def sort_records(records: Records) -> Records:
    """The records in rank order. The argument is overwritten, and may be what is returned."""
    spare, run = np.empty(records.shape, np.uint64), 1
    while run < len(records):
        for start in range(0, len(records), 2 * run):
            middle, end = start + run, start + 2 * run
            _merge(records[start:middle], records[middle:end], spare[start:end])
        records, spare, run = spare, records, 2 * run
    return records


def room(shape: tuple[int, ...], kind: DTypeLike, memory: int, folder: Path | None) -> NDArray[Any]:
    """An empty array, in a nameless file if it is over `memory` bytes."""
    size = math.prod(shape) * np.dtype(kind).itemsize
    if size <= memory:
        return np.empty(shape, kind)
    with tempfile.TemporaryFile(dir=folder) as file:
        os.posix_fallocate(file.fileno(), 0, size)  # a full disk fails here
        return np.asarray(np.memmap(file, kind, "r+", shape=shape))


class Ranking:
    """The first `limit` records of all that are added, in about `memory` bytes."""

    def __init__(self, width: int, limit: int, memory: int, folder: Path | None) -> None:
        self._runs: list[Records] = [np.empty((0, HEAD + width), np.uint64)]
        self._limit, self._memory, self._folder = limit, memory, folder
        self.min_area = 0
        """A bicluster with a smaller area can no longer be among the first."""

    def add(self, run: Records) -> None:
        """Take a sorted run. Only runs of like length are merged, so few records move often."""
        self._runs.append(run[: self._limit])
        while len(self._runs) > 1 and len(self._runs[-2]) <= 2 * len(self._runs[-1]):
            self._merge_last_two()

    def records(self) -> Records:
        while len(self._runs) > 1:
            self._merge_last_two()
        return self._runs[0]

    def _merge_last_two(self) -> None:
        right, left = self._runs.pop(), self._runs.pop()
        shape = min(self._limit, len(left) + len(right)), left.shape[1]
        # The runs in memory halve in length, and a merge needs its inputs too: four times in all.
        merged = room(shape, np.uint64, self._memory // 4, self._folder)
        _merge(left, right, merged)
        self._runs.append(merged)
        if len(merged) == self._limit:
            self.min_area = max(self.min_area, int(merged[-1, 0]))
