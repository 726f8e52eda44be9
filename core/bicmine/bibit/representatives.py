"""A short list that stands for the many near-copies: the most significant that overlap little."""

import numpy as np
from numpy.typing import NDArray

from bicmine.bibit.blocks import ALL, ONE, ZERO, lowest, popcount, step
from bicmine.biclusters import DerivedGenes
from bicmine.bitsets import Bits
from bicmine.kernels import kernel

MOST_REPRESENTATIVES = 50
MOST_OVERLAP = 0.25
"""Of the cells of the smaller of two representatives."""
SIGNIFICANT = 0.05


def representatives(
    samples: Bits, n_genes: NDArray[np.int32], genes: DerivedGenes, log_p: NDArray[np.float64]
) -> NDArray[np.int64]:
    """Their positions: from among the significant, or if there is none, from the largest down."""
    order = np.flatnonzero(log_p <= np.log(SIGNIFICANT))
    order = order[np.argsort(log_p[order], kind="stable")] if len(order) else np.arange(len(log_p))
    return _choose(order, samples, n_genes, genes.columns, genes.layer)


@step()
def _shared(left: Bits, one: int, right: Bits, other: int) -> int:
    count = 0
    for word in range(left.shape[1]):
        count += popcount(left[one, word] & right[other, word])
    return count


@step()
def derive_genes(columns: Bits, samples: Bits, genes: Bits) -> None:
    """Put in `genes` those that are on in all the samples, given one layer's columns."""
    for at in range(len(genes)):
        genes[at] = ALL
    for word in range(len(samples)):
        left = samples[word]
        while left:
            column = columns[64 * word + lowest(left)]
            left &= left - ONE
            for at in range(len(genes)):
                genes[at] &= column[at]


@kernel()
def _choose(
    order: NDArray[np.intp],
    samples: Bits,
    n_genes: NDArray[np.int32],
    columns: Bits,
    layer: NDArray[np.int16],
) -> NDArray[np.int64]:
    """Shared genes are counted only when the shared samples alone do not settle the overlap."""
    chosen, areas = np.empty(MOST_REPRESENTATIVES, np.int64), np.empty(MOST_REPRESENTATIVES)
    genes, count = np.empty((MOST_REPRESENTATIVES, columns.shape[2]), np.uint64), ZERO
    for place in order:
        area = n_genes[place] * _shared(samples, place, samples, place)
        derive_genes(columns[layer[place]], samples[place], genes[count])
        for earlier in range(count):
            other, allowed = chosen[earlier], MOST_OVERLAP * min(area, areas[earlier])
            width = _shared(samples, place, samples, other)
            could = width * min(n_genes[place], n_genes[other]) > allowed
            if could and width * _shared(genes, count, genes, earlier) > allowed:
                break
        else:
            chosen[count], areas[count] = place, area
            count += 1
            if count == MOST_REPRESENTATIVES:
                break
    return chosen[:count]
