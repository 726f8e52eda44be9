"""The gate before /v1: the key, its rights and the request's size.

FastAPI reads a whole body before it runs any dependency. This runs before both, so a stranger's
upload never reaches the disk.
"""

from fastapi import HTTPException
from fastapi.security.utils import get_authorization_scheme_param
from starlette.concurrency import run_in_threadpool
from starlette.datastructures import Headers
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bicmine_api import problems
from bicmine_store import keys
from bicmine_store.errors import ForbiddenError
from bicmine_store.models import Key
from bicmine_store.store import Store

_MAX_JSON_BYTES = 16 * 2**20


class Gate:
    def __init__(self, app: ASGIApp, store: Store) -> None:
        self.app, self.store = app, store

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and scope["path"].startswith("/v1/"):
            headers = Headers(scope=scope)
            try:
                key = await run_in_threadpool(self._authenticate, headers)
                admit(scope, key)
                receive = limit_size(receive, headers, self.store)
            except Exception as error:
                await problems.respond(error)(scope, receive, send)
                return
        await self.app(scope, receive, send)

    def _authenticate(self, headers: Headers) -> Key:
        scheme, secret = get_authorization_scheme_param(headers.get("authorization"))
        detail = "send your key in the header `Authorization: Bearer KEY`"
        if scheme.lower() == "bearer":
            with self.store.session(only_reads=True) as session:
                if key := keys.key_for(session, secret):
                    return key
            detail = "the key is unknown, expired or revoked"
        raise HTTPException(401, detail, {"WWW-Authenticate": "Bearer"})


def admit(scope: Scope, key: Key) -> None:
    """Make `key` the request's caller, if it may use the request's method."""
    if key.rights == "read" and scope["method"] not in ("GET", "HEAD"):
        raise ForbiddenError("this key may only read")
    scope.setdefault("state", {})["key"] = key


def limit_size(receive: Receive, headers: Headers, store: Store) -> Receive:
    """Refuse a body that declares, or turns out to have, too many bytes."""
    has_files = headers.get("content-type", "").startswith("multipart/form-data")
    limit = store.settings.max_upload_bytes if has_files else _MAX_JSON_BYTES
    too_large = HTTPException(413, f"the request is larger than the limit of {limit:,} bytes")
    if int(headers.get("content-length", 0)) > limit:
        raise too_large
    received = 0

    async def counted() -> Message:
        nonlocal received
        message = await receive()
        received += len(message.get("body", b""))
        if received > limit:
            raise too_large
        return message

    return counted
