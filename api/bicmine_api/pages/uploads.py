"""The first page: upload a matrix, or try an example."""

from typing import Any

from fastapi import Request, Response
from starlette.datastructures import FormData

from bicmine.readers.options import ReadOptions
from bicmine.source import SIDE_FILES
from bicmine_api import problems
from bicmine_api.datasets.schemas import DatasetForm
from bicmine_api.libraries.schemas import LibraryForm
from bicmine_api.pages import example
from bicmine_api.pages.forms import REFUSALS, controls, filled_in, given
from bicmine_api.pages.rendering import render
from bicmine_api.pages.routing import Posted, go, pages
from bicmine_api.routing import Caller, Session, as_upload
from bicmine_store import libraries
from bicmine_store.models import Job
from bicmine_store.queries import of_project, page

router = pages()

_RECENT_JOBS = 5


@router.get("/")
def start_page(request: Request, caller: Caller, session: Session) -> Response:
    """The query may fill in the form, as a report's advice to read the file again does."""
    return _show(request, caller, session, FormData(dict(request.query_params)))


@router.post("/datasets")
def upload_page(request: Request, form: Posted, caller: Caller, session: Session) -> Response:
    refused = "The gene sets could not be read"
    try:
        chosen = [LibraryForm(file=file) for file in given(form, "gene_sets").values()]
        gene_sets = [libraries.read(session, as_upload(each.file)) for each in chosen]
        refused = "Your upload could not be read"
        fields = filled_in(ReadOptions, form) | given(form, "file", "name", *SIDE_FILES)
        tags = filter(None, map(str.strip, str(form.get("tags", "")).split(",")))
        dataset = DatasetForm(tags=list(tags), **fields).create(session, caller.project_id)
        for sets in gene_sets:
            libraries.add(session, caller.project_id, sets)
    except REFUSALS as error:
        session.rollback()
        problem = problems.describe(error)
        return _show(request, caller, session, form, problem=problem, refused=refused)
    return go(f"/datasets/{dataset.id}")


@router.post("/example")
def example_page(caller: Caller, session: Session) -> Response:
    return go(f"/datasets/{example.load(session, caller.project_id).id}")


def _show(
    request: Request, caller: Caller, session: Session, form: FormData, **refusal: Any
) -> Response:
    return render(
        request,
        "start",
        name=form.get("name", ""),
        tags=form.get("tags", ""),
        options=controls(ReadOptions, filled_in(ReadOptions, form), refusal.get("problem")),
        side_files=SIDE_FILES,
        jobs=page(session, Job, of_project(Job, caller.project_id), _RECENT_JOBS, None).items,
        **refusal,
    )
