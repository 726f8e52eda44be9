"""The list of jobs, and each job's page: its progress, then its biclusters."""

from typing import Annotated, Any

from fastapi import Query, Request, Response
from pydantic import BaseModel, Field

from bicmine.exports import FORMATS
from bicmine.exports.methods import methods
from bicmine.parameters import PARAMETERS
from bicmine.result import Result
from bicmine_api.biclusters.schemas import Annotation
from bicmine_api.jobs.schemas import JobOut
from bicmine_api.pages import example, suggestions
from bicmine_api.pages.bicluster_table import TableQuery, tabulate
from bicmine_api.pages.forms import controls
from bicmine_api.pages.rendering import render
from bicmine_api.pages.routing import ROWS, Posted, go, pages
from bicmine_api.routing import Caller, Session
from bicmine_store import jobs, libraries, results
from bicmine_store.models import Job, JobState
from bicmine_store.models.base import ID_PATTERN
from bicmine_store.queries import matching, of_project, owned, page
from bicmine_store.requests import Name

router = pages()


class JobsQuery(BaseModel):
    cursor: str | None = Field(None, pattern=ID_PATTERN)
    state: JobState | None = None
    dataset_id: Name | None = None


@router.get("/jobs")
def jobs_page(
    request: Request, query: Annotated[JobsQuery, Query()], caller: Caller, session: Session
) -> Response:
    rows = matching(of_project(Job, caller.project_id), **query.model_dump(exclude={"cursor"}))
    return render(request, "jobs", page=page(session, Job, rows, ROWS, query.cursor), query=query)


@router.get("/jobs/{job_id}")
def job_page(
    job_id: str,
    request: Request,
    query: Annotated[TableQuery, Query()],
    caller: Caller,
    session: Session,
) -> Response:
    row = owned(session, Job, caller.project_id, job_id)
    context: dict[str, Any] = {
        "job": JobOut.of(session, row),
        "dataset": row.dataset,
        "synthetic": example.TAG in row.dataset.tags,
        "settings": controls(PARAMETERS[row.algorithm], row.parameters),
    }
    if not row.kept:
        return render(request, "job", **context)
    result = results.load(session, row)
    enrichments = [enrichment.summary() for enrichment in result.enrichments]
    applied = {summary["digest"] for summary in enrichments}
    offers = suggestions.offers(session, caller.project_id, row.dataset)
    sheet = result.sample_sheet.model_dump() if result.sample_sheet else None
    return render(
        request,
        "result",
        **context,
        shape=result.matrix.shape,
        table=tabulate(result, query),
        query=query,
        enrichments=enrichments,
        offers=[offer for offer in offers if offer.library.digest not in applied],
        has_sheet=sheet is not None,
        has_new_sheet=sheet != row.dataset.sample_sheet,
        formats={name: FORMATS[name] for name in FORMATS if _is_worth_offering(name, result)},
        methods=methods(result),
    )


@router.post("/jobs/{job_id}/enrichment")
def annotate_job_page(job_id: str, form: Posted, caller: Caller, session: Session) -> Response:
    job = owned(session, Job, caller.project_id, job_id)
    wanted = Annotation.model_validate({"library_ids": form.getlist("library_ids")})
    results.annotate(session, job, libraries.for_job(session, job.project_id, wanted.library_ids))
    return go(f"/jobs/{job.id}")


@router.post("/jobs/{job_id}/cancel")
def cancel_job_page(job_id: str, caller: Caller, session: Session) -> Response:
    jobs.cancel(session, owned(session, Job, caller.project_id, job_id))
    return go(f"/jobs/{job_id}")


@router.post("/jobs/{job_id}/delete")
def delete_job_page(job_id: str, caller: Caller, session: Session) -> Response:
    jobs.delete(session, owned(session, Job, caller.project_id, job_id))
    return go("/jobs")


def _is_worth_offering(format: str, result: Result) -> bool:
    """Not one that would be empty, or refused."""
    return {
        "enrichment": bool(result.enrichments),
        "all_terms": bool(result.enrichments),
        "phenotypes": result.sample_sheet is not None,
        "ccs": result.algorithm == "ccs",
        "parbibit": result.algorithm == "bibit" and result.found == len(result),
    }.get(format, True)
