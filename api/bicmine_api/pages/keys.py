"""A project's keys: list, make and revoke them."""

from datetime import timedelta
from typing import Annotated

from fastapi import Form, Request, Response

from bicmine_api.pages.rendering import render
from bicmine_api.pages.routing import ROWS, Cursor, go, pages
from bicmine_api.routing import Caller, Session
from bicmine_store import keys
from bicmine_store.models import Key, Rights, now
from bicmine_store.queries import of_project, owned, page
from bicmine_store.requests import Name

router = pages()


@router.get("/keys")
def keys_page(
    request: Request, caller: Caller, session: Session, cursor: Cursor = None
) -> Response:
    keys.require_admin(caller)
    return _show(request, caller, session, cursor, None)


@router.post("/keys")
def create_key_page(
    request: Request,
    caller: Caller,
    session: Session,
    name: Annotated[Name, Form()],
    rights: Annotated[Rights, Form()] = "write",
    days: Annotated[int | None, Form(ge=1, le=3660)] = None,
) -> Response:
    """The answer is the only place where the key is ever shown."""
    keys.require_admin(caller)
    end = now() + timedelta(days=days) if days else None
    _, secret = keys.create_key(
        session, caller.project_id, name=name, rights=rights, expires_at=end
    )
    return _show(request, caller, session, None, secret)


@router.post("/keys/{key_id}/revoke")
def revoke_key_page(key_id: str, caller: Caller, session: Session) -> Response:
    keys.require_admin(caller)
    keys.revoke(session, owned(session, Key, caller.project_id, key_id))
    return go("/keys")


def _show(
    request: Request, caller: Caller, session: Session, cursor: str | None, secret: str | None
) -> Response:
    found = page(session, Key, of_project(Key, caller.project_id), ROWS, cursor)
    return render(request, "keys", page=found, secret=secret)
