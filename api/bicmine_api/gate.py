"""The gate before /v1 and the pages: the key, its rights, the request's origin and its size.

FastAPI reads a whole body before it runs any dependency. This runs before both, so a stranger's
upload never reaches the disk.
"""

from fastapi import HTTPException, Request
from fastapi.security.utils import get_authorization_scheme_param
from starlette.concurrency import run_in_threadpool
from starlette.types import ASGIApp, Message, Receive, Scope, Send

from bicmine_api import passes, problems
from bicmine_store import keys
from bicmine_store.errors import ForbiddenError
from bicmine_store.models import Key
from bicmine_store.store import Store

_MAX_JSON_BYTES = 16 * 2**20
_READING = ("GET", "HEAD")


class Gate:
    def __init__(self, app: ASGIApp, store: Store) -> None:
        self.app, self.store = app, store

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] == "http" and scope["path"].startswith("/v1/"):
            try:
                receive = await admit(Request(scope, receive), self.store)
            except Exception as error:
                await problems.respond(error)(scope, receive, send)
                return
        await self.app(scope, receive, send)


async def admit(request: Request, store: Store) -> Receive:
    """Make the request's key its caller, if it may use the method. Returns the body's source."""
    request.state.key = key = await run_in_threadpool(_authenticate, request, store)
    if key.rights == "read" and request.method not in _READING:
        raise ForbiddenError("this key may only read")
    has_files = request.headers.get("content-type", "").startswith("multipart/form-data")
    return limit_size(request, store.settings.max_upload_bytes if has_files else _MAX_JSON_BYTES)


def _authenticate(request: Request, store: Store) -> Key:
    scheme, secret = get_authorization_scheme_param(request.headers.get("authorization"))
    detail = "send your key in the header `Authorization: Bearer KEY`"
    if scheme.lower() == "bearer":
        with store.session(only_reads=True) as session:
            if key := keys.key_for(session, secret):
                return key
        detail = "the key is unknown, expired or revoked"
    elif _takes_cookie(request) and (key := signed_in(request, store)):
        refuse_forgery(request)
        return key
    raise HTTPException(401, detail, {"WWW-Authenticate": "Bearer"})


def _takes_cookie(request: Request) -> bool:
    """Pages link to REST's figures and downloads, and change things through their own routes."""
    return request.method in _READING or not request.scope["path"].startswith("/v1/")


def signed_in(request: Request, store: Store) -> Key | None:
    """The key that the browser's cookie stands for."""
    token = request.cookies and request.cookies.get(passes.cookie_name(store))
    return passes.COOKIE.redeem(store, token) if token else None


def refuse_forgery(request: Request) -> None:
    """Against CSRF: the browser must vouch that a change comes from one of this site's pages.

    No page can set these two headers. Browsers send the first only to https and to loopback.
    Unlike a token in a form, they can be checked before the body is read.
    """
    if request.method in _READING:
        return
    headers = request.headers
    if "sec-fetch-site" in headers:
        is_own = headers["sec-fetch-site"] == "same-origin"
    else:
        is_own = headers.get("origin") == f"{request.url.scheme}://{headers.get('host')}"
    if not is_own:
        raise ForbiddenError("the request did not come from one of this site's own pages")


def limit_size(request: Request, limit: int) -> Receive:
    """Refuse a body that declares, or turns out to have, too many bytes."""
    too_large = HTTPException(413, f"the request is larger than the limit of {limit:,} bytes")
    if int(request.headers.get("content-length", 0)) > limit:
        raise too_large
    received = 0

    async def counted() -> Message:
        nonlocal received
        message = await request.receive()
        received += len(message.get("body", b""))
        if received > limit:
            raise too_large
        return message

    return counted
