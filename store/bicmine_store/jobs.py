"""What users do to jobs: submit, cancel and delete. What workers do is in `leases`."""

from functools import lru_cache
from pathlib import Path

from sqlalchemy import and_, update

from bicmine import dataset as core
from bicmine.errors import InputError
from bicmine.parameters import CcsParameters, Parameters
from bicmine.pipeline import check_shape
from bicmine.preparation import prepare
from bicmine_store import leases, libraries
from bicmine_store.errors import ConflictError
from bicmine_store.models import Dataset, Job
from bicmine_store.models.jobs import UNFINISHED
from bicmine_store.queries import lock
from bicmine_store.requests import JobTemplate
from bicmine_store.store import Session
from bicmine_store.workers import served_queues


def submit(
    session: Session, dataset: Dataset, template: JobTemplate, batch_id: str | None = None
) -> Job:
    job = plan(session, dataset, template)
    job.batch_id = batch_id
    session.add(job)
    session.flush()
    session.wake_later(job.queue)
    return job


def plan(session: Session, dataset: Dataset, template: JobTemplate) -> Job:
    """The job that `submit` would add. One that cannot succeed is refused here."""
    parameters = template.parameters
    check_shape(dataset.n_genes, dataset.n_samples, parameters)
    if parameters.transform != "none" and (dataset.report.get("minimum") or 0) < 0:
        _check_transform(session.store.files.path(dataset.file), parameters)
    return Job(
        project_id=dataset.project_id,
        dataset_id=dataset.id,
        algorithm=template.algorithm,
        parameters=parameters.model_dump(),
        libraries=libraries.for_job(session, dataset.project_id, template.library_ids),
        queue=_queue(session, parameters),
        **template.labels(),
    )


@lru_cache(maxsize=256)
def _check_transform(dataset_file: Path, parameters: Parameters) -> None:
    """Preparation refuses to take logarithms of negative values."""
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
    session.execute(update(Job).where(Job.id == job.id).values(cancel_requested=True))
    leases.end(session, and_(Job.id == job.id, Job.state == "queued"), "cancelled")


def delete(session: Session, job: Job) -> None:
    """A worker that is running the job stops when it finds its lease gone."""
    lock(session, job)
    leases.end(session, and_(Job.id == job.id, Job.state.in_(UNFINISHED)), "cancelled")
    session.delete(job)
    session.flush()
    session.free_files_later()


def waiting_reason(job: Job, served: set[str]) -> str | None:
    """Why a queued job will not start unless someone acts."""
    if job.state != "queued" or job.queue in served:
        return None
    return (
        f"no running worker serves the {job.queue} queue: start one with "
        f"`bicmine worker --queues {job.queue}`"
    )
