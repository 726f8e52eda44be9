"""Sign in with a key or with the link that `bicmine serve` prints, and sign out."""

import re
from typing import Annotated

from fastapi import Form, Query, Request, Response

from bicmine_api import gate, passes
from bicmine_api.pages.rendering import render
from bicmine_api.pages.routing import OpenRoute, go, pages
from bicmine_api.problems import problem
from bicmine_api.routing import Session
from bicmine_store import keys
from bicmine_store.models import Key

router = pages(OpenRoute)

# Browsers take "//host" and "/\host" for other sites, and drop tabs and line ends first.
_OWN_PATH = re.compile(r"/(?![/\\])[!-~]*")


@router.get("/sign-in")
def sign_in_page(request: Request, token: Annotated[str, Query(alias="pass")] = "") -> Response:
    store = request.app.state.store
    if key := passes.LINK.redeem(store, token):
        return _enter(request, key, "/")
    if gate.signed_in(request, store):
        return go("/")
    stale = problem(401, "this link has expired: start `bicmine serve` again, or use a key")
    return render(request, "sign_in", problem=stale if token else None, next="/")


@router.post("/sign-in")
def sign_in(
    request: Request,
    session: Session,
    key: Annotated[str, Form()] = "",
    next: Annotated[str, Form()] = "/",
) -> Response:
    if found := keys.key_for(session, key.strip()):
        return _enter(request, found, next if _OWN_PATH.fullmatch(next) else "/")
    refusal = problem(401, "that key is unknown, expired or revoked")
    return render(request, "sign_in", problem=refusal, next=next)


@router.post("/sign-out")
def sign_out(request: Request) -> Response:
    response = go("/sign-in")
    response.delete_cookie(passes.cookie_name(request.app.state.store))
    return response


def _enter(request: Request, key: Key, path: str) -> Response:
    store, response = request.app.state.store, go(path)
    # Behind a proxy that the server does not trust, only the browser's own word shows https.
    addresses = (str(request.url), request.headers.get("origin", ""))
    response.set_cookie(
        passes.cookie_name(store),
        passes.COOKIE.issue(store, key),
        max_age=int(passes.COOKIE.lifetime.total_seconds()),
        secure=any(address.startswith("https:") for address in addresses),
        httponly=True,
        samesite="lax",
    )
    return response
