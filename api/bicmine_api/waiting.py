"""Long polls. Between two looks, one holds no thread and no database connection."""

import asyncio
import time
from collections.abc import Callable
from typing import Annotated, Any, TypeVar

from fastapi import Query, Request
from sqlalchemy import select
from starlette.concurrency import run_in_threadpool

from bicmine_store.models import Batch, Job
from bicmine_store.queries import owned
from bicmine_store.store import Session

Answer = TypeVar("Answer")

Wait = Annotated[
    float,
    Query(ge=0, le=60, description="Answer when it has ended, or after this many seconds."),
]

_SHORTEST_PAUSE, _LONGEST_PAUSE = 0.025, 0.5


async def when_ended(
    request: Request,
    table: type[Job] | type[Batch],
    row_id: str,
    seconds: float,
    show: Callable[[Session, Any], Answer],
) -> Answer:
    """Show the caller's job or batch once it has ended, or as it is when the time is up."""
    store, project_id = request.app.state.store, request.state.key.project_id

    def look() -> tuple[bool, Answer]:
        with store.session(only_reads=True) as session:
            row: Any = owned(session, table, project_id, row_id, lists=True)
            return row.finished_at is not None, show(session, row)

    def is_unfinished() -> bool:
        with store.session(only_reads=True) as session:
            return bool(session.scalar(select(table.finished_at.is_(None)).filter_by(id=row_id)))

    start = time.monotonic()
    ended, answer = await run_in_threadpool(look)
    if ended or not seconds:
        return answer
    while (waited := time.monotonic() - start) < seconds and not await request.is_disconnected():
        # The pause adds at most a tenth to the wait.
        pause = min(max(waited / 10, _SHORTEST_PAUSE), _LONGEST_PAUSE)
        await asyncio.sleep(min(pause, seconds - waited))
        if not await run_in_threadpool(is_unfinished):
            break
    return (await run_in_threadpool(look))[1]
