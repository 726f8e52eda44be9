from typing import Annotated

from fastapi import Query, Response
from sqlalchemy import select

from bicmine_api.once import Once
from bicmine_api.problems import declare
from bicmine_api.routing import WRITING, Caller, Page, Paging, Session, resource
from bicmine_api.schedules.schemas import RunOut, ScheduleOut
from bicmine_store import schedules
from bicmine_store.models import Schedule, ScheduleRun
from bicmine_store.queries import of_project, owned, page
from bicmine_store.requests import ScheduleRequest

router = resource("schedules")


@router.post("", status_code=201, responses=declare(*WRITING, 404, 409))
def create_schedule(
    schedule: ScheduleRequest, caller: Caller, session: Session, response: Response, once: Once
) -> ScheduleOut:
    """At each time of `cron`, run `job` on the datasets with `tag` that it has not run yet."""
    row = schedules.create(session, caller.project_id, schedule)
    response.headers["Location"] = f"/v1/schedules/{row.id}"
    return ScheduleOut.model_validate(row)


@router.get("")
def list_schedules(
    query: Annotated[Paging, Query()], caller: Caller, session: Session
) -> Page[ScheduleOut]:
    """Newest first."""
    rows = of_project(Schedule, caller.project_id)
    found = page(session, Schedule, rows, query.limit, query.cursor)
    return Page[ScheduleOut].of(found, ScheduleOut.model_validate)


@router.get("/{schedule_id}", responses=declare(404))
def get_schedule(schedule_id: str, caller: Caller, session: Session) -> ScheduleOut:
    return ScheduleOut.model_validate(owned(session, Schedule, caller.project_id, schedule_id))


@router.put("/{schedule_id}", responses=declare(*WRITING, 404))
def replace_schedule(
    schedule_id: str, schedule: ScheduleRequest, caller: Caller, session: Session
) -> ScheduleOut:
    """It keeps its history, stays paused if it was, and runs no dataset a second time."""
    row = owned(session, Schedule, caller.project_id, schedule_id)
    schedules.replace(session, row, schedule)
    return ScheduleOut.model_validate(row)


@router.post("/{schedule_id}/pause", responses=declare(403, 404))
def pause_schedule(schedule_id: str, caller: Caller, session: Session) -> ScheduleOut:
    schedule = owned(session, Schedule, caller.project_id, schedule_id)
    schedules.pause(session, schedule)
    return ScheduleOut.model_validate(schedule)


@router.post("/{schedule_id}/resume", responses=declare(403, 404))
def resume_schedule(schedule_id: str, caller: Caller, session: Session) -> ScheduleOut:
    """The times that passed during the pause are not made up for."""
    schedule = owned(session, Schedule, caller.project_id, schedule_id)
    schedules.resume(session, schedule)
    return ScheduleOut.model_validate(schedule)


@router.post("/{schedule_id}/runs", status_code=201, responses=declare(403, 404, 409))
def run_schedule(schedule_id: str, caller: Caller, session: Session, once: Once) -> RunOut:
    """Fire now, paused or not. The next time stays as it is."""
    schedule = owned(session, Schedule, caller.project_id, schedule_id)
    return RunOut.model_validate(schedules.run_now(session, schedule))


@router.get("/{schedule_id}/runs", responses=declare(404))
def list_runs(
    schedule_id: str, query: Annotated[Paging, Query()], caller: Caller, session: Session
) -> Page[RunOut]:
    """Newest first. Firings that queued nothing are kept for 30 days."""
    schedule = owned(session, Schedule, caller.project_id, schedule_id)
    rows = select(ScheduleRun).filter_by(schedule_id=schedule.id)
    found = page(session, ScheduleRun, rows, query.limit, query.cursor)
    return Page[RunOut].of(found, RunOut.model_validate)


@router.delete("/{schedule_id}", status_code=204, responses=declare(403, 404))
def delete_schedule(schedule_id: str, caller: Caller, session: Session) -> None:
    """Its batches and jobs stay."""
    session.delete(owned(session, Schedule, caller.project_id, schedule_id))
