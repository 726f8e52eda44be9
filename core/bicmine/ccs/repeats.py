"""Drop the biclusters that mostly repeat better ones."""

import numpy as np
from numpy.typing import NDArray

from bicmine.ccs.candidates import Candidate
from bicmine.ccs.correlation import unit_rows

_SHARED_CELLS = 0.25
_SHARED_GENES = 0.5
_SHARED_OTHER_CELLS = 0.75
_SHARED_VARIANCE = 0.5
_MERE_STEP = 0.9  # the share of a profile's variance


class Covered:
    """The cells of the biclusters kept so far, and on which side of a level each one lies."""

    def __init__(self, values: NDArray[np.float64], refined: list[Candidate]) -> None:
        self.values = values
        self.cells = np.zeros(values.shape, np.bool_)
        self.genes = np.zeros(len(values), np.bool_)
        self.sides = np.zeros(values.shape, np.int8)
        self.levels = [candidate for candidate in refined if candidate.kind == "level"]
        for candidate in refined:  # kept or not, it shows that its genes' fragments did refine
            self.genes[candidate.genes] = True

    def holds(self, candidate: Candidate) -> bool:
        """Whether it is a repeat. A fragment's samples are only a part, so its genes decide."""
        genes, inside = candidate.genes, candidate.samples
        if candidate.kind == "fragment":
            return bool(self.genes[genes].mean() >= _SHARED_GENES)
        cells, sides = self.cells[genes], self.sides[genes][:, inside]
        if candidate.kind == "level":
            if cells[:, ~inside].mean() > _SHARED_OTHER_CELLS:  # the same split, turned over
                return True
            known = sides == candidate.signs[0]
        else:  # genes that step together between a level's sides are correlated for that alone
            units = unit_rows(self.values[genes][:, inside])
            if self._is_a_step(candidate, candidate.signs @ units):
                return True
            r = np.einsum("gs,gs->g", units, unit_rows(sides.astype(np.float64)))
            known = (r * r > _SHARED_VARIANCE)[:, None]
        return bool((known | cells[:, inside]).mean() > _SHARED_CELLS)

    def _is_a_step(self, pattern: Candidate, profile: NDArray[np.float64]) -> bool:
        """Whether its profile is only the split of a level that has its genes, kept yet or not."""
        splits = np.array([level.samples[pattern.samples] for level in self.levels], np.float64)
        r = unit_rows(splits.reshape(-1, len(profile))) @ profile / np.linalg.norm(profile)
        return any(
            np.isin(pattern.genes, self.levels[place].genes).mean() > _SHARED_CELLS
            for place in np.flatnonzero(r * r > _MERE_STEP)
        )

    def add(self, candidate: Candidate) -> None:
        self.cells[candidate.genes] |= candidate.samples
        self.genes[candidate.genes] = True
        if candidate.kind == "level":  # high here also says low elsewhere
            self.sides[candidate.genes] = np.where(candidate.samples, 1, -1) * candidate.signs[0]
