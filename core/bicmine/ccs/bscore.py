"""Step 4: the BScore, which is low when genes are correlated in a bicluster's samples only."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bicmine.ccs.correlation import cutoff, unit_rows

MIN_OTHER_SAMPLES = 3

_GENES_AT_ONCE = 128


class Pairs(NamedTuple):
    """How many pairs of some genes are correlated on the samples (N), the others (M), and both."""

    genes: int
    inside: int
    outside: int
    both: int

    @property
    def bscore(self) -> float:
        either = self.inside + self.outside - self.both
        return self.both / either if either else np.nan


NO_PAIRS = Pairs(0, 0, 0, 0)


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
    known: Pairs = NO_PAIRS,
) -> Pairs:
    """Count N and M, going on from what is `known` of the first genes on the same samples.

    With too few other samples, nothing is counted.
    """
    if np.count_nonzero(~samples) < MIN_OTHER_SAMPLES or known.genes == len(genes):
        return known
    rows = values[genes]
    sides = [unit_rows(rows.compress(side, axis=1)) for side in (samples, ~samples)]
    counts = np.array([known.inside, known.outside, known.both])
    for start in range(known.genes, len(genes), _GENES_AT_ONCE):
        inside, outside = (_earlier_links(units, start, threshold) for units in sides)
        counts += [np.count_nonzero(pairs) for pairs in (inside, outside, inside & outside)]
    return Pairs(len(genes), *counts.tolist())


def _earlier_links(units: NDArray[np.float64], start: int, threshold: float) -> NDArray[np.bool_]:
    """For a few genes from `start` on, the earlier genes that are correlated with each."""
    units = units[: start + _GENES_AT_ONCE]
    r = units[start:] @ units.T
    links = np.abs(r, out=r) > cutoff(threshold)
    links[:, start:] &= np.tri(len(links), k=-1, dtype=np.bool_)
    return links
