"""A ranked list of biclusters, held in columns so that millions are cheap.

Genes and samples are indices into the prepared matrix. A bicluster's rank is its position plus one.
"""

from collections.abc import Sequence
from dataclasses import dataclass, field, fields
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bicmine import bitsets
from bicmine.archive import Arrays, under, within
from bicmine.bitsets import Bits


@dataclass(frozen=True, eq=False)
class ListedGenes:
    """Bicluster b has `indices[offsets[b]:offsets[b + 1]]`, rising, each with a sign of ±1."""

    offsets: NDArray[np.int64]
    indices: NDArray[np.int32]
    signs: NDArray[np.int8]


@dataclass(frozen=True, eq=False)
class DerivedGenes:
    """Bicluster b has every gene that is 1 in all its samples, in the binary matrix `layer[b]`.

    `columns[layer, sample]` is the set of genes that are 1 there. A layer is a level and direction.
    """

    columns: Bits
    layer: NDArray[np.int16]


@dataclass(frozen=True, eq=False)
class Biclusters:
    """`scores` has a column for each field that users see, such as `bscore`; NaN means null."""

    samples: Bits
    n_genes: NDArray[np.int32]
    genes: ListedGenes | DerivedGenes
    scores: dict[str, NDArray[Any]]

    def __len__(self) -> int:
        return len(self.n_genes)

    @property
    def n_samples(self) -> NDArray[np.int64]:
        return bitsets.sizes(self.samples)

    def samples_of(self, position: int) -> NDArray[np.intp]:
        return bitsets.members(self.samples[position])

    def genes_of(self, position: int) -> NDArray[np.integer[Any]]:
        genes = self.genes
        if isinstance(genes, ListedGenes):
            return genes.indices[genes.offsets[position] : genes.offsets[position + 1]]
        columns = genes.columns[genes.layer[position], self.samples_of(position)]
        return bitsets.members(np.bitwise_and.reduce(columns))

    def signs_of(self, position: int) -> NDArray[np.int8]:
        genes = self.genes
        if isinstance(genes, ListedGenes):
            return genes.signs[genes.offsets[position] : genes.offsets[position + 1]]
        return np.ones(self.n_genes[position], np.int8)

    def with_sample(self, sample: int) -> NDArray[np.bool_]:
        """Which biclusters hold the sample."""
        return bitsets.contains(self.samples, sample)

    def with_gene(self, gene: int) -> NDArray[np.bool_]:
        """Which biclusters hold the gene."""
        genes = self.genes
        if isinstance(genes, DerivedGenes):
            zeros = ~bitsets.pack(bitsets.contains(genes.columns, gene))
            return np.asarray(~(self.samples & zeros[genes.layer]).any(axis=1))
        found = np.zeros(len(self), np.bool_)
        places = np.flatnonzero(genes.indices == gene)
        found[np.searchsorted(genes.offsets, places, side="right") - 1] = True
        return found

    @classmethod
    def from_lists(
        cls,
        genes: Sequence[NDArray[np.integer[Any]]],
        signs: Sequence[NDArray[np.integer[Any]]],
        sample_masks: NDArray[np.bool_],
        scores: dict[str, NDArray[Any]],
    ) -> "Biclusters":
        """Build from each bicluster's genes, in any order, and a biclusters × samples mask."""
        n_genes = np.array([len(members) for members in genes], np.int32)
        indices = np.concatenate([np.empty(0, np.int32), *genes], dtype=np.int32)
        order = np.lexsort((indices, np.repeat(np.arange(len(genes)), n_genes)))
        listed = ListedGenes(
            offsets=np.concatenate([[0], np.cumsum(n_genes)], dtype=np.int64),
            indices=indices[order],
            signs=np.concatenate([np.empty(0, np.int8), *signs], dtype=np.int8)[order],
        )
        return cls(bitsets.pack(sample_masks), n_genes, listed, scores)

    def to_arrays(self) -> Arrays:
        genes = {part.name: getattr(self.genes, part.name) for part in fields(self.genes)}
        own: Arrays = {"samples": self.samples, "n_genes": self.n_genes}
        return {**own, **under("genes", genes), **under("scores", self.scores)}

    @classmethod
    def from_arrays(cls, arrays: Arrays) -> "Biclusters":
        parts = within("genes", arrays)
        genes = DerivedGenes(**parts) if "layer" in parts else ListedGenes(**parts)
        return cls(arrays["samples"], arrays["n_genes"], genes, within("scores", arrays))


@dataclass(frozen=True)
class Stage:
    """How many genes, seeds, patterns or biclusters (`unit`) were left after a stage.

    `parameter` is the job parameter that decides what this stage removes, if one does.
    """

    name: str
    unit: str
    count: int
    parameter: str | None = None


@dataclass(frozen=True, eq=False)
class Findings:
    """What an algorithm returns. `found` exceeds `len(biclusters)` when the list was cut short.

    `details` are JSON values that describe the run, such as the threshold that was used.
    """

    biclusters: Biclusters
    found: int
    stages: list[Stage]
    details: dict[str, Any] = field(default_factory=dict)
