"""A bicluster's page."""

from math import log10

import orjson
from fastapi import Request, Response

from bicmine.enrichment.table import ENRICHED_FDR
from bicmine.heatmaps import heatmap
from bicmine.phenotypes import ASSOCIATED_FDR
from bicmine.records import Record
from bicmine.result import Result
from bicmine_api.pages import example
from bicmine_api.pages.rendering import render
from bicmine_api.pages.routing import pages
from bicmine_api.routing import Caller, Session
from bicmine_store import results
from bicmine_store.models import Job
from bicmine_store.queries import owned

router = pages()

_HEATMAP_GENES = 400  # each gets a row of pixels
_MOST_TERMS = 100


@router.get("/jobs/{job_id}/biclusters/{rank}")
def bicluster_page(
    job_id: str, rank: int, request: Request, caller: Caller, session: Session
) -> Response:
    job = owned(session, Job, caller.project_id, job_id)
    result = results.load(session, job, rank)
    record = result.record(rank)
    enriched = [term for term in record["enrichment"] if term["fdr"] < ENRICHED_FDR]
    terms = (enriched or record["enrichment"])[:_MOST_TERMS]
    return render(
        request,
        "bicluster",
        job=job,
        dataset=job.dataset,
        synthetic=example.TAG in job.dataset.tags,
        bicluster=record,
        neighbours=_neighbours(result, record),
        n_samples=len(result.matrix.samples),
        libraries=[enrichment.background.report for enrichment in result.enrichments],
        n_enriched=len(enriched),
        terms=[term | {"bar": -log10(max(term["fdr"], 1e-300))} for term in terms],
        has_sheet=result.sample_sheet is not None,
        cuts={"enriched": ENRICHED_FDR, "associated": ASSOCIATED_FDR},
    )


@router.get("/jobs/{job_id}/biclusters/{rank}/heatmap.json")
def heatmap_data(job_id: str, rank: int, caller: Caller, session: Session) -> Response:
    result = results.load(session, owned(session, Job, caller.project_id, job_id), rank)
    cells = heatmap(result, rank, max_genes=_HEATMAP_GENES)
    return Response(orjson.dumps(cells), media_type="application/json")


def _neighbours(result: Result, record: Record) -> dict[str, int]:
    """The ranks before and after it in the table: among the representatives, if it is one."""
    ranks = result.select(representative=record.get("representative") or None)
    place = int(ranks.searchsorted(record["rank"]))
    sides = {"prev": place - 1, "next": place + 1}
    return {side: int(ranks[at]) for side, at in sides.items() if 0 <= at < len(ranks)}
