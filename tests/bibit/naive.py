"""BiBit as it is defined, slowly."""

from itertools import combinations
from statistics import mean, stdev

import numpy as np


def bibit(ones, min_genes, min_samples):
    """Each bicluster as (samples, genes), in rank order."""
    rows = [frozenset(np.flatnonzero(row).tolist()) for row in ones]
    patterns = {one & another for one, another in combinations(rows, 2)}
    biclusters = [
        (sorted(pattern), [gene for gene, row in enumerate(rows) if pattern <= row])
        for pattern in patterns
        if len(pattern) >= min_samples
    ]
    large = [(samples, genes) for samples, genes in biclusters if len(genes) >= min_genes]
    return sorted(large, key=lambda each: (-len(each[0]) * len(each[1]), each[0]))


def beyond_z_score(values, z_score, sign):
    ones = np.zeros(values.shape, bool)
    for gene, row in enumerate(values):
        present = row[~np.isnan(row)].tolist()
        if len(set(present)) > 1:
            ones[gene] = sign * (row - mean(present)) / stdev(present) >= z_score
    return ones
