"""What follows from a job's end, in the same transaction: its batch's end, and webhook messages.

Whoever changes jobs and their batch takes the jobs' rows first and the batch's row last.
"""

from collections.abc import Sequence
from typing import Any, get_args

from sqlalchemy import exists, func, select

from bicmine_store.models import Batch, Delivery, Job, JobState, Webhook, now
from bicmine_store.models.jobs import UNFINISHED
from bicmine_store.queries import lock, of_project
from bicmine_store.store import Session

_JOB_FACTS = ("algorithm", "dataset_id", "batch_id", "found", "error")
_WORST_FIRST: tuple[JobState, ...] = ("failed", "cancelled", "succeeded")


def record(session: Session, ended: Sequence[Job]) -> None:
    for project_id in {job.project_id for job in ended}:
        webhooks = _webhooks(session, project_id)
        for job in ended:
            if webhooks and job.project_id == project_id:
                facts = {name: getattr(job, name) for name in _JOB_FACTS}
                _announce(session, webhooks, "job", job, job.state, facts)
    for batch_id in sorted({job.batch_id for job in ended if job.batch_id}):
        _end_if_done(session, session.get_one(Batch, batch_id))


def counts(session: Session, batch: Batch) -> dict[JobState, int]:
    """How many of a batch's jobs are in each state."""
    by_state = select(Job.state, func.count()).filter_by(batch_id=batch.id).group_by(Job.state)
    return dict.fromkeys(get_args(JobState), 0) | {
        row[0]: row[1] for row in session.execute(by_state)
    }


def _end_if_done(session: Session, batch: Batch) -> None:
    # Of two last jobs that end at once, the second waits here, and then sees the first as ended.
    lock(session, batch)
    if session.scalar(select(exists().where(Job.batch_id == batch.id, Job.state.in_(UNFINISHED)))):
        return
    counted = counts(session, batch)
    batch.outcome = next(state for state in _WORST_FIRST if counted[state])
    batch.finished_at = now()
    webhooks = _webhooks(session, batch.project_id)
    _announce(session, webhooks, "batch", batch, batch.outcome, {"counts": counted})


def _webhooks(session: Session, project_id: str) -> Sequence[Webhook]:
    """Held against deletion, which would otherwise undo the job's end with its message."""
    held = of_project(Webhook, project_id).with_for_update(read=True, key_share=True)
    return session.scalars(held).all()


def _announce(
    session: Session,
    webhooks: Sequence[Webhook],
    kind: str,
    row: Job | Batch,
    state: JobState,
    facts: dict[str, Any],
) -> None:
    event = f"{kind}.{state}"
    labels = {"tags": row.tags, "external_reference": row.external_reference}
    data = {"id": row.id, "state": state, **labels, **facts}
    payload = {"type": event, "timestamp": row.finished_at, "data": data}
    session.add_all(
        Delivery(webhook_id=webhook.id, payload=payload)
        for webhook in webhooks
        if event in webhook.events
    )
