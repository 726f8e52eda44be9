"""Step 4: the BScore, which is low when genes are correlated in a bicluster's samples only."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bicmine.ccs.correlation import cutoff, unit_rows

MIN_OTHER_SAMPLES = 3

_GENES_AT_ONCE = 128


class Pairs(NamedTuple):
    """How many gene pairs are correlated on the samples (N), on the others (M), and on both."""

    inside: int
    outside: int
    both: int

    @property
    def bscore(self) -> float:
        either = self.inside + self.outside - self.both
        return self.both / either if either else np.nan


def bscore(
    values: NDArray[np.float64],
    genes: NDArray[np.integer[Any]],
    samples: NDArray[np.bool_],
    threshold: float,
) -> float:
    """|N ∩ M| / |N ∪ M| for rows of a matrix without gaps, or NaN where that is undefined."""
    return correlated_pairs(values, genes, samples, threshold).bscore


def correlated_pairs(
    values: NDArray[np.float64],
    genes: NDArray[np.integer[Any]],
    samples: NDArray[np.bool_],
    threshold: float,
) -> Pairs:
    """Count N and M. With too few other samples, nothing is counted."""
    if np.count_nonzero(~samples) < MIN_OTHER_SAMPLES:
        return Pairs(0, 0, 0)
    rows = values[genes]
    sides = unit_rows(rows[:, samples]), unit_rows(rows[:, ~samples])
    counts = np.zeros(3, np.int64)
    for start in range(0, len(rows), _GENES_AT_ONCE):
        inside, outside = (_later_links(units[start:], threshold) for units in sides)
        counts += [np.count_nonzero(pairs) for pairs in (inside, outside, inside & outside)]
    return Pairs(*counts.tolist())


def _later_links(units: NDArray[np.float64], threshold: float) -> NDArray[np.bool_]:
    """For each of the first few genes, the later genes that are correlated with it."""
    r = units[:_GENES_AT_ONCE] @ units.T
    links = np.abs(r, out=r) > cutoff(threshold)
    links[:, : len(links)] &= ~np.tri(len(links), dtype=np.bool_)
    return links
