"""The network of the CCS paper's Figure 5: an edge joins two genes that are correlated.

The nodes and their places do not depend on the samples that the edges are drawn over, so two views
of one network differ only in their edges.
"""

from dataclasses import dataclass
from typing import Any, Literal, get_args

import numpy as np
from numpy.typing import NDArray

from bicmine.errors import InputError
from bicmine.heatmaps import evenly
from bicmine.matrix import Matrix
from bicmine.networks.layout import place_nodes
from bicmine.parameters import CcsParameters
from bicmine.ragged import Indices
from bicmine.result import Result
from bicmine.significance import Floats

Over = Literal["inside", "outside", "all", "other"]
Edges = tuple[Indices, Indices, Floats]

MAX_GENES = 300
MAX_NEIGHBOURS = 40

_FEWEST_SAMPLES = 3  # two points always lie on a line
_FEW_SAMPLES = 10  # from here on, |r| > 0.8 is a 1 in 200 chance or less
_BLOCK_CELLS = 1 << 21
_TOLERANCE = 1e-12  # rounding must not decide a tie at the threshold


@dataclass(frozen=True, eq=False)
class Nodes:
    """The genes of the biclusters at `ranks`, then their neighbours.

    `membership` has bit 0 set for the first bicluster's genes, and bit 1 for the second's.
    """

    result: Result
    ranks: list[int]
    threshold: float
    genes: Indices
    membership: NDArray[np.int64]
    signs: NDArray[np.int64]
    places: Floats
    notes: list[str]

    def samples(self, over: Over) -> Indices:
        if over not in get_args(Over):
            raise InputError(f'over is "{over}": choose from {", ".join(get_args(Over))}')
        if over == "other" and len(self.ranks) < 2:
            raise InputError('over="other" means the samples of a second bicluster: give its rank')
        every = np.arange(len(self.result.matrix.samples))
        inside = self.result.biclusters.samples_of(self.ranks[over == "other"] - 1)
        return {"all": every, "outside": np.setdiff1d(every, inside)}.get(over, inside)

    def edges(self, over: Over) -> Edges:
        """Each edge's two nodes, and their correlation."""
        rows = _unit_rows(self.result.matrix, self.genes, self.samples(over))
        r = rows @ rows.T
        sources, targets = np.nonzero(np.triu(np.abs(r) > self.threshold + _TOLERANCE, 1))
        return sources, targets, r[sources, targets].clip(-1, 1)

    def caution(self, over: Over) -> str | None:
        """Why the edges over these samples say little, if they do."""
        samples = self.samples(over)
        if len(samples) < _FEWEST_SAMPLES:
            return "too few samples for a correlation"
        if not _unit_rows(self.result.matrix, self.genes[self.membership > 0], samples).any():
            return "the genes are constant on these samples"
        return "so few samples give edges by chance" if len(samples) < _FEW_SAMPLES else None


def network(
    result: Result,
    rank: int,
    *,
    other: int | None = None,
    over: Over = "inside",
    max_genes: int = MAX_GENES,
    max_neighbours: int = MAX_NEIGHBOURS,
) -> dict[str, Any]:
    """The network of the bicluster at `rank`, and perhaps an `other`, in JSON values.

    Edges are over its samples ("inside"), the rest ("outside"), "all", or the "other" one's.
    """
    nodes = choose_nodes(result, rank, other, max_genes, max_neighbours)
    sources, targets, r = nodes.edges(over)
    ids, caution = result.gene_ids[nodes.genes], nodes.caution(over)
    return {
        "ranks": nodes.ranks,
        "over": over,
        "n_samples": len(nodes.samples(over)),
        "threshold": nodes.threshold,
        "notes": nodes.notes + ([caution] if caution else []),
        "nodes": [
            {
                "id": gene,
                "biclusters": [rank for bit, rank in enumerate(nodes.ranks) if bits >> bit & 1],
                "sign": sign,
                "x": x,
                "y": y,
            }
            for gene, bits, sign, (x, y) in zip(
                ids,
                nodes.membership.tolist(),
                nodes.signs.tolist(),
                nodes.places.round(4).tolist(),
                strict=True,
            )
        ],
        "edges": [
            {"source": source, "target": target, "r": value, "sign": 1 if value > 0 else -1}
            for source, target, value in zip(
                ids[sources], ids[targets], r.round(12).tolist(), strict=True
            )
        ],
    }


def choose_nodes(
    result: Result, rank: int, other: int | None, max_genes: int, max_neighbours: int
) -> Nodes:
    """A neighbour is in neither bicluster, but is correlated with a gene of one on its samples.

    Those with the most such links are kept.
    """
    ranks = [rank] if other is None or other == rank else [rank, other]
    matrix, biclusters = result.matrix, result.biclusters
    ccs = result.parameters if isinstance(result.parameters, CcsParameters) else CcsParameters()
    threshold = result.details.get("threshold", ccs.threshold)
    membership, signs = np.zeros((2, len(matrix.genes)), np.int64)
    links = np.zeros((len(ranks), len(matrix.genes)), np.int64)
    shown, notes = np.zeros(len(matrix.genes), np.bool_), []
    for bit, position in enumerate(result.positions(ranks).tolist()):
        genes = biclusters.genes_of(position)
        signs[genes] = np.where(membership[genes], signs[genes], biclusters.signs_of(position))
        membership[genes] |= 1 << bit
        if len(drawn := evenly(genes, max_genes)) < len(genes):
            notes.append(
                f"showing {len(drawn):,} of bicluster {position + 1}'s {len(genes):,} genes"
            )
        shown[drawn] = True
        links[bit] = _count_links(matrix, drawn, biclusters.samples_of(position), threshold)

    linked = np.flatnonzero(links.any(axis=0) & (membership == 0))
    neighbours = linked[np.argsort(-links[:, linked].max(axis=0), kind="stable")][:max_neighbours]
    if len(neighbours) < len(linked):
        notes.append(f"showing the {len(neighbours):,} most linked of {len(linked):,} neighbours")
    genes = np.concatenate([np.flatnonzero(shown), neighbours])
    places = place_nodes(membership[genes], signs[genes], links[:, genes].argmax(axis=0))
    return Nodes(result, ranks, threshold, genes, membership[genes], signs[genes], places, notes)


def _count_links(matrix: Matrix, genes: Indices, samples: Indices, threshold: float) -> Indices:
    """For every gene of the matrix, how many of `genes` it is correlated with."""
    members = _unit_rows(matrix, genes, samples).T
    step = _BLOCK_CELLS // (len(matrix.samples) + len(genes)) + 1
    blocks = (
        _unit_rows(matrix, slice(start, start + step), samples) @ members
        for start in range(0, len(matrix.genes), step)
    )
    return np.concatenate([(np.abs(r) > threshold + _TOLERANCE).sum(axis=1) for r in blocks])


def _unit_rows(matrix: Matrix, genes: Indices | slice, samples: Indices) -> Floats:
    """Rows whose products are Pearson's r. As in CCS, a gap takes its gene's mean, and a gene that
    is constant on the samples is correlated with nothing."""
    values = matrix.dense(genes)
    rows = values[:, samples]
    if len(samples) < _FEWEST_SAMPLES:
        return np.zeros_like(rows)
    if (gaps := np.isnan(rows)).any():
        rows = np.where(gaps, np.nanmean(values, axis=1, keepdims=True), rows)
    varies = np.ptp(rows, axis=1, keepdims=True) > 0
    rows = rows - rows.mean(axis=1, keepdims=True)
    return np.asarray(rows / np.where(varies, np.linalg.norm(rows, axis=1, keepdims=True), np.inf))
