"""The list of gene-set libraries, and what can be done to them."""

from typing import Annotated

from fastapi import Form, Request, Response

from bicmine_api import problems
from bicmine_api.libraries.schemas import LibraryForm
from bicmine_api.pages.forms import REFUSALS, controls, given
from bicmine_api.pages.rendering import render
from bicmine_api.pages.routing import ROWS, Cursor, Posted, go, pages
from bicmine_api.routing import Caller, Session
from bicmine_store import libraries
from bicmine_store.models import Library
from bicmine_store.queries import page

router = pages()


@router.get("/libraries")
def libraries_page(
    request: Request, caller: Caller, session: Session, cursor: Cursor = None
) -> Response:
    return _show(request, caller, session, cursor, {})


@router.post("/libraries")
def upload_library_page(
    request: Request, form: Posted, caller: Caller, session: Session
) -> Response:
    fields = given(form, *LibraryForm.model_fields)
    try:
        LibraryForm(**fields).create(session, caller.project_id)
    except REFUSALS as error:
        session.rollback()
        return _show(request, caller, session, None, fields, problems.describe(error))
    return go("/libraries")


@router.post("/libraries/{library_id}/default")
def default_library_page(
    library_id: str, caller: Caller, session: Session, default: Annotated[bool, Form()] = False
) -> Response:
    libraries.changeable(session, caller.project_id, library_id).default = default
    return go("/libraries")


@router.post("/libraries/{library_id}/delete")
def delete_library_page(library_id: str, caller: Caller, session: Session) -> Response:
    libraries.delete(session, libraries.changeable(session, caller.project_id, library_id))
    return go("/libraries")


def _show(
    request: Request,
    caller: Caller,
    session: Session,
    cursor: str | None,
    typed: dict[str, object],
    problem: problems.Problem | None = None,
) -> Response:
    return render(
        request,
        "libraries",
        problem=problem,
        page=page(session, Library, libraries.visible(caller.project_id), ROWS, cursor),
        controls={control.field: control for control in controls(LibraryForm, typed, problem)},
    )
