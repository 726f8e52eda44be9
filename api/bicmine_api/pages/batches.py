"""Batches: start one, follow it, and compare its jobs."""

from collections.abc import Sequence
from typing import Annotated

from fastapi import Query, Request, Response
from pydantic import TypeAdapter

from bicmine_api import problems
from bicmine_api.pages import suggestions
from bicmine_api.pages.forms import REFUSALS
from bicmine_api.pages.job_settings import JobSettings
from bicmine_api.pages.rendering import render
from bicmine_api.pages.routing import ROWS, Cursor, Posted, go, pages
from bicmine_api.routing import Caller, Session
from bicmine_store import batches, comparison
from bicmine_store.models import Batch, Dataset
from bicmine_store.queries import of_project, owned, page, slice_page
from bicmine_store.requests import GridRequest

router = pages()

_GRID: TypeAdapter[GridRequest] = TypeAdapter(GridRequest)
_JOB_ROWS = 200


@router.get("/batches")
def batches_page(
    request: Request, caller: Caller, session: Session, cursor: Cursor = None
) -> Response:
    found = page(session, Batch, of_project(Batch, caller.project_id), ROWS, cursor)
    statuses = {batch.id: batches.status(session, batch) for batch in found.items}
    return render(request, "batches", page=found, statuses=statuses)


@router.get("/batches/new")
def new_batch_page(request: Request, caller: Caller, session: Session) -> Response:
    return _show_form(request, caller, session, JobSettings())


@router.post("/batches")
def submit_batch_page(request: Request, form: Posted, caller: Caller, session: Session) -> Response:
    """A field with several values in it, between spaces, is a dimension of the grid."""
    settings, dataset_ids = JobSettings.posted(form), form.getlist("dataset_ids")
    fields = settings.template()
    typed = {name: text.split() for name, text in fields["parameters"].items()}
    fields["parameters"] = {name: values[0] for name, values in typed.items() if len(values) == 1}
    fields["grid"] = {name: values for name, values in typed.items() if len(values) > 1}
    problem = problems.problem(422, "tick at least one dataset")
    if dataset_ids:
        try:
            grid = _GRID.validate_python(fields | {"dataset_ids": dataset_ids})
            return go(f"/batches/{batches.submit(session, caller.project_id, grid).id}")
        except REFUSALS as error:
            session.rollback()
            problem = problems.describe(error)
    return _show_form(request, caller, session, settings, dataset_ids, problem)


@router.get("/batches/{batch_id}")
def batch_page(
    batch_id: str,
    request: Request,
    caller: Caller,
    session: Session,
    cursor: Annotated[int, Query(ge=0)] = 0,
) -> Response:
    batch = owned(session, Batch, caller.project_id, batch_id)
    compared = comparison.compare(session, batch)
    return render(
        request,
        "batch",
        batch=batch,
        status=batches.status(session, batch),
        varied=compared.varied,
        page=slice_page(compared.rows, _JOB_ROWS, cursor),
    )


@router.post("/batches/{batch_id}/cancel")
def cancel_batch_page(batch_id: str, caller: Caller, session: Session) -> Response:
    batches.cancel(session, owned(session, Batch, caller.project_id, batch_id))
    return go(f"/batches/{batch_id}")


@router.post("/batches/{batch_id}/retry")
def retry_batch_page(batch_id: str, caller: Caller, session: Session) -> Response:
    batches.retry(session, owned(session, Batch, caller.project_id, batch_id))
    return go(f"/batches/{batch_id}")


@router.post("/batches/{batch_id}/delete")
def delete_batch_page(batch_id: str, caller: Caller, session: Session) -> Response:
    batches.delete(session, owned(session, Batch, caller.project_id, batch_id))
    return go("/batches")


def _show_form(
    request: Request,
    caller: Caller,
    session: Session,
    settings: JobSettings,
    dataset_ids: Sequence[object] = (),
    problem: problems.Problem | None = None,
) -> Response:
    return render(
        request,
        "batch_form",
        problem=problem,
        datasets=page(session, Dataset, of_project(Dataset, caller.project_id), ROWS, None),
        dataset_ids=dataset_ids,
        settings=settings,
        offers=suggestions.offers(session, caller.project_id),
    )
