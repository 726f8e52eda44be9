"""Jobs that start by the clock."""

from datetime import datetime
from typing import Any

from sqlalchemy import ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from bicmine_store.models.base import Base, Identified, Owned
from bicmine_store.models.data import Dataset
from bicmine_store.models.jobs import Batch


class Schedule(Owned):
    """`job` is a `JobTemplate`, to be run on each dataset that has `tag`."""

    __tablename__ = "schedules"

    name: Mapped[str]
    cron: Mapped[str]
    time_zone: Mapped[str]
    tag: Mapped[str]
    job: Mapped[dict[str, Any]]
    next_run_at: Mapped[datetime | None] = mapped_column(index=True)

    @property
    def paused(self) -> bool:
        return self.next_run_at is None


class ScheduleRun(Identified):
    """One firing. One by hand has no `due_at`. `skipped` gives a reason for each dataset id."""

    __tablename__ = "schedule_runs"

    schedule_id: Mapped[str] = mapped_column(
        ForeignKey(Schedule.id, ondelete="CASCADE"), index=True
    )
    due_at: Mapped[datetime | None]
    batch_id: Mapped[str | None] = mapped_column(
        ForeignKey(Batch.id, ondelete="SET NULL"), index=True
    )
    n_jobs: Mapped[int]
    skipped: Mapped[dict[str, Any]]


class ScheduledDataset(Base):
    """A dataset that a schedule has run. It outlives the job, so deleting that starts nothing."""

    __tablename__ = "scheduled_datasets"

    schedule_id: Mapped[str] = mapped_column(
        ForeignKey(Schedule.id, ondelete="CASCADE"), primary_key=True
    )
    dataset_id: Mapped[str] = mapped_column(
        ForeignKey(Dataset.id, ondelete="CASCADE"), primary_key=True, index=True
    )
