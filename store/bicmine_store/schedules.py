"""Schedules: at each firing, one batch of the tagged datasets that the schedule has not run yet.

A firing holds the schedule's row, and moves its time on in the transaction that queues its jobs.
So it happens once, however many schedulers there are and wherever one of them stops.
"""

from collections.abc import Sequence
from datetime import datetime, timedelta

from pydantic import TypeAdapter
from sqlalchemy import delete, exists, select

from bicmine.errors import InputError, LimitError
from bicmine_store import batches, jobs, libraries, quotas
from bicmine_store.cron import next_time
from bicmine_store.errors import NotFoundError
from bicmine_store.models import Dataset, Job, Schedule, ScheduledDataset, ScheduleRun, now
from bicmine_store.queries import labelled, lock
from bicmine_store.requests import MAX_BATCH_JOBS, JobTemplate, ScheduleRequest
from bicmine_store.store import Session

_IDLE_RUNS_KEPT = timedelta(days=30)
_MOST_REASONS = 100
_TEMPLATE: TypeAdapter[JobTemplate] = TypeAdapter(JobTemplate)


def create(session: Session, project_id: str, request: ScheduleRequest) -> Schedule:
    schedule = Schedule(project_id=project_id)
    _fill(session, schedule, request)
    session.add(schedule)
    session.flush()
    return schedule


def replace(session: Session, schedule: Schedule, request: ScheduleRequest) -> None:
    """It keeps its history, stays paused if it was, and runs no dataset a second time."""
    lock(session, schedule)
    due = schedule.next_run_at
    _fill(session, schedule, request)
    if due is None or due <= now():  # a firing that is owed is not lost
        schedule.next_run_at = due


def _fill(session: Session, schedule: Schedule, request: ScheduleRequest) -> None:
    libraries.for_job(session, schedule.project_id, request.job.library_ids)
    schedule.next_run_at = next_time(request.cron, request.time_zone, now())
    for name, value in request.model_dump().items():
        setattr(schedule, name, value)


def pause(session: Session, schedule: Schedule) -> None:
    lock(session, schedule)
    schedule.next_run_at = None


def resume(session: Session, schedule: Schedule) -> None:
    """The times that passed during the pause are not made up for."""
    lock(session, schedule)
    if schedule.paused:
        schedule.next_run_at = next_time(schedule.cron, schedule.time_zone, now())


def run_now(session: Session, schedule: Schedule) -> ScheduleRun:
    """Fire by hand, paused or not. The next time stays as it is."""
    lock(session, schedule)
    return _run(session, schedule, None)


def due(session: Session, moment: datetime) -> Sequence[Schedule]:
    overdue = select(Schedule).where(Schedule.next_run_at <= moment)
    return session.scalars(overdue.order_by(Schedule.next_run_at)).all()


def fire(session: Session, schedule: Schedule, moment: datetime) -> ScheduleRun | None:
    """Fire, unless another scheduler just has. All times up to `moment` make this one run."""
    lock(session, schedule)
    due_at = schedule.next_run_at
    if due_at is None or due_at > moment:
        return None
    schedule.next_run_at = next_time(schedule.cron, schedule.time_zone, moment)
    return _run(session, schedule, due_at)


def _run(session: Session, schedule: Schedule, due_at: datetime | None) -> ScheduleRun:
    planned, skipped = _plan(session, schedule)
    run = ScheduleRun(
        schedule_id=schedule.id,
        due_at=due_at,
        n_jobs=len(planned),
        skipped=dict(list(skipped.items())[:_MOST_REASONS]),
    )
    if planned:
        run.batch_id = batches.enqueue(session, planned, tags=schedule.job["tags"]).id
        session.add_all(
            ScheduledDataset(schedule_id=schedule.id, dataset_id=job.dataset_id) for job in planned
        )
    session.add(run)
    session.flush()
    return run


def _plan(session: Session, schedule: Schedule) -> tuple[list[Job], dict[str, str]]:
    """A dataset that cannot run now holds up no other, and is tried again at the next firing."""
    project_id, template = schedule.project_id, _TEMPLATE.validate_python(schedule.job)
    has_run = exists().where(
        ScheduledDataset.schedule_id == schedule.id, ScheduledDataset.dataset_id == Dataset.id
    )
    new = labelled(Dataset, project_id, [schedule.tag], None).where(~has_run).order_by(Dataset.id)
    datasets = session.scalars(new).all()
    try:
        quotas.check_jobs(session, project_id, 0)
    except LimitError as error:
        return [], {dataset.id: str(error) for dataset in datasets}

    room = min(quotas.queue_room(session, project_id), MAX_BATCH_JOBS)
    planned: list[Job] = []
    skipped = {}
    for dataset in datasets:
        if len(planned) == room:
            skipped[dataset.id] = "the project's queue has no room for it yet"
            continue
        try:
            job = jobs.plan(session, dataset, template)
        except (InputError, NotFoundError) as error:
            skipped[dataset.id] = str(error)
        else:
            job.external_reference = job.external_reference or dataset.external_reference
            planned.append(job)
    return planned, skipped


def forget_idle_runs(session: Session) -> None:
    old = ScheduleRun.created_at < now() - _IDLE_RUNS_KEPT
    session.execute(delete(ScheduleRun).where(old, ScheduleRun.n_jobs == 0))
