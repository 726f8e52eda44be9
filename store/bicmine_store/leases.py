"""A job's changes of state while workers have it: claim, renew, end, give back and sweep.

Each is one conditional UPDATE, so that of two racing processes exactly one wins.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from datetime import datetime, timedelta
from typing import Any

from sqlalchemy import ColumnElement, and_, func, select, tuple_, update
from sqlalchemy.orm import aliased

from bicmine_store import endings
from bicmine_store.database import let_writers_through
from bicmine_store.models import Job, JobState, Project, now
from bicmine_store.store import Session
from bicmine_store.workers import live_workers


@dataclass(frozen=True)
class Lease:
    job_id: str
    attempt: int

    @property
    def held(self) -> ColumnElement[bool]:
        return and_(Job.id == self.job_id, Job.attempt == self.attempt, Job.state == "running")


def claim(session: Session, queues: Sequence[str]) -> Lease | None:
    """Take the next job of these queues, if there is one."""
    while (job_id := _next_in_line(session, queues)) is not None:
        taken = update(Job).where(Job.id == job_id, Job.state == "queued")
        attempt = session.scalar(
            taken.values(
                state="running",
                attempt=Job.attempt + 1,
                lease_expires_at=_lease_end(session),
                started_at=now(),
                stage="starting",
                fraction=0,
            ).returning(Job.attempt)
        )
        if attempt is not None:
            # Pass the call on, so that one message starts a whole batch on all idle workers.
            for queue in _waiting_queues(session).intersection(queues):
                session.wake_later(queue)
            return Lease(job_id, attempt)
    return None


def _next_in_line(session: Session, queues: Sequence[str]) -> str | None:
    """Projects take turns, and within a project single jobs go before those of batches."""
    waiting = and_(Job.state == "queued", Job.queue.in_(queues))
    earlier = aliased(Job)
    last_turn = select(func.max(earlier.started_at)).where(earlier.project_id == Project.id)
    project = (
        select(Project.id)
        .where(Project.id.in_(select(Job.project_id).where(waiting)))
        .order_by(last_turn.scalar_subquery().nulls_first())
        .limit(1)
    )
    jobs = select(Job.id).where(waiting, Job.project_id == project.scalar_subquery())
    return session.scalar(jobs.order_by(Job.batch_id.is_not(None), Job.id).limit(1))


def renew(session: Session, lease: Lease, stage: str, fraction: float) -> bool:
    """Record progress. False means stop: the job was cancelled, or is no longer this attempt's."""
    renewal = update(Job).where(lease.held)
    renewal = renewal.values(lease_expires_at=_lease_end(session), stage=stage, fraction=fraction)
    return session.scalar(renewal.returning(Job.cancel_requested)) is False


def end(session: Session, which: ColumnElement[bool], state: JobState, **values: Any) -> list[Job]:
    """Give the matching jobs their last state. Every job that ends, ends here."""
    values |= {"state": state, "finished_at": now(), "lease_expires_at": None}
    ending = update(Job).where(which).values(values).returning(Job)
    ended = list(session.scalars(ending, execution_options={"populate_existing": True}))
    endings.record(session, ended)
    return ended


def give_back(session: Session, which: ColumnElement[bool], *, lost: str | None = None) -> None:
    """Queue running jobs again. `lost` is why their attempts died, which counts against them."""
    end(session, and_(which, Job.cancel_requested), "cancelled")
    if lost:
        limit = session.store.settings.max_attempts
        error = f"gave up after {limit} attempts. In the last one, {lost}"
        end(session, and_(which, Job.lost_attempts + 1 >= limit), "failed", error=error)
    requeue = (
        update(Job)
        .where(which, ~Job.cancel_requested)
        .values(
            state="queued",
            lost_attempts=Job.lost_attempts + (1 if lost else 0),
            lease_expires_at=None,
            stage=None,
            fraction=0,
        )
    )
    for queue in session.scalars(requeue.returning(Job.queue)).all():
        session.wake_later(queue)


def sweep(session: Session) -> None:
    """Recover jobs whose worker died, and wake idle workers whose message was lost."""
    expired = and_(Job.state == "running", Job.lease_expires_at < now())
    leases = select(Job.id, Job.lease_expires_at).where(expired)
    unlocked = leases.with_for_update(skip_locked=True, key_share=True)
    if silent := session.execute(unlocked).all():
        # A live worker may only be waiting behind a long write. Its renewal is then as old as its
        # wait, so it may have run out too: any change at all shows that the worker lives.
        let_writers_through(session.store.engine)
        unchanged = tuple_(Job.id, Job.lease_expires_at).in_([tuple(row) for row in silent])
        give_back(session, and_(expired, unchanged), lost="its worker stopped answering")

    workers = live_workers(session)
    waiting = _waiting_queues(session)
    if "gpu" in waiting and not any("gpu" in worker.queues for worker in workers):
        stranded = update(Job).where(Job.state == "queued", Job.queue == "gpu")
        either = stranded.where(Job.parameters["backend"].as_string() == "auto")
        session.execute(either.values(queue="cpu"))
        waiting.add("cpu")
    for worker in workers:
        if worker.job_id is None:
            for queue in waiting.intersection(worker.queues):
                session.wake_later(queue)


def _waiting_queues(session: Session) -> set[str]:
    return set(session.scalars(select(Job.queue).where(Job.state == "queued").distinct()))


def _lease_end(session: Session) -> datetime:
    return now() + timedelta(seconds=session.store.settings.lease_seconds)
