"""A finished job's biclusters, and what they mean."""

from typing import Annotated, Any

import orjson
from fastapi import Query, Response

from bicmine.records import leading_terms
from bicmine.result import Result
from bicmine_api.biclusters.schemas import (
    Annotation,
    Bicluster,
    BiclusterFilter,
    FoundBicluster,
    JobEnrichment,
    ProjectSearch,
    Term,
    TermFilter,
)
from bicmine_api.problems import declare
from bicmine_api.routing import WRITING, Caller, Page, Session, resource
from bicmine_store import libraries, results
from bicmine_store.models import Job
from bicmine_store.queries import owned, slice_page

router = resource("biclusters", prefix="")

OF_A_RESULT = declare(404, 409)


def _json(document: Any) -> Response:
    """Records are plain JSON already, and checking a large page again would triple its time."""
    return Response(orjson.dumps(document), media_type="application/json")


@router.get("/jobs/{job_id}/biclusters", response_model=Page[Bicluster], responses=OF_A_RESULT)
def list_biclusters(
    job_id: str, query: Annotated[BiclusterFilter, Query()], caller: Caller, session: Session
) -> Response:
    """By rank, unless `sort` is given."""
    job = owned(session, Job, caller.project_id, job_id)
    filters = query.model_dump(exclude={"limit", "cursor"})
    return _json(results.page(session, job, query.limit, int(query.cursor or 0), **filters))


@router.get("/jobs/{job_id}/biclusters/{rank}", response_model=Bicluster, responses=OF_A_RESULT)
def get_bicluster(job_id: str, rank: int, caller: Caller, session: Session) -> Response:
    """One that was not enriched with its job is enriched now."""
    job = owned(session, Job, caller.project_id, job_id)
    return _json(results.load(session, job, rank).record(rank))


@router.get(
    "/jobs/{job_id}/biclusters/{rank}/enrichment", response_model=Page[Term], responses=OF_A_RESULT
)
def list_terms(
    job_id: str,
    rank: int,
    query: Annotated[TermFilter, Query()],
    caller: Caller,
    session: Session,
) -> Response:
    """By rising p-value."""
    result = results.load(session, owned(session, Job, caller.project_id, job_id), rank)
    terms = result.enrichment_of(rank, all_terms=query.all_terms)
    return _json(slice_page(terms, query.limit, int(query.cursor or 0)))


@router.get("/jobs/{job_id}/enrichment", responses=OF_A_RESULT)
def get_enrichment(job_id: str, caller: Caller, session: Session) -> JobEnrichment:
    return _summarise(results.load(session, owned(session, Job, caller.project_id, job_id)))


@router.post("/jobs/{job_id}/enrichment", responses=declare(*WRITING, 404, 409, 507))
def add_enrichment(
    job_id: str, annotation: Annotation, caller: Caller, session: Session
) -> JobEnrichment:
    """Apply libraries, and the dataset's present sample sheet, without searching again."""
    job = owned(session, Job, caller.project_id, job_id)
    chosen = libraries.for_job(session, caller.project_id, annotation.library_ids)
    return _summarise(results.annotate(session, job, chosen))


@router.get("/biclusters", response_model=Page[FoundBicluster])
def search_biclusters(
    query: Annotated[ProjectSearch, Query()], caller: Caller, session: Session
) -> Response:
    """Find biclusters in all of the project's jobs: the newest job first, then by rank.

    A page covers at most 200 jobs, so it may be short, or empty, and still have a `next_cursor`.
    """
    filters = query.model_dump(exclude={"limit", "cursor"})
    return _json(results.search(session, caller.project_id, query.limit, query.cursor, **filters))


def _summarise(result: Result) -> JobEnrichment:
    summary = result.summary()
    leading = {rank: leading_terms(result, rank) for rank in (result.tested + 1).tolist()}
    return JobEnrichment(
        libraries=summary["libraries"],
        leading_terms=[{"rank": rank, "terms": terms} for rank, terms in leading.items() if terms],
        warnings=summary["warnings"],
    )
