from collections import Counter
from functools import partial
from typing import Annotated

from fastapi import Body, Query, Request, Response

from bicmine.exports import FORMATS
from bicmine_api.batches.schemas import BatchItem, BatchOut, BatchPlan
from bicmine_api.once import Once
from bicmine_api.problems import declare
from bicmine_api.routing import WRITING, Caller, LabelFilter, Page, Session, resource
from bicmine_api.waiting import Wait, when_ended
from bicmine_store import batches, quotas
from bicmine_store.comparison import Comparison, compare
from bicmine_store.models import Batch
from bicmine_store.queries import labelled, owned, page
from bicmine_store.requests import BatchRequest

router = resource("batches")

_TSV = FORMATS["tsv"].media_type


@router.post("", status_code=202, responses=declare(*WRITING, 404, 409, 429))
def submit_batch(
    batch: Annotated[BatchRequest, Body()],
    caller: Caller,
    session: Session,
    response: Response,
    once: Once,
) -> BatchOut:
    """Queue a list of jobs, or datasets × a parameter grid: all of them, or none.

    The batch's tags are also put on its jobs.
    """
    row = batches.submit(session, caller.project_id, batch)
    response.headers["Location"] = f"/v1/batches/{row.id}"
    return BatchOut.with_jobs(session, row)


@router.post("/dry-run", responses=declare(*WRITING, 404, 429))
def dry_run_batch(
    batch: Annotated[BatchRequest, Body()], caller: Caller, session: Session
) -> BatchPlan:
    """Make every check that submitting would, and count the jobs. Nothing is stored."""
    planned = batches.plan(session, caller.project_id, batch)
    quotas.check_jobs(session, caller.project_id, len(planned))
    return BatchPlan(n_jobs=len(planned), queues=Counter(job.queue for job in planned))


@router.get("")
def list_batches(
    query: Annotated[LabelFilter, Query()], caller: Caller, session: Session
) -> Page[BatchItem]:
    """Newest first."""
    rows = labelled(Batch, caller.project_id, query.tag, query.external_reference)
    found = page(session, Batch, rows, query.limit, query.cursor)
    return Page[BatchItem].of(found, partial(BatchItem.of, session))


@router.get("/{batch_id}", responses=declare(404))
async def get_batch(batch_id: str, request: Request, wait: Wait = 0) -> BatchOut:
    """`GET /v1/jobs?batch_id=…` lists its jobs."""
    return await when_ended(request, Batch, batch_id, wait, BatchOut.with_jobs)


@router.get("/{batch_id}/comparison", responses=declare(404))
def compare_batch(batch_id: str, caller: Caller, session: Session) -> Comparison:
    """A row for each job: what was varied, and what came of it."""
    return compare(session, owned(session, Batch, caller.project_id, batch_id))


@router.get(
    "/{batch_id}/comparison.tsv",
    response_class=Response,
    responses={200: {"content": {_TSV: {}}}} | declare(404),
)
def export_comparison(batch_id: str, caller: Caller, session: Session) -> Response:
    """The comparison, for a spreadsheet."""
    from bicmine.exports.text import tsv

    table = compare(session, owned(session, Batch, caller.project_id, batch_id)).columns()
    return Response(b"".join(tsv(iter([table]))), media_type=_TSV)


@router.post("/{batch_id}/cancel", responses=declare(403, 404))
def cancel_batch(batch_id: str, caller: Caller, session: Session) -> BatchOut:
    """Cancel the jobs that have not ended. The others keep their results."""
    batch = owned(session, Batch, caller.project_id, batch_id)
    batches.cancel(session, batch)
    return BatchOut.with_jobs(session, batch)


@router.post("/{batch_id}/retry", responses=declare(403, 404, 409, 413, 429))
def retry_batch(batch_id: str, caller: Caller, session: Session, once: Once) -> BatchOut:
    """Queue the failed jobs again, under their own ids."""
    batch = owned(session, Batch, caller.project_id, batch_id)
    batches.retry(session, batch)
    return BatchOut.with_jobs(session, batch)


@router.delete("/{batch_id}", status_code=204, responses=declare(403, 404))
def delete_batch(batch_id: str, caller: Caller, session: Session) -> None:
    """Delete a batch with its jobs and their results."""
    batches.delete(session, owned(session, Batch, caller.project_id, batch_id))
