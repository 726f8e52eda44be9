from typing import Annotated

from fastapi import Form, Query, Response

from bicmine_api.libraries.schemas import LibraryChange, LibraryForm, LibraryOut
from bicmine_api.once import Once
from bicmine_api.problems import declare
from bicmine_api.routing import WRITING, Caller, Page, Paging, Session, resource
from bicmine_store import libraries
from bicmine_store.models import Library
from bicmine_store.queries import one, page

router = resource("libraries")


@router.post("", status_code=201, responses=declare(*WRITING, 409, 507))
def upload_library(
    form: Annotated[LibraryForm, Form(media_type="multipart/form-data")],
    caller: Caller,
    session: Session,
    response: Response,
    once: Once,
) -> LibraryOut:
    """Keep a library of gene sets for this project."""
    library = form.create(session, caller.project_id)
    response.headers["Location"] = f"/v1/libraries/{library.id}"
    return LibraryOut.model_validate(library)


@router.get("")
def list_libraries(
    query: Annotated[Paging, Query()], caller: Caller, session: Session
) -> Page[LibraryOut]:
    """The project's libraries and the site's, newest first."""
    found = page(session, Library, libraries.visible(caller.project_id), query.limit, query.cursor)
    return Page[LibraryOut].of(found, LibraryOut.model_validate)


@router.get("/{library_id}", responses=declare(404))
def get_library(library_id: str, caller: Caller, session: Session) -> LibraryOut:
    library = one(session, Library, libraries.visible(caller.project_id), library_id)
    return LibraryOut.model_validate(library)


@router.patch("/{library_id}", responses=declare(*WRITING, 404))
def change_library(
    library_id: str, change: LibraryChange, caller: Caller, session: Session
) -> LibraryOut:
    library = libraries.changeable(session, caller.project_id, library_id)
    library.default = change.default
    return LibraryOut.model_validate(library)


@router.delete("/{library_id}", status_code=204, responses=declare(403, 404, 409))
def delete_library(library_id: str, caller: Caller, session: Session) -> None:
    """Finished jobs keep their enrichment."""
    libraries.delete(session, libraries.changeable(session, caller.project_id, library_id))
