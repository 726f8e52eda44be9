"""Batches: jobs that are accepted together, and followed as one."""

from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from functools import cache
from typing import Any

from sqlalchemy import update

from bicmine.errors import InputError
from bicmine_store import jobs, quotas
from bicmine_store.endings import counts
from bicmine_store.errors import ConflictError, NotFoundError
from bicmine_store.models import Batch, Dataset, Job, JobState, new_id
from bicmine_store.queries import lock, owned
from bicmine_store.requests import BatchRequest
from bicmine_store.store import Session


@dataclass(frozen=True)
class Status:
    state: JobState
    counts: dict[JobState, int]


def submit(session: Session, project_id: str, request: BatchRequest) -> Batch:
    """Queue all of the jobs, or none."""
    return enqueue(session, plan(session, project_id, request), **request.labels())


def plan(session: Session, project_id: str, request: BatchRequest) -> list[Job]:
    """The jobs that `submit` would add. A refusal names the first that cannot succeed."""

    @cache
    def dataset(dataset_id: str) -> Dataset:
        return owned(session, Dataset, project_id, dataset_id)

    planned = []
    for place, dataset_id, template in request.members():
        with _naming(place):
            planned.append(jobs.plan(session, dataset(dataset_id), template))
    return planned


@contextmanager
def _naming(place: str) -> Iterator[None]:
    try:
        yield
    except (InputError, NotFoundError) as error:
        raise type(error)(f"{place}: {error}") from error


def enqueue(session: Session, planned: Sequence[Job], **labels: Any) -> Batch:
    """Make a batch of planned jobs, which also get its tags."""
    batch = Batch(project_id=planned[0].project_id, **labels)
    session.add(batch)
    session.flush()
    # Callers match ids to their jobs by position, so the order must not depend on the clock.
    for job, job_id in zip(planned, sorted(new_id() for _ in planned), strict=True):
        job.id, job.batch_id, job.tags = job_id, batch.id, job.tags + batch.tags
    jobs.enqueue(session, planned)
    return batch


def status(session: Session, batch: Batch) -> Status:
    counted = counts(session, batch)
    untouched = counted["queued"] == sum(counted.values())
    return Status(batch.outcome or ("queued" if untouched else "running"), counted)


def cancel(session: Session, batch: Batch) -> None:
    """Cancel the jobs that have not ended. Repeatable."""
    jobs.cancel_all(session, Job.batch_id == batch.id)


def retry(session: Session, batch: Batch) -> None:
    """Queue the failed jobs again, under their own ids. The batch will end once more."""
    failed = jobs.hold(session, (Job.batch_id == batch.id) & (Job.state == "failed"))
    if not failed:
        raise ConflictError("the batch has no failed job")
    quotas.check_jobs(session, batch.project_id, len(failed))
    cleared = dict.fromkeys(("error", "stage", "started_at", "finished_at"))
    afresh = {"state": "queued", "lost_attempts": 0, "cancel_requested": False, "fraction": 0}
    again = update(Job).where(Job.id.in_(failed)).values(cleared | afresh)
    for queue in set(session.scalars(again.returning(Job.queue))):
        session.wake_later(queue)
    lock(session, batch)
    batch.outcome = batch.finished_at = None


def delete(session: Session, batch: Batch) -> None:
    """Delete a batch with its jobs and their results."""
    jobs.delete_all(session, Job.batch_id == batch.id)
    lock(session, batch)
    session.delete(batch)
