"""Add the pages to the application."""

from pathlib import Path

from fastapi import FastAPI, HTTPException, Request
from fastapi.staticfiles import StaticFiles
from starlette.types import Receive, Scope, Send

from bicmine_api.pages import (
    batches,
    biclusters,
    datasets,
    job_form,
    jobs,
    keys,
    libraries,
    schedules,
    sign_in,
    uploads,
)
from bicmine_api.pages.policies import Policies
from bicmine_api.pages.routing import show_error

GUARDED = [
    part.router
    for part in (uploads, datasets, job_form, jobs, biclusters, batches, schedules, libraries, keys)
]
"""The routers of every page that needs a key."""


def install(app: FastAPI) -> None:
    """Call this after adding the gate, so that its refusals get the policies too."""
    app.add_middleware(Policies)
    app.mount("/static", StaticFiles(directory=Path(__file__).with_name("static")))
    for router in (sign_in.router, *GUARDED):
        app.include_router(router)

    async def not_found(scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"].startswith("/v1/"):
            return await app.router.not_found(scope, receive, send)
        missing = HTTPException(404, "there is no page at this address")
        return await show_error(Request(scope), missing)(scope, receive, send)

    app.router.default = not_found
