"""What "correlated" means, and how far float32 may be trusted to say so."""

import numpy as np
from numpy.typing import NDArray

from bicmine.ccs.ordering import TOLERANCE

FLOAT32_ROUNDING = 2.0**-24

MAX_CANCELLATION = 32.0
"""Centre a row in float32 only if that shrinks its length by no more than this factor."""


def cutoff(threshold: float) -> float:
    """Two genes are correlated when |r| is above this: a tie with the threshold is not above it."""
    return threshold + TOLERANCE


def float32_margin(n_samples: int) -> float:
    """The most that rounding can move a float32 r, or a centred sum of products relative to the
    uncentred sums of squares, over this many samples. docs/ccs-search.md derives it.
    """
    summing = n_samples * FLOAT32_ROUNDING
    centring = MAX_CANCELLATION * FLOAT32_ROUNDING
    return 4 * summing + 8 * centring + 2 * (MAX_CANCELLATION * summing) ** 2


def unit_rows(values: NDArray[np.float64]) -> NDArray[np.float64]:
    """Centre each row and give it length 1, so that r is a dot product. A constant row is zeros."""
    rows = values - values[:, :1]
    largest = np.abs(rows).max(axis=1, keepdims=True)
    rows /= np.where(largest > 0, largest, 1)
    rows -= rows.mean(axis=1, keepdims=True)
    rows /= np.where(largest > 0, np.linalg.norm(rows, axis=1, keepdims=True), 1)
    return rows


def screening_rows(values: NDArray[np.float64]) -> NDArray[np.float32]:
    """Each gene less its median, scaled into [-1, 1].

    A skewed gene crowds around its median, so float32 keeps more of what varies. A gene with
    values too small to square becomes NaN, which no float32 test may rule out or trust.
    """
    middle = values.shape[1] // 2
    rows = values - np.partition(values, middle, axis=1)[:, middle, None]
    sizes = np.abs(rows)
    largest = sizes.max(axis=1, keepdims=True)
    rows /= np.where(largest > 0, largest, 1)
    rows[((sizes > 0) & (sizes < 1e-15 * largest)).any(axis=1)] = np.nan
    return rows.astype(np.float32)
