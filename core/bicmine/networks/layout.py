"""Where a network's nodes are drawn.

A bicluster is a clique, which a force layout would crush to a point. So each bicluster gets a ring,
or a disc if it is large, with its two signs apart, and the neighbours get a ring around everything.
"""

import numpy as np
from numpy.typing import NDArray

from bicmine.ragged import Indices
from bicmine.significance import Floats

RING_GENES = 40  # the most that fit on a ring with their names

_GOLDEN_ANGLE = np.pi * (3 - np.sqrt(5))
# By membership: each group's centre and radius.
_ONE = {1: (0, 0.6)}
_TWO = {1: (-0.47 + 0.2j, 0.36), 2: (0.47 + 0.2j, 0.36), 3: (-0.52j, 0.28)}


def place_nodes(membership: Indices, signs: Indices, nearest: Indices) -> Floats:
    """Each node's x and y, from -1 to 1. A neighbour is on the side of its `nearest` bicluster."""
    places = np.zeros(len(membership), np.complex128)
    neighbours = np.flatnonzero(membership == 0)
    groups = _TWO if membership.max() > 1 else _ONE if len(neighbours) else {1: (0, 1)}
    for bits, (centre, radius) in groups.items():
        nodes = np.flatnonzero(membership == bits)
        nodes = nodes[np.argsort(-signs[nodes], kind="stable")]
        shape = _ring if len(nodes) <= RING_GENES else _disc
        places[nodes] = centre + radius * shape(len(nodes))
    places[neighbours[np.argsort(nearest[neighbours], kind="stable")]] = _ring(len(neighbours))
    return np.column_stack([places.real, places.imag])


def _ring(count: int) -> NDArray[np.complex128]:
    """Anticlockwise from the top."""
    return np.asarray(1j * np.exp(2j * np.pi * (np.arange(count) + 0.5) / max(count, 1)))


def _disc(count: int) -> NDArray[np.complex128]:
    """A sunflower's seeds, from left to right."""
    seeds = np.arange(count)
    return np.sort(np.sqrt((seeds + 0.5) / count) * np.exp(1j * _GOLDEN_ANGLE * seeds))
