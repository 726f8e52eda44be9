"""A matrix of genes by samples, with its ids."""

from __future__ import annotations

from dataclasses import dataclass
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from bicmine.archive import Arrays

if TYPE_CHECKING:
    from scipy.sparse import csr_array


@dataclass(frozen=True, eq=False)
class Matrix:
    """`values` is C-ordered float64 with NaN for a missing cell, or a sparse array of any type."""

    values: NDArray[np.float64] | csr_array
    genes: list[str]
    samples: list[str]

    @property
    def shape(self) -> tuple[int, int]:
        return len(self.genes), len(self.samples)

    @property
    def is_sparse(self) -> bool:
        return not isinstance(self.values, np.ndarray)

    def dense(self, rows: NDArray[np.integer[Any]] | slice = slice(None)) -> NDArray[np.float64]:
        """The values of some genes. Take a sparse matrix a block at a time."""
        block = self.values[rows]
        return block if isinstance(block, np.ndarray) else block.toarray().astype(np.float64)

    def to_parts(self) -> tuple[dict[str, Any], Arrays]:
        """The facts and arrays for `write_archive`."""
        ids = {"genes": self.genes, "samples": self.samples}
        if isinstance(self.values, np.ndarray):
            return ids, {"values": self.values}
        return ids, {name: getattr(self.values, name) for name in ("data", "indices", "indptr")}

    @classmethod
    def from_parts(cls, ids: dict[str, Any], arrays: Arrays) -> Matrix:
        if "values" in arrays:
            return cls(arrays["values"], **ids)
        from scipy.sparse import csr_array

        shape = len(ids["genes"]), len(ids["samples"])
        return cls(csr_array((arrays["data"], arrays["indices"], arrays["indptr"]), shape), **ids)
