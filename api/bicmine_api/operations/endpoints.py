"""What operators and their monitors ask."""

from datetime import datetime
from typing import Annotated

from fastapi import APIRouter, HTTPException, Query, Request, Response
from prometheus_client import CONTENT_TYPE_LATEST, generate_latest
from pydantic import BeforeValidator, Field

from bicmine_api.routing import Page, Paging, Session, Shown, resource
from bicmine_store.database import is_current
from bicmine_store.errors import SetupError
from bicmine_store.models import Worker
from bicmine_store.queries import page
from bicmine_store.workers import alive

probes = APIRouter(include_in_schema=False)
router = resource("workers")


@probes.get("/healthz")
async def healthz() -> dict[str, str]:
    """The process answers."""
    return {"status": "alive"}


@probes.get("/readyz")
def readyz(request: Request) -> dict[str, str]:
    """Requests can be served. The broker is not asked: jobs are accepted while it is down."""
    store = request.app.state.store
    try:
        if not is_current(store.engine):
            raise SetupError("the database is not up to date: run `bicmine migrate`")
        with store.files.scratch() as folder:
            (folder / "probe").write_bytes(b"?")
    except SetupError as error:
        raise HTTPException(503, str(error)) from error
    except OSError as error:
        raise HTTPException(503, f"cannot write to the data folder: {error.strerror}") from None
    return {"status": "ready"}


@probes.get("/metrics")
def metrics(request: Request) -> Response:
    text = generate_latest(request.app.state.metrics.registry)
    return Response(text, media_type=CONTENT_TYPE_LATEST)


class WorkerOut(Shown):
    id: str
    host: str
    queues: list[str]
    threads: int
    device: str | None = Field(description="The GPU that it runs CCS on.")
    busy: Annotated[bool, BeforeValidator(bool)] = Field(validation_alias="job_id")
    created_at: datetime = Field(description="When it started.")


@router.get("")
def list_workers(query: Annotated[Paging, Query()], session: Session) -> Page[WorkerOut]:
    """The live workers and their queues."""
    found = page(session, Worker, alive(), query.limit, query.cursor)
    return Page[WorkerOut].of(found, WorkerOut.model_validate)
