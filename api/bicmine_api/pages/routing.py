"""What every page has: the gate, one transaction, and errors shown as pages."""

from collections.abc import AsyncIterator, Awaitable, Callable, Coroutine
from typing import Annotated, Any

from fastapi import APIRouter, Depends, Query, Request, Response
from fastapi.responses import RedirectResponse
from starlette.datastructures import FormData
from starlette.requests import ClientDisconnect
from starlette.types import Receive

from bicmine_api import gate, problems
from bicmine_api.pages.rendering import render
from bicmine_api.routing import Transactional
from bicmine_store.models.base import ID_PATTERN

ROWS = 50
_MAX_OPEN_BYTES = 8192


class PageRoute(Transactional):
    async def admit(self, request: Request) -> Receive:
        return await gate.admit(request, request.app.state.store)

    def get_route_handler(self) -> Callable[[Request], Coroutine[Any, Any, Response]]:
        answer: Callable[[Request], Awaitable[Response]] = super().get_route_handler()

        async def guarded(request: Request) -> Response:
            try:
                return await answer(Request(request.scope, await self.admit(request)))
            except ClientDisconnect:  # an upload was stopped
                return Response(status_code=400)
            except Exception as error:
                return show_error(request, error)

        return guarded


class OpenRoute(PageRoute):
    """A page that needs no key."""

    async def admit(self, request: Request) -> Receive:
        gate.refuse_forgery(request)
        return gate.limit_size(request, _MAX_OPEN_BYTES)


def pages(route_class: type[PageRoute] = PageRoute) -> APIRouter:
    return APIRouter(route_class=route_class, include_in_schema=False)


def show_error(request: Request, error: Exception) -> Response:
    problem = problems.describe(error)
    if problem.status != 401:
        return render(request, "error", problem=problem)
    wanted = f"{request.url.path}?{request.url.query}".rstrip("?")
    page = render(request, "sign_in", 401, next=wanted if request.method == "GET" else "/")
    page.headers["WWW-Authenticate"] = "Bearer"
    return page


def go(path: str) -> Response:
    return RedirectResponse(path, 303)


async def _posted(request: Request) -> AsyncIterator[FormData]:
    async with request.form() as form:
        yield form


Posted = Annotated[FormData, Depends(_posted)]
Cursor = Annotated[str | None, Query(pattern=ID_PATTERN)]
