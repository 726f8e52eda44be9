from datetime import datetime
from typing import Self

from pydantic import BaseModel, Field
from sqlalchemy import select

from bicmine_store import batches
from bicmine_store.models import Batch, Job, JobState
from bicmine_store.store import Session


class Counts(BaseModel):
    queued: int
    running: int
    succeeded: int
    failed: int
    cancelled: int


class BatchItem(BaseModel):
    id: str
    state: JobState = Field(
        description="Once all jobs have ended: failed if any failed, else cancelled if any was "
        "cancelled, else succeeded."
    )
    counts: Counts = Field(description="The jobs in each state.")
    tags: list[str]
    external_reference: str | None
    created_at: datetime
    finished_at: datetime | None

    @classmethod
    def of(cls, session: Session, batch: Batch, **more: list[str]) -> Self:
        made = vars(batches.status(session, batch)) | more
        return cls(**{name: getattr(batch, name) for name in cls.model_fields.keys() - made} | made)


class BatchOut(BatchItem):
    job_ids: list[str] = Field(
        description="In the order of `jobs`; for a grid, by dataset and then by combination."
    )

    @classmethod
    def with_jobs(cls, session: Session, batch: Batch) -> Self:
        ids = session.scalars(select(Job.id).filter_by(batch_id=batch.id).order_by(Job.id))
        return cls.of(session, batch, job_ids=list(ids))


class BatchPlan(BaseModel):
    n_jobs: int
    queues: dict[str, int] = Field(description="How many would go to each queue.")
