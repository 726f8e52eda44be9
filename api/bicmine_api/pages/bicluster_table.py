"""One page of a job's biclusters, searched and sorted, each with a thumbnail of its heatmap."""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from pydantic import BaseModel, Field

from bicmine.heatmaps import arrange, evenly
from bicmine.records import Record
from bicmine.result import Result

PAGE_ROWS = 15
_THUMBNAIL_GENES, _THUMBNAIL_SAMPLES = 18, 56


class TableQuery(BaseModel):
    q: str = Field("", max_length=1000)
    sort: str = Field("rank", max_length=100)
    page: int = Field(1, ge=1)
    all: bool = False


@dataclass(frozen=True)
class Table:
    """`n_distinct` is None unless the job has both representatives and other biclusters."""

    rows: list[Record]
    first: int
    total: int
    page: int
    n_pages: int
    n_distinct: int | None
    only_distinct: bool


def tabulate(result: Result, query: TableQuery) -> Table:
    n_distinct = int(np.count_nonzero(result.biclusters.scores.get("representative", ())))
    has_choice = 0 < n_distinct < len(result)
    only_distinct = has_choice and not query.all
    ranks = result.select(
        text=query.q.strip(),
        representative=only_distinct or None,
        sort=None if query.sort == "rank" else query.sort,
    )
    n_pages = max(1, -(-len(ranks) // PAGE_ROWS))
    page = min(query.page, n_pages)
    start = (page - 1) * PAGE_ROWS
    untracked = replace(result, sample_sheet=None)
    rows = [
        record | {"thumbnail": _thumbnail(untracked, record["rank"])}
        for record in result.records(ranks[start : start + PAGE_ROWS], enrichment=False)
    ]
    distinct = n_distinct if has_choice else None
    return Table(rows, start + 1, len(ranks), page, n_pages, distinct, only_distinct)


def _thumbnail(result: Result, rank: int) -> dict[str, Any]:
    """A heatmap's data, for few cells. Its own samples get a quarter of the width at least."""
    shown = arrange(result, rank, max_genes=_THUMBNAIL_GENES)
    own, others = np.split(np.arange(len(shown.samples)), [shown.n_inside])
    first = evenly(own, round(_THUMBNAIL_SAMPLES * max(len(own) / len(shown.samples), 0.25)))
    columns = np.concatenate([first, evenly(others, _THUMBNAIL_SAMPLES - len(first))])
    cells = np.nan_to_num((shown.values if shown.binary else shown.z)[:, columns])
    return {"cells": cells.round(1).tolist(), "n_inside": len(first), "binary": shown.binary}
