"""What every endpoint has: its caller, one transaction, and paging."""

from collections.abc import Callable
from functools import partial, wraps
from inspect import iscoroutinefunction
from typing import Annotated, Any, Generic, Self, TypeVar

from fastapi import APIRouter, Depends, Query, Request, UploadFile
from fastapi.routing import APIRoute
from fastapi.security import HTTPBearer
from pydantic import BaseModel, ConfigDict, Field

from bicmine_api.problems import declare
from bicmine_store import keys, queries, store
from bicmine_store.models import Key
from bicmine_store.models.base import ID_PATTERN
from bicmine_store.requests import Name
from bicmine_store.uploads import Upload

Item = TypeVar("Item")


class Transactional(APIRoute):
    """Commits an endpoint's `session` if it returns, and rolls it back if it raises.

    Both happen on the endpoint's own thread, before the answer is sent. So no answer precedes its
    commit, and no request holds a connection while it waits for a thread.
    """

    def __init__(self, path: str, endpoint: Callable[..., Any], **options: Any) -> None:
        @wraps(endpoint)
        def in_transaction(**arguments: Any) -> Any:
            if "session" not in arguments:
                return endpoint(**arguments)
            with arguments["session"] as session:
                work = partial(endpoint, **arguments)
                once = arguments.get("once")
                answer = once.answer(session, work, arguments) if once else work()
                session.commit()
            return answer

        chosen = endpoint if iscoroutinefunction(endpoint) else in_transaction
        super().__init__(path, chosen, **options)


def resource(name: str, prefix: str | None = None, *, admin: bool = False) -> APIRouter:
    """A router under /v1. The gate checks the key; the dependency only documents it."""
    bearer = Depends(HTTPBearer(scheme_name="key", auto_error=False))
    return APIRouter(
        prefix=f"/v1/{name}" if prefix is None else f"/v1{prefix}",
        tags=[name],
        route_class=Transactional,
        dependencies=[bearer, Depends(_require_admin)] if admin else [bearer],
        responses=declare(401, 422, 500, 503) | (declare(403) if admin else {}),
    )


async def _require_admin(request: Request) -> None:
    keys.require_admin(request.state.key)


async def _session(request: Request) -> store.Session:
    return store.Session(request.app.state.store, only_reads=request.method == "GET")


async def _key(request: Request) -> Key:
    key: Key = request.state.key
    return key


Session = Annotated[store.Session, Depends(_session)]
Caller = Annotated[Key, Depends(_key)]

WRITING = (400, 403, 413)
"""The errors of any call that has a body."""

Limit = Annotated[int, Query(ge=1, le=1000, description="The most items on a page.")]


class Paging(BaseModel):
    model_config = ConfigDict(extra="forbid")

    limit: Limit = 100
    cursor: str | None = Field(None, pattern=ID_PATTERN, description="A page's `next_cursor`.")


class LabelFilter(Paging):
    tag: list[Name] = Field([], max_length=50, description="Only those with all of these tags.")
    external_reference: Name | None = None


class Shown(BaseModel):
    """An answer that is made from a row."""

    model_config = ConfigDict(from_attributes=True)


class Page(BaseModel, Generic[Item]):
    items: list[Item]
    next_cursor: str | None = Field(description="Pass it as `cursor`; null on the last page.")

    @classmethod
    def of(cls, page: queries.Page[Any], show: Callable[[Any], Item]) -> Self:
        return cls(items=[show(row) for row in page.items], next_cursor=page.next_cursor)


def as_upload(file: UploadFile) -> Upload:
    return Upload(file.filename, file.file)
