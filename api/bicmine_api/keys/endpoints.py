from typing import Annotated

from fastapi import Query, Response

from bicmine_api.keys.schemas import KeyOut, KeyRequest, NewKey, ProjectOut
from bicmine_api.once import OnceWithSecret
from bicmine_api.problems import declare
from bicmine_api.routing import WRITING, Caller, Page, Paging, Session, resource
from bicmine_store import keys, quotas
from bicmine_store.models import Key
from bicmine_store.queries import of_project, owned, page

router = resource("keys", admin=True)
project = resource("project")


@project.get("")
def get_project(caller: Caller, session: Session) -> ProjectOut:
    """The caller's project and key, and how much of its quotas is used."""
    settings = session.store.settings
    return ProjectOut(
        name=caller.project.name,
        key=KeyOut.model_validate(caller),
        queued_jobs=quotas.queued_jobs(session, caller.project_id),
        max_queued_jobs=settings.max_queued_jobs,
        stored_bytes=quotas.stored_bytes(session, caller.project_id),
        max_stored_bytes=settings.max_stored_bytes,
    )


@router.post("", status_code=201, responses=declare(*WRITING, 409))
def create_key(
    key: KeyRequest, caller: Caller, session: Session, response: Response, once: OnceWithSecret
) -> NewKey:
    """Make another key for this project."""
    row, secret = keys.create_key(session, caller.project_id, **key.model_dump())
    response.headers["Location"] = f"/v1/keys/{row.id}"
    return NewKey(**dict(KeyOut.model_validate(row)), secret=secret)


@router.get("")
def list_keys(query: Annotated[Paging, Query()], caller: Caller, session: Session) -> Page[KeyOut]:
    """Newest first, with the expired and the revoked."""
    found = page(session, Key, of_project(Key, caller.project_id), query.limit, query.cursor)
    return Page[KeyOut].of(found, KeyOut.model_validate)


@router.get("/{key_id}", responses=declare(404))
def get_key(key_id: str, caller: Caller, session: Session) -> KeyOut:
    return KeyOut.model_validate(owned(session, Key, caller.project_id, key_id))


@router.delete("/{key_id}", status_code=204, responses=declare(404))
def revoke_key(key_id: str, caller: Caller, session: Session) -> None:
    """The key stops working at once, and stays in the list."""
    keys.revoke(session, owned(session, Key, caller.project_id, key_id))
