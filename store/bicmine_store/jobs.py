"""What users do to jobs: submit, cancel and delete. What workers do is in `leases`."""

from collections.abc import Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from sqlalchemy import ColumnElement, and_, select, sql, update

from bicmine import dataset as core
from bicmine.errors import InputError
from bicmine.parameters import CcsParameters, Parameters
from bicmine.pipeline import check_shape
from bicmine.preparation import choose_transform, prepare
from bicmine_store import leases, libraries, quotas
from bicmine_store.errors import ConflictError
from bicmine_store.models import Dataset, Job
from bicmine_store.models.jobs import UNFINISHED
from bicmine_store.queries import lock
from bicmine_store.requests import JobTemplate
from bicmine_store.store import Session
from bicmine_store.workers import served_queues

_UNSYNCHRONISED = {"synchronize_session": False}
_DECIDE_THE_TRANSFORM = {"max_missing", "transform", "cutoff", "max_level"}


def submit(session: Session, dataset: Dataset, template: JobTemplate) -> Job:
    job = plan(session, dataset, template)
    enqueue(session, [job])
    return job


def enqueue(session: Session, planned: Sequence[Job]) -> None:
    """Add planned jobs of one project, if its quotas allow."""
    quotas.check_jobs(session, planned[0].project_id, len(planned))
    session.add_all(planned)
    session.flush()
    for queue in {job.queue for job in planned}:
        session.wake_later(queue)


def plan(session: Session, dataset: Dataset, template: JobTemplate) -> Job:
    """The job that `submit` would add. One that cannot succeed is refused here."""
    parameters = template.parameters
    check_shape(dataset.n_genes, dataset.n_samples, parameters)
    _check_transform(session, dataset, parameters)
    return Job(
        project_id=dataset.project_id,
        dataset_id=dataset.id,
        algorithm=template.algorithm,
        parameters=parameters.model_dump(),
        libraries=libraries.for_job(session, dataset.project_id, template.library_ids),
        queue=_queue(session, parameters),
        **template.labels(),
    )


def _check_transform(session: Session, dataset: Dataset, parameters: Parameters) -> None:
    """Preparation refuses to take logarithms of negative values.

    A matrix passes if its two extremes do, so it is seldom read, and not again for a grid's jobs.
    """
    extremes = [[dataset.report.get(name) or 0 for name in ("minimum", "maximum")]]
    try:
        choose_transform(np.array(extremes, np.float64), parameters)
    except InputError:
        deciding = parameters.model_dump(include=_DECIDE_THE_TRANSFORM)
        _try_preparing(session.store.files.path(dataset.file), type(parameters)(**deciding))


@lru_cache(maxsize=256)
def _try_preparing(dataset_file: Path, parameters: Parameters) -> None:
    prepare(core.Dataset.load(dataset_file).matrix, parameters)


def _queue(session: Session, parameters: Parameters) -> str:
    if not isinstance(parameters, CcsParameters):
        return "mpi"
    if parameters.backend != "cpu" and "gpu" in served_queues(session):
        return "gpu"
    if parameters.backend == "gpu":
        raise InputError(
            "backend is gpu, but no worker with a GPU is running. Use auto or cpu, which give "
            "the same result"
        )
    return "cpu"


def cancel(session: Session, job: Job) -> None:
    """A queued job ends at once, and a running one when its worker next looks. Repeatable."""
    lock(session, job)
    if job.state in ("succeeded", "failed"):
        raise ConflictError(f"the job has already {job.state}")
    cancel_all(session, Job.id == job.id)


def cancel_all(session: Session, which: ColumnElement[bool]) -> None:
    unfinished = Job.id.in_(hold(session, and_(which, Job.state.in_(UNFINISHED))))
    session.execute(update(Job).where(unfinished).values(cancel_requested=True))
    leases.end(session, and_(unfinished, Job.state == "queued"), "cancelled")


def delete(session: Session, job: Job) -> None:
    delete_all(session, Job.id == job.id)


def delete_all(session: Session, which: ColumnElement[bool]) -> None:
    """A worker that is running one of the jobs stops when it finds its lease gone."""
    hold(session, which, to_delete=True)
    leases.end(session, and_(which, Job.state.in_(UNFINISHED)), "cancelled")
    session.execute(sql.delete(Job).where(which))
    session.free_files_later()


def hold(session: Session, which: ColumnElement[bool], *, to_delete: bool = False) -> list[str]:
    """Lock jobs and return their ids. Always taking them in one order rules out a deadlock.

    `to_delete` first waits for a worker that is storing biclusters, and will want the row next.
    """
    in_order = select(Job.id).where(which).order_by(Job.id).with_for_update(key_share=not to_delete)
    touch = update(Job).where(Job.id.in_(in_order)).values(created_at=Job.created_at)
    return list(session.scalars(touch.returning(Job.id), execution_options=_UNSYNCHRONISED))


def waiting_reason(job: Job, served: set[str]) -> str | None:
    """Why a queued job will not start unless someone acts."""
    if job.state != "queued" or job.queue in served:
        return None
    return (
        f"no running worker serves the {job.queue} queue: start one with "
        f"`bicmine worker --queues {job.queue}`"
    )
