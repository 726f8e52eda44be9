"""Biclusters as the JSON objects that every interface shows, built a column at a time."""

from __future__ import annotations

from collections.abc import Iterator
from itertools import repeat
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from bicmine.biclusters import ListedGenes
from bicmine.enrichment.table import ENRICHED_FDR
from bicmine.ragged import Indices, Ragged, genes_of, samples_of

if TYPE_CHECKING:
    from bicmine.result import Result

Record = dict[str, Any]
Columns = dict[str, list[Any]]

LEADING_TERMS = 3

_CELLS_AT_ONCE = 1 << 22  # biclusters × (genes + samples) of the matrix
_TESTED_AT_ONCE = 64  # each may have hundreds of terms


def runs(result: Result, positions: Indices, *, genes: bool = True) -> Iterator[Indices]:
    """The positions in runs whose members fit in a few megabytes."""
    n_genes, n_samples = result.matrix.shape
    step = min(2048, _CELLS_AT_ONCE // (n_samples + n_genes * genes) + 1)
    return (positions[start : start + step] for start in range(0, len(positions), step))


def record_runs(
    result: Result, positions: Indices, *, genes: bool, enrichment: bool
) -> Iterator[list[Record]]:
    for run in runs(result, positions, genes=genes):
        tested = np.flatnonzero(result.is_tested[run])
        heavy = tested if enrichment and result.enrichments else tested[:0]
        for part in np.split(run, heavy[_TESTED_AT_ONCE::_TESTED_AT_ONCE]):
            table = columns(result, part, genes=genes, enrichment=enrichment)
            rows = zip(*table.values(), strict=True)
            yield list(map(dict, map(zip, repeat(list(table)), rows)))


def columns(result: Result, positions: Indices, *, genes: bool, enrichment: bool) -> Columns:
    """Each field of the biclusters' objects, as a list."""
    biclusters = result.biclusters
    samples = samples_of(biclusters, positions)
    tested = result.is_tested[positions]
    rows, ranks = np.flatnonzero(tested).tolist(), (positions[tested] + 1).tolist()

    def where_tested(values: list[Any]) -> list[Any]:
        spread: list[Any] = [[] for _ in range(len(positions))]
        for row, value in zip(rows, values, strict=True):
            spread[row] = value
        return spread

    table: Columns = {
        "rank": (positions + 1).tolist(),
        "n_genes": biclusters.n_genes[positions].tolist(),
        "n_samples": samples.sizes.tolist(),
        **{name: _score(values[positions]) for name, values in biclusters.scores.items()},
        "tested": tested.tolist(),
        "leading_terms": where_tested([leading_terms(result, rank) for rank in ranks]),
    }
    table["phenotype"] = list(map(result.leading_phenotypes.get, table["rank"]))
    if genes:
        table["genes"] = genes_of(biclusters, positions).lists(result.gene_ids)
        if isinstance(listed := biclusters.genes, ListedGenes):
            table["signs"] = Ragged(listed.offsets, listed.signs).take(positions).lists()
    table["samples"] = samples.lists(result.sample_ids)
    if enrichment:
        table["enrichment"] = where_tested([result.enrichment_of(rank) for rank in ranks])
        table["phenotypes"] = where_tested(result.phenotypes_of_each(ranks))
    return table


def leading_terms(result: Result, rank: int) -> list[str]:
    """The names of a bicluster's most significant enriched terms, over all libraries."""
    best = []
    for enrichment in result.enrichments:
        hits = enrichment.hits_of(result.biclusters, rank - 1)
        for term, _, p_value, fdr in hits[:LEADING_TERMS].tolist():
            if fdr < ENRICHED_FDR:
                best.append((p_value, enrichment.background.terms[term]))
    best.sort(key=lambda pair: pair[0])
    return list(dict.fromkeys(name for _, name in best))[:LEADING_TERMS]


def _score(values: NDArray[Any]) -> list[Any]:
    if values.dtype.kind == "f":
        values = np.where(np.isfinite(values), values, np.array(None))
    return list(values.tolist())
