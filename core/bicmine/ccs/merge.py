"""Step 6 as published: join biclusters that share genes, while the union is still acceptable."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from bicmine import bitsets
from bicmine.ccs.bscore import NO_PAIRS, Pairs, correlated_pairs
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
        counted: dict[bytes, Pairs] = {}
        while len(later):
            own = _gene_set(grown, len(values))
            for other in later[_overlap(own, gene_sets[later], parameters.merge_overlap)]:
                if union := _union(values, grown, biclusters[other], parameters, counted):
                    grown, left[other], later = union, False, later[later > other]
                    break
            else:
                break
        merged.append(replace(grown, genes=np.sort(grown.genes)))
        progress("merge", (place + 1) / len(biclusters))
    return merged


def _gene_set(bicluster: Bicluster, n_genes: int) -> bitsets.Bits:
    return bitsets.pack(np.bincount(bicluster.genes, minlength=n_genes) > 0)


def _overlap(own: bitsets.Bits, others: bitsets.Bits, percentage: float) -> NDArray[np.bool_]:
    """Which of the other gene sets share enough with this one."""
    shared = bitsets.sizes(own & others)
    return (shared > 0) & (100 * shared / bitsets.sizes(own | others) >= percentage)


def _union(
    values: NDArray[np.float64],
    first: Bicluster,
    second: Bicluster,
    parameters: CcsParameters,
    counted: dict[bytes, Pairs],
) -> Bicluster | None:
    """The union, if it is acceptable, with the new genes last.

    A large bicluster meets the same few sample sets again and again, and only gains genes. So
    `counted` keeps its own pairs for each set, and only those of the genes added since are counted.
    """
    genes = np.append(first.genes, np.setdiff1d(second.genes, first.genes, assume_unique=True))
    samples, threshold = first.samples | second.samples, parameters.threshold
    known = counted.get(key := samples.tobytes(), NO_PAIRS)
    counted[key] = known = correlated_pairs(values, first.genes, samples, threshold, known)
    pairs = correlated_pairs(values, genes, samples, threshold, known)
    if pairs.inside > pairs.outside and pairs.bscore < parameters.max_bscore:
        return Bicluster(first.base, genes, samples, pairs.bscore)
    return None
