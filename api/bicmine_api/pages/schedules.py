"""Schedules: list them, make or change one, and see what each has run."""

from typing import Any

from fastapi import Request, Response
from sqlalchemy import select
from starlette.datastructures import FormData

from bicmine_api import problems
from bicmine_api.pages import suggestions
from bicmine_api.pages.forms import REFUSALS, controls, filled_in
from bicmine_api.pages.job_settings import JobSettings
from bicmine_api.pages.rendering import render
from bicmine_api.pages.routing import ROWS, Cursor, Posted, go, pages
from bicmine_api.routing import Caller, Session
from bicmine_store import schedules
from bicmine_store.models import Schedule, ScheduleRun
from bicmine_store.queries import of_project, owned, page
from bicmine_store.requests import ScheduleRequest

router = pages()


@router.get("/schedules")
def schedules_page(
    request: Request, caller: Caller, session: Session, cursor: Cursor = None
) -> Response:
    found = page(session, Schedule, of_project(Schedule, caller.project_id), ROWS, cursor)
    return render(request, "schedules", page=found)


@router.get("/schedules/new")
def new_schedule_page(request: Request, caller: Caller, session: Session) -> Response:
    nightly = {"name": "Every night", "cron": "0 2 * * *", "tag": "nightly"}
    return _show_form(request, caller, session, None, nightly, JobSettings())


@router.post("/schedules")
def create_schedule_page(
    request: Request, form: Posted, caller: Caller, session: Session
) -> Response:
    return _save(request, form, caller, session, None)


@router.get("/schedules/{schedule_id}")
def schedule_page(
    schedule_id: str, request: Request, caller: Caller, session: Session, cursor: Cursor = None
) -> Response:
    schedule = owned(session, Schedule, caller.project_id, schedule_id)
    runs = select(ScheduleRun).filter_by(schedule_id=schedule.id)
    found = page(session, ScheduleRun, runs, ROWS, cursor)
    return render(request, "schedule", schedule=schedule, page=found)


@router.get("/schedules/{schedule_id}/edit")
def edit_schedule_page(
    schedule_id: str, request: Request, caller: Caller, session: Session
) -> Response:
    schedule = owned(session, Schedule, caller.project_id, schedule_id)
    values = {name: getattr(schedule, name) for name in ScheduleRequest.model_fields}
    job = values.pop("job")
    parameters = {job["algorithm"]: job["parameters"]}
    settings = JobSettings(job["algorithm"], parameters, job["library_ids"])
    return _show_form(request, caller, session, schedule, values, settings)


@router.post("/schedules/{schedule_id}")
def replace_schedule_page(
    schedule_id: str, request: Request, form: Posted, caller: Caller, session: Session
) -> Response:
    schedule = owned(session, Schedule, caller.project_id, schedule_id)
    return _save(request, form, caller, session, schedule)


@router.post("/schedules/{schedule_id}/pause")
def pause_schedule_page(schedule_id: str, caller: Caller, session: Session) -> Response:
    schedules.pause(session, owned(session, Schedule, caller.project_id, schedule_id))
    return go(f"/schedules/{schedule_id}")


@router.post("/schedules/{schedule_id}/resume")
def resume_schedule_page(schedule_id: str, caller: Caller, session: Session) -> Response:
    schedules.resume(session, owned(session, Schedule, caller.project_id, schedule_id))
    return go(f"/schedules/{schedule_id}")


@router.post("/schedules/{schedule_id}/run")
def run_schedule_page(schedule_id: str, caller: Caller, session: Session) -> Response:
    schedules.run_now(session, owned(session, Schedule, caller.project_id, schedule_id))
    return go(f"/schedules/{schedule_id}")


@router.post("/schedules/{schedule_id}/delete")
def delete_schedule_page(schedule_id: str, caller: Caller, session: Session) -> Response:
    session.delete(owned(session, Schedule, caller.project_id, schedule_id))
    return go("/schedules")


def _save(
    request: Request, form: FormData, caller: Caller, session: Session, schedule: Schedule | None
) -> Response:
    values, settings = filled_in(ScheduleRequest, form), JobSettings.posted(form)
    # The form does not show a job's labels, which must outlast a change.
    job = (schedule.job if schedule else {}) | settings.template()
    try:
        wanted = ScheduleRequest.model_validate(values | {"job": job})
        if schedule:
            schedules.replace(session, schedule, wanted)
        else:
            schedule = schedules.create(session, caller.project_id, wanted)
    except REFUSALS as error:
        session.rollback()
        problem = problems.describe(error)
        return _show_form(request, caller, session, schedule, values, settings, problem)
    return go(f"/schedules/{schedule.id}")


def _show_form(
    request: Request,
    caller: Caller,
    session: Session,
    schedule: Schedule | None,
    values: dict[str, Any],
    settings: JobSettings,
    problem: problems.Problem | None = None,
) -> Response:
    return render(
        request,
        "schedule_form",
        problem=problem,
        schedule=schedule,
        controls=[c for c in controls(ScheduleRequest, values, problem) if c.field != "job"],
        settings=settings,
        offers=suggestions.offers(session, caller.project_id),
    )
