from datetime import datetime

from pydantic import Field

from bicmine_api.routing import Shown
from bicmine_store.requests import JobTemplate


class ScheduleOut(Shown):
    id: str
    name: str
    cron: str
    time_zone: str
    tag: str
    job: JobTemplate
    paused: bool
    next_run_at: datetime | None = Field(description="Null while it is paused.")
    created_at: datetime


class RunOut(Shown):
    id: str
    due_at: datetime | None = Field(description="The time that it was for; null if run by hand.")
    created_at: datetime
    batch_id: str | None = Field(description="Null if it queued nothing, or the batch is deleted.")
    n_jobs: int
    skipped: dict[str, str] = Field(
        description="Why each of up to 100 datasets was not queued. The next firing tries again."
    )
