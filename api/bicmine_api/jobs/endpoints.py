from functools import partial
from typing import Annotated

from fastapi import Query, Response

from bicmine_api.jobs.schemas import JobFilter, JobOut
from bicmine_api.problems import declare
from bicmine_api.routing import WRITING, Caller, Page, Session, resource
from bicmine_store import jobs
from bicmine_store.models import Dataset, Job
from bicmine_store.queries import labelled, matching, owned, page
from bicmine_store.requests import JobRequest

router = resource("jobs")


@router.post("", status_code=202, responses=declare(*WRITING, 404, 409))
def submit_job(job: JobRequest, caller: Caller, session: Session, response: Response) -> JobOut:
    """Queue a job. One that cannot succeed is refused with the reason."""
    row = jobs.submit(session, owned(session, Dataset, caller.project_id, job.dataset_id), job)
    response.headers["Location"] = f"/v1/jobs/{row.id}"
    return JobOut.of(session, row)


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
def get_job(job_id: str, caller: Caller, session: Session) -> JobOut:
    return JobOut.of(session, owned(session, Job, caller.project_id, job_id))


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
