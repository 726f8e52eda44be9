"""The matrix, laid out in the ways that kernels read it."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bicmine.ccs.correlation import float32_margin, screening_rows
from bicmine.ccs.cpu.likeness import by_likeness
from bicmine.ccs.cpu.vectors import LANES, TILE, aligned_zeros, in_tiles
from bicmine.ccs.ordering import Ordered


class Genes(NamedTuple):
    values: NDArray[np.float64]
    signs: NDArray[np.int8]
    """1 above the gene's mean, -1 below it, and 0 on it."""
    rows: NDArray[np.float32]
    """`screening_rows`, padded to whole registers."""
    tiles: NDArray[np.float32]
    """The same in tiles of like genes."""
    tiled: NDArray[np.int32]
    """The gene in each place of the tiles."""
    margins: NDArray[np.float32]
    """`float32_margin` of each number of samples."""


def lay_out(ordered: Ordered, deviations: NDArray[np.float32]) -> Genes:
    n_genes, n_samples = ordered.values.shape
    rows = aligned_zeros(n_genes, -(-n_samples // LANES) * LANES)
    rows[:, :n_samples] = screening_rows(ordered.values)
    tiled = by_likeness(deviations, TILE)
    return Genes(
        values=ordered.values,
        signs=ordered.above.view(np.int8) - ordered.below.view(np.int8),
        rows=rows,
        tiles=in_tiles(rows[tiled, :n_samples], TILE),
        tiled=tiled,
        margins=np.array([float32_margin(n) for n in range(n_samples + 1)], np.float32),
    )
