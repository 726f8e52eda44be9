from functools import partial
from typing import Annotated

from fastapi import Form, Query, Request, Response

from bicmine import pipeline
from bicmine_api.datasets.schemas import Preview
from bicmine_api.jobs.schemas import JobFilter, JobOut, JobPlan, JobUpload
from bicmine_api.once import Once
from bicmine_api.problems import declare
from bicmine_api.routing import WRITING, Caller, Page, Session, resource
from bicmine_api.waiting import Wait, when_ended
from bicmine_store import datasets, jobs, quotas
from bicmine_store.models import Dataset, Job
from bicmine_store.queries import labelled, matching, owned, page
from bicmine_store.requests import JobRequest
from bicmine_store.workers import served_queues

router = resource("jobs")


@router.post("", status_code=202, responses=declare(*WRITING, 404, 409, 429))
def submit_job(
    job: JobRequest, caller: Caller, session: Session, response: Response, once: Once
) -> JobOut:
    """Queue a job. One that cannot succeed is refused with the reason."""
    row = jobs.submit(session, owned(session, Dataset, caller.project_id, job.dataset_id), job)
    response.headers["Location"] = f"/v1/jobs/{row.id}"
    return JobOut.of(session, row)


@router.post("/upload", status_code=202, responses=declare(*WRITING, 404, 409, 429, 507))
def upload_and_submit(
    form: Annotated[JobUpload, Form(media_type="multipart/form-data")],
    caller: Caller,
    session: Session,
    response: Response,
    once: Once,
) -> JobOut:
    """Keep a matrix and queue a job on it. If either is refused, neither is kept."""
    row = jobs.submit(session, form.create(session, caller.project_id), form.labelled_job())
    response.headers["Location"] = f"/v1/jobs/{row.id}"
    return JobOut.of(session, row)


@router.post("/dry-run", responses=declare(*WRITING, 404, 429))
def dry_run_job(job: JobRequest, caller: Caller, session: Session) -> JobPlan:
    """Make every check that submitting would, and estimate the work. Nothing is stored."""
    dataset = owned(session, Dataset, caller.project_id, job.dataset_id)
    planned = jobs.plan(session, dataset, job)
    resources = session.store.settings.resources
    estimate = pipeline.preview(datasets.contents(session, dataset), job.parameters, resources)
    quotas.check_jobs(session, caller.project_id, 1)
    return JobPlan(
        parameters=planned.parameters,
        library_ids=[library.id for library in planned.libraries],
        queue=planned.queue,
        queue_is_served=planned.queue in served_queues(session),
        estimate=Preview(**estimate),
    )


@router.get("")
def list_jobs(
    query: Annotated[JobFilter, Query()], caller: Caller, session: Session
) -> Page[JobOut]:
    """Newest first."""
    rows = labelled(Job, caller.project_id, query.tag, query.external_reference)
    equal = query.model_dump(include={"state", "algorithm", "dataset_id", "batch_id"})
    found = page(session, Job, matching(rows, **equal), query.limit, query.cursor)
    return Page[JobOut].of(found, partial(JobOut.of, session))


@router.get("/{job_id}", responses=declare(404))
async def get_job(job_id: str, request: Request, wait: Wait = 0) -> JobOut:
    """With `wait`, a long poll."""
    return await when_ended(request, Job, job_id, wait, JobOut.of)


@router.post("/{job_id}/cancel", responses=declare(403, 404, 409))
def cancel_job(job_id: str, caller: Caller, session: Session) -> JobOut:
    """A queued job is cancelled at once, and a running one within a few seconds."""
    job = owned(session, Job, caller.project_id, job_id)
    jobs.cancel(session, job)
    return JobOut.of(session, job)


@router.delete("/{job_id}", status_code=204, responses=declare(403, 404))
def delete_job(job_id: str, caller: Caller, session: Session) -> None:
    """Delete a job and its result. One that has not finished is cancelled first."""
    jobs.delete(session, owned(session, Job, caller.project_id, job_id))
