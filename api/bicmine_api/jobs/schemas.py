from datetime import datetime
from typing import Any, Self

from pydantic import BaseModel, Field, Json

from bicmine.biclusters import Stage
from bicmine.parameters import Algorithm
from bicmine_api.datasets.schemas import DatasetForm, Preview
from bicmine_api.routing import LabelFilter
from bicmine_store import jobs
from bicmine_store.models import Job, JobState
from bicmine_store.requests import JobTemplate, Name
from bicmine_store.store import Session
from bicmine_store.workers import served_queues


class JobFilter(LabelFilter):
    state: JobState | None = None
    algorithm: Algorithm | None = None
    dataset_id: Name | None = None
    batch_id: Name | None = None


class JobUpload(DatasetForm):
    job: Json[JobTemplate] = Field(
        description='The job as JSON, with no `dataset_id`: `{"algorithm": "ccs"}`. It gets the '
        "form's tags and external reference too, unless it has its own.",
        examples=['{"algorithm": "ccs"}'],
    )

    def labelled_job(self) -> JobTemplate:
        own = self.job.model_fields_set
        return self.job.model_copy(update={k: v for k, v in self.labels().items() if k not in own})


class JobPlan(BaseModel):
    parameters: dict[str, Any] = Field(description="All of them, with the defaults filled in.")
    library_ids: list[str] = Field(description="With the default libraries.")
    queue: str
    queue_is_served: bool = Field(description="Whether a running worker serves that queue.")
    estimate: Preview


class Progress(BaseModel):
    stage: str | None = Field(description="What a running job is doing.")
    fraction: float = Field(description="How much of that stage is done, from 0 to 1.")


class JobOut(BaseModel):
    id: str
    state: JobState
    progress: Progress
    waiting_reason: str | None = Field(description="Why a queued job cannot start, if it cannot.")
    cancel_requested: bool
    error: str | None = Field(description="Why a failed job failed.")
    algorithm: Algorithm
    parameters: dict[str, Any] = Field(description="All of them, with the defaults filled in.")
    dataset_id: str
    library_ids: list[str]
    batch_id: str | None
    tags: list[str]
    external_reference: str | None
    found: int | None = Field(description="The exact number of biclusters.")
    kept: int | None = Field(description="How many are listed: at most `max_biclusters`.")
    stages: list[Stage] = Field(description="The count left after each stage.")
    details: dict[str, Any] = Field(
        description="How it ran: the transform, back end and device, and an empty result's "
        "`explanation`."
    )
    warnings: list[str]
    attempts: int
    created_at: datetime
    started_at: datetime | None
    finished_at: datetime | None

    @classmethod
    def of(cls, session: Session, job: Job) -> Self:
        summary = job.summary or {}
        served = served_queues(session) if job.state == "queued" else set()
        made = {
            "progress": Progress(stage=job.stage, fraction=job.fraction),
            "waiting_reason": jobs.waiting_reason(job, served),
            "library_ids": [library.id for library in job.libraries],
            "stages": summary.get("stages", []),
            "details": summary.get("details", {}),
            "warnings": summary.get("warnings", []),
            "attempts": job.attempt,
        }
        return cls(**{name: getattr(job, name) for name in cls.model_fields.keys() - made} | made)
