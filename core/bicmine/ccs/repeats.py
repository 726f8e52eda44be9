"""Drop the biclusters that mostly repeat better ones."""

from collections.abc import Sequence

import numpy as np

from bicmine.ccs.candidates import Candidate

_MOST = 0.5
CELLS = 0.25


def distinct(candidates: Sequence[Candidate], shape: tuple[int, int]) -> list[int]:
    """The places of those to keep, in a list that has the best first."""
    covered = np.zeros(shape, np.bool_)
    taken = np.zeros(shape[0], np.bool_)
    kept = []
    for place, candidate in enumerate(candidates):
        if candidate.kind == "fragment":
            if taken[candidate.genes].mean() >= _MOST:
                continue
        elif covered[candidate.genes][:, candidate.samples].mean() > CELLS:
            continue
        covered[candidate.genes] |= candidate.samples
        taken[candidate.genes] = True
        kept.append(place)
    return kept
