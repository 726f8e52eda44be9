"""Step 6 as published: join biclusters that share genes, while the union is still acceptable."""

import numpy as np
from numpy.typing import NDArray

from bicmine import bitsets
from bicmine.ccs.bscore import correlated_pairs
from bicmine.ccs.selection import Bicluster
from bicmine.parameters import CcsParameters
from bicmine.resources import Progress, no_progress


def merge(
    values: NDArray[np.float64],
    biclusters: list[Bicluster],
    parameters: CcsParameters,
    progress: Progress = no_progress,
) -> list[Bicluster]:
    """One pass in base order. `parameters.threshold` must be the one that the search used."""
    gene_sets = np.zeros((len(biclusters), -(-len(values) // 64)), np.uint64)
    for place, bicluster in enumerate(biclusters):
        gene_sets[place] = _gene_set(bicluster, len(values))
    left = np.ones(len(biclusters), np.bool_)
    merged = []
    for place, grown in enumerate(biclusters):
        if not left[place]:
            continue
        later = place + 1 + np.flatnonzero(left[place + 1 :])
        while len(later):
            own = _gene_set(grown, len(values))
            for other in later[_overlap(own, gene_sets[later], parameters.merge_overlap)]:
                if union := _union(values, grown, biclusters[other], parameters):
                    grown, left[other], later = union, False, later[later > other]
                    break
            else:
                break
        merged.append(grown)
        progress("merge", (place + 1) / len(biclusters))
    return merged


def _gene_set(bicluster: Bicluster, n_genes: int) -> bitsets.Bits:
    return bitsets.pack(np.bincount(bicluster.genes, minlength=n_genes) > 0)


def _overlap(own: bitsets.Bits, others: bitsets.Bits, percentage: float) -> NDArray[np.bool_]:
    """Which of the other gene sets share enough with this one."""
    shared = bitsets.sizes(own & others)
    return (shared > 0) & (100 * shared / bitsets.sizes(own | others) >= percentage)


def _union(
    values: NDArray[np.float64], first: Bicluster, second: Bicluster, parameters: CcsParameters
) -> Bicluster | None:
    genes, samples = np.union1d(first.genes, second.genes), first.samples | second.samples
    pairs = correlated_pairs(values, genes, samples, parameters.threshold)
    if pairs.inside > pairs.outside and pairs.bscore < parameters.max_bscore:
        return Bicluster(first.base, genes, samples, pairs.bscore)
    return None
