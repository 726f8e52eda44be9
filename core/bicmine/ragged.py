"""Many lists of indices in two arrays: the genes of each term, or the members of each bicluster."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bicmine import bitsets
from bicmine.biclusters import Biclusters, ListedGenes

Indices = NDArray[np.integer[Any]]


@dataclass(frozen=True, eq=False)
class Ragged:
    """List i is `indices[offsets[i]:offsets[i + 1]]`."""

    offsets: NDArray[np.int64]
    indices: Indices

    @classmethod
    def from_sizes(cls, sizes: Indices | Sequence[int], indices: Indices) -> "Ragged":
        offsets = np.zeros(len(sizes) + 1, np.int64)
        offsets[1:] = np.cumsum(sizes, dtype=np.int64)
        return cls(offsets, indices)

    @classmethod
    def from_pairs(cls, owners: Indices, indices: Indices, n_lists: int) -> "Ragged":
        """Each list rises and holds no repeats."""
        width = int(indices.max(initial=0)) + 1
        pairs = np.sort(owners.astype(np.int64) * width + indices)
        pairs = pairs[np.diff(pairs, prepend=-1) != 0]
        offsets = np.searchsorted(pairs, np.arange(n_lists + 1) * width)
        return cls(offsets, (pairs % width).astype(np.int32))

    @classmethod
    def from_bits(cls, bits: bitsets.Bits) -> "Ragged":
        """Only the bytes that hold a member are unpacked: most of a set of genes is zeros."""
        sizes, octets = bitsets.sizes(bits), np.ascontiguousarray(bits).view(np.uint8).ravel()
        used = np.flatnonzero(octets != 0)
        ones = np.flatnonzero(np.unpackbits(octets[used], bitorder="little").view(np.bool_))
        starts = np.repeat(np.arange(len(bits)) * (64 * bits.shape[1]), sizes)
        return cls.from_sizes(sizes, 8 * used[ones >> 3] + (ones & 7) - starts)

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, which: int) -> Indices:
        return self.indices[self.offsets[which] : self.offsets[which + 1]]

    @property
    def sizes(self) -> NDArray[np.int64]:
        return np.diff(self.offsets)

    @property
    def owners(self) -> NDArray[np.intp]:
        """For each index, the list that it is in."""
        return np.repeat(np.arange(len(self)), self.sizes)

    def take(self, which: Indices) -> "Ragged":
        starts = self.offsets[which]
        sizes = self.offsets[which + 1] - starts
        places = np.repeat(starts - (sizes.cumsum() - sizes), sizes) + np.arange(sizes.sum())
        return Ragged.from_sizes(sizes, self.indices[places])

    def lists(self, names: NDArray[np.object_] | None = None) -> list[list[Any]]:
        """As Python lists: of `names` at the indices, if given."""
        items = (self.indices if names is None else names.take(self.indices)).tolist()
        return [items[start:stop] for start, stop in pairwise(self.offsets.tolist())]


def samples_of(biclusters: Biclusters, positions: Indices) -> Ragged:
    return Ragged.from_bits(biclusters.samples[positions])


def genes_of(biclusters: Biclusters, positions: Indices) -> Ragged:
    """The genes of many biclusters at once. Memory grows with positions × genes of the matrix."""
    genes = biclusters.genes
    if isinstance(genes, ListedGenes):
        return Ragged(genes.offsets, genes.indices).take(positions)
    samples, layers = samples_of(biclusters, positions), genes.layer[positions]
    first, sizes = samples.offsets[:-1], samples.sizes
    bits = genes.columns[layers, samples.indices[first]]
    for step in range(1, sizes.max(initial=0)):
        # A bicluster that has run out of samples repeats its last, which changes nothing.
        bits &= genes.columns[layers, samples.indices[first + np.minimum(step, sizes - 1)]]
    return Ragged.from_bits(bits)
