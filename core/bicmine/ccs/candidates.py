"""A bicluster on its way into the result, and the matrix in the form that judges it."""

from dataclasses import dataclass
from functools import cached_property
from typing import Literal

import numpy as np
from numpy.typing import NDArray

from bicmine.ccs.correlation import unit_rows
from bicmine.ccs.ordering import Ordered
from bicmine.ccs.refine_steps import Mask, Table
from bicmine.ccs.selection import Bicluster

Kind = Literal["pattern", "level", "fragment"]

_GENES_AT_ONCE = 128


@dataclass(frozen=True, eq=False)
class Candidate:
    """`genes` are rows of the ordered matrix.

    A gene's sign is that of its correlation with the shared profile; in a level, +1 is high.
    """

    kind: Kind
    genes: NDArray[np.intp]
    signs: NDArray[np.int8]
    samples: Mask
    bscore: float = np.nan


@dataclass(frozen=True, eq=False)
class Genes:
    """The ordered matrix, and on demand its standardised copy."""

    ordered: Ordered

    @cached_property
    def table(self) -> Table:
        values, present = self.ordered.values, self.ordered.above | self.ordered.below
        table = np.empty(values.shape[::-1], np.float32)
        for start in range(0, len(values), _GENES_AT_ONCE):
            part = slice(start, start + _GENES_AT_ONCE)
            table[:, part] = (unit_rows(values[part]) * present[part]).T
        table *= np.sqrt(np.float32(len(table)))
        return table


def as_fragment(values: NDArray[np.float64], bicluster: Bicluster) -> Candidate:
    """A bicluster of the search or the merge, with signs relative to its base gene."""
    units = unit_rows(values[np.append(bicluster.genes, bicluster.base)][:, bicluster.samples])
    signs = np.where(units[:-1] @ units[-1] < 0, -1, 1).astype(np.int8)
    return Candidate("fragment", bicluster.genes, signs, bicluster.samples, bicluster.bscore)


def mean_correlation(values: NDArray[np.float64]) -> float:
    """The mean |r| over all pairs of rows. A constant row is correlated with nothing."""
    units = unit_rows(values).astype(np.float32)
    total = -float(np.count_nonzero(units.any(axis=1)))
    for start in range(0, len(units), _GENES_AT_ONCE):
        r = units[start:] @ units[start : start + _GENES_AT_ONCE].T
        np.abs(r, out=r)
        total += float(r[:_GENES_AT_ONCE].sum() + 2 * r[_GENES_AT_ONCE:].sum())
    return min(max(total / (len(units) * (len(units) - 1)), 0.0), 1.0)
