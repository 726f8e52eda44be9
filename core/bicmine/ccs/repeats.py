"""Drop the biclusters that mostly repeat better ones."""

import numpy as np

from bicmine.ccs.candidates import Candidate

_SHARED_CELLS = 0.25
_SHARED_GENES = 0.5


class Covered:
    """The cells of the biclusters kept so far."""

    def __init__(self, n_genes: int, n_samples: int) -> None:
        self.cells = np.zeros((n_genes, n_samples), np.bool_)
        self.genes = np.zeros(n_genes, np.bool_)
        self.sides = np.zeros((n_genes, n_samples), np.int8)

    def holds(self, candidate: Candidate) -> bool:
        """Whether it is a repeat. A fragment's samples are only a part, so its genes decide."""
        if candidate.kind == "fragment":
            return bool(self.genes[candidate.genes].mean() >= _SHARED_GENES)
        known = self.cells[candidate.genes][:, candidate.samples]
        if candidate.kind == "level":
            known |= self.sides[candidate.genes][:, candidate.samples] == candidate.signs[0]
        return bool(known.mean() > _SHARED_CELLS)

    def add(self, candidate: Candidate) -> None:
        self.cells[candidate.genes] |= candidate.samples
        self.genes[candidate.genes] = True
        if candidate.kind == "level":  # high here also says low elsewhere
            self.sides[candidate.genes] = np.where(candidate.samples, 1, -1) * candidate.signs[0]
