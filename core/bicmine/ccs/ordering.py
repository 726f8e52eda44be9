"""Step 1: order the genes by variance, and mark where each is above or below its mean."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

TOLERANCE = 1e-12
"""Differences below this, relative to the values compared, are rounding and decide nothing."""


@dataclass(frozen=True, eq=False)
class Ordered:
    """Genes by falling variance. Row g is row `rows[g]` of the matrix, with its gaps filled.

    Throughout the search, a gene is a row of `values`.
    """

    rows: NDArray[np.intp]
    values: NDArray[np.float64]
    above: NDArray[np.bool_]
    below: NDArray[np.bool_]

    def deviations(self) -> NDArray[np.float32]:
        """Each gene less its mean, scaled into [-1, 1], and exactly 0 where it is on the mean."""
        scaled, _ = _into_unit_range(self.values)
        scaled -= scaled.mean(axis=1, keepdims=True)
        scaled *= self.above | self.below
        return _into_unit_range(scaled)[0].astype(np.float32)


def order_genes(values: NDArray[np.float64]) -> Ordered:
    """Order a genes × samples matrix in which NaN is a missing value."""
    missing = np.isnan(values)
    filled = np.where(missing, 0.0, values)
    scaled, exponent = _into_unit_range(filled)
    mean = scaled.sum(axis=1, keepdims=True) / (~missing).sum(axis=1, keepdims=True).clip(1)
    np.copyto(filled, np.ldexp(mean, exponent), where=missing)
    largest = np.abs(scaled).max(axis=1, keepdims=True, initial=0)
    scaled -= mean
    scaled[missing] = 0
    spread = np.sqrt(np.einsum("gs,gs->g", scaled, scaled) / max(values.shape[1], 1))
    # Storing a value rounds it by a share of its size, however little the gene varies.
    rounding = TOLERANCE * spread + 4 * np.finfo(np.float64).eps * largest[:, 0]
    rows = _falling(np.ldexp(spread, exponent[:, 0]), np.ldexp(rounding, exponent[:, 0]))
    above, below = scaled > TOLERANCE * largest, scaled < -TOLERANCE * largest
    return Ordered(rows, filled[rows], above[rows], below[rows])


def _into_unit_range(values: NDArray[np.float64]) -> tuple[NDArray[np.float64], NDArray[np.intc]]:
    """Divide each row by a power of two, which is exact, so that squares cannot overflow."""
    exponent = np.frexp(np.abs(values).max(axis=1, keepdims=True, initial=0))[1].clip(-1000)
    return values * np.ldexp(1.0, -exponent), exponent


def _falling(spread: NDArray[np.float64], rounding: NDArray[np.float64]) -> NDArray[np.intp]:
    """Rows by falling spread. Neighbours that differ only by rounding keep their file order."""
    rows = np.argsort(-spread, kind="stable")
    spread, rounding = spread[rows], rounding[rows]
    tie = np.zeros(len(rows), np.intp)
    tie[1:] = np.cumsum(spread[:-1] - spread[1:] > np.maximum(rounding[:-1], rounding[1:]))
    return rows[np.lexsort((rows, tie))]
