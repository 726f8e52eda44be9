"""Put genes that are alike in the same tile.

The screen drops a tile only when all its genes fail, and like genes fail together. Any order gives
the same biclusters, so this one needs only to be quick.
"""

import numpy as np
from numpy.typing import NDArray

_ROUNDS = 3


def by_likeness(deviations: NDArray[np.float32], width: int) -> NDArray[np.int32]:
    """Halve the genes across their main axis, and each half again, down to runs of `width`."""
    lengths = np.sqrt(np.einsum("gs,gs->g", deviations, deviations))
    units = deviations / lengths.clip(1e-6)[:, None]
    genes, along = np.arange(len(units), dtype=np.int32), _along_main_axis(units)
    # Where the main axis explains little more than any other, as in shuffled data, none are alike.
    if np.square(along @ units).sum() * units.shape[1] <= 2 * len(units) * (along @ along):
        return genes
    # A gene and its mirror image are correlated with the same genes.
    units[along < 0] *= -1
    parts = [genes]
    while parts:
        part = parts.pop()
        if len(part) > width:
            rows = units[part]
            rows -= np.full(len(rows), 1 / len(rows), np.float32) @ rows
            part[:] = part[np.argsort(_along_main_axis(rows))]
            half = (len(part) // width + 1) // 2 * width
            parts += part[:half], part[half:]
    return genes


def _along_main_axis(rows: NDArray[np.float32]) -> NDArray[np.float32]:
    """Roughly, each row's first principal component, by power iteration."""
    along: NDArray[np.float32] = rows @ rows[0]
    for _ in range(_ROUNDS):
        along = rows @ (along @ rows / len(rows))
    return along
