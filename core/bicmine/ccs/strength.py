"""Strength: the evidence that a bicluster's genes follow it, less the cost of having chosen it.

Both are in nats, so a bicluster that chance could give has a strength near or below 0. Only ranks
are used: the skew of the data and its outliers add nothing.
"""

from math import lgamma

import numpy as np

from bicmine.ccs.candidates import Candidate
from bicmine.ccs.refine_steps import Table, centred_ranks, take_genes


def strength(table: Table, candidate: Candidate) -> float:
    """A level's genes follow its split of all samples. Others follow each other, on its samples."""
    inside = candidate.samples
    block = take_genes(table, candidate.genes)
    if candidate.kind != "level":
        block = block[inside]
    ranks, entropy = centred_ranks(block)
    signed = ranks * candidate.signs.astype(np.float64)
    squares = np.einsum("sg,sg->g", signed, signed)
    if candidate.kind == "level":
        products = signed[inside].sum(axis=0)
        profile_squares = inside.sum() * (1 - inside.mean())
    else:  # each gene against the sum of the others
        total = signed.sum(axis=1)
        products = total @ signed - squares
        profile_squares = total @ total - 2 * products - squares
    explained = products.clip(0) ** 2 / np.maximum(squares * profile_squares, 1)
    freedom = (np.count_nonzero(block, axis=0) - 2).clip(0)
    evidence = -freedom / 2 * np.log(np.maximum(1 - explained, 1e-12))
    n_samples, n_genes = table.shape
    cost = _log_choose(n_genes, len(candidate.genes)) + _log_choose(n_samples, int(inside.sum()))
    # A gene that is mostly ties can be arranged in few ways, and cannot prove more than that.
    return float(np.minimum(evidence, entropy).sum() - cost)


def _log_choose(n: int, k: int) -> float:
    return lgamma(n + 1) - lgamma(k + 1) - lgamma(n - k + 1)
