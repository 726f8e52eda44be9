"""The server's answers. A field that is not named here, as from a newer server, is kept too."""

from datetime import datetime
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field

State = Literal["queued", "running", "succeeded", "failed", "cancelled"]


class Answer(BaseModel):
    model_config = ConfigDict(extra="allow", frozen=True, defer_build=True)


class _Kept(Answer):
    id: str
    created_at: datetime


class _Labelled(_Kept):
    tags: list[str]
    external_reference: str | None


class Dataset(_Labelled):
    name: str
    n_genes: int
    n_samples: int
    report: dict[str, Any] | None = Field(None, description="Not in lists.")


class Library(_Kept):
    name: str
    n_terms: int
    default: bool


class Work(_Labelled):
    state: State
    finished_at: datetime | None

    @property
    def ended(self) -> bool:
        return self.state not in ("queued", "running")


class Job(Work):
    algorithm: str
    parameters: dict[str, Any]
    dataset_id: str
    batch_id: str | None
    waiting_reason: str | None
    error: str | None
    found: int | None
    attempts: int
    warnings: list[str]


class Batch(Work):
    counts: dict[State, int]
    job_ids: list[str] | None = Field(None, description="Not in lists.")


class Bicluster(Answer):
    rank: int
    genes: list[str]
    samples: list[str]
    enrichment: list[dict[str, Any]]


class Schedule(_Kept):
    name: str
    cron: str
    time_zone: str
    tag: str
    job: dict[str, Any]
    paused: bool
    next_run_at: datetime | None


class ScheduleRun(_Kept):
    due_at: datetime | None
    batch_id: str | None
    n_jobs: int
    skipped: dict[str, str]


class Webhook(_Kept):
    url: str
    events: list[str]
    secret: str | None = Field(None, repr=False, description="Only when it is made.")


class Delivery(_Kept):
    state: Literal["pending", "delivered", "failed"]
    payload: dict[str, Any]
    attempts: list[dict[str, Any]]


class Key(_Kept):
    name: str
    rights: Literal["read", "write", "admin"]
    state: Literal["valid", "expired", "revoked"]
    expires_at: datetime | None
    secret: str | None = Field(None, repr=False, description="Only when it is made.")
