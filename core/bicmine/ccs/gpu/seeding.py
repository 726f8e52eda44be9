"""Step 2 on the device.

Matrix products give six sums for every pair and sample set, and the sums bound |r|. The few pairs
whose bound passes the threshold are then decided one by one. The products are in float64, which
TF32 never replaces, whatever CUPY_TF32 or NVIDIA_TF32_OVERRIDE say.
"""

import cupy
import numpy as np
from numpy.typing import NDArray

from bicmine.ccs.correlation import cutoff
from bicmine.ccs.gpu.genes import Genes
from bicmine.ccs.gpu.runtime import Array, blocks
from bicmine.ccs.seeds import Seeds

_SIDES = range(2)
# 24 sums, and a ceiling for each of three rules.
_BYTES_A_PAIR = 8 * (24 + 3)


def find_seeds(genes: Genes, bases: range, threshold: float, min_samples: int) -> Seeds:
    likely = genes.runtime.in_batches(
        lambda batch: _likely_seeds(genes, bases[batch], threshold, min_samples),
        len(bases),
        _BYTES_A_PAIR * genes.n_genes + 48 * genes.n_samples,
    )
    triples = np.concatenate([np.empty((0, 3), np.int32), *likely])
    base, partner, rule = triples.T
    seeds = Seeds(base, partner, rule, np.empty(len(base), np.int32), np.empty(len(base)))

    def confirm(batch: slice) -> None:
        described = genes.describe(triples[batch])
        seeds.n_samples[batch], seeds.r[batch] = described.counts.get(), described.r.get()

    genes.runtime.in_batches(confirm, len(seeds), genes.bytes_to_describe)
    return seeds[np.abs(seeds.r) > cutoff(threshold)]


def _likely_seeds(
    genes: Genes, bases: range, threshold: float, min_samples: int
) -> NDArray[np.int32]:
    """Rows of base gene, partner and rule, in order. No seed is left out."""
    places = cupy.flatnonzero(_bound_pairs(genes, bases, min_samples) > threshold).get()
    base, partner, rule = np.unravel_index(places, (len(bases), genes.n_genes - bases.start, 3))
    return np.stack([base + bases.start, partner + bases.start, rule], axis=1, dtype=np.int32)


def _bound_pairs(genes: Genes, bases: range, min_samples: int) -> Array:
    """A ceiling on |r| at [base, 3 * partner + rule], both from the first base on."""
    sums = _sum_pairs(genes, bases)
    shape = n_bases, n_partners = len(bases), genes.n_genes - bases.start
    ceilings = cupy.empty((n_bases, 3 * n_partners), np.float64)
    grid = blocks(n_partners), n_bases
    genes.runtime.launch("bound_pairs", grid, sums, *shape, min_samples, ceilings)
    return ceilings


def _sum_pairs(genes: Genes, bases: range) -> Array:
    """The `sums` of the kernel `bound_pairs`."""
    own, others = genes.deviations[bases.start : bases.stop], genes.deviations[bases.start :]
    left = cupy.empty((3, 2, *own.shape), np.float64)
    right = cupy.empty(others.shape, np.float64)
    sums = cupy.empty((2, 6, 2, len(own), len(others)), np.float64)
    for side in _SIDES:
        for power in range(3):
            _write_factor(genes, own, side, power, left[power, side])
    for side in _SIDES:
        # 1 meets the base's 1, x and x²; y meets 1 and x; y² meets 1.
        for power, (first, stop) in enumerate([(0, 3), (3, 5), (5, 6)]):
            _write_factor(genes, others, side, power, right)
            products = sums[side, first:stop].reshape(-1, len(others))
            cupy.dot(left[: stop - first].reshape(-1, genes.n_samples), right.T, out=products)
    return sums


def _write_factor(genes: Genes, deviations: Array, side: int, power: int, factor: Array) -> None:
    grid = (blocks(deviations.size),)
    genes.runtime.launch("write_factor", grid, deviations, *deviations.shape, side, power, factor)
