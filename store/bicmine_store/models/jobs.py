"""Jobs, who runs them, and what they found."""

from datetime import datetime
from typing import Any, Literal

from sqlalchemy import BigInteger, Column, Double, ForeignKey, Index, Table, Text
from sqlalchemy.orm import Mapped, mapped_column, relationship

from bicmine.parameters import Algorithm
from bicmine_store.models.base import Base, Identified, Labelled
from bicmine_store.models.data import Dataset, Library, StoredFile

JobState = Literal["queued", "running", "succeeded", "failed", "cancelled"]
UNFINISHED: tuple[JobState, ...] = ("queued", "running")

job_libraries = Table(
    "job_libraries",
    Base.metadata,
    Column("job_id", ForeignKey("jobs.id", ondelete="CASCADE"), primary_key=True),
    Column("library_id", ForeignKey(Library.id, ondelete="CASCADE"), primary_key=True, index=True),
)


class Batch(Labelled):
    """`outcome` is set when the last job ends: the worst of the jobs' states."""

    __tablename__ = "batches"

    outcome: Mapped[JobState | None] = mapped_column(Text)
    finished_at: Mapped[datetime | None]


class Job(Labelled):
    """The truth about a job. `attempt` counts claims; only the latest may write to it."""

    __tablename__ = "jobs"
    __table_args__ = (Index(None, "state", "queue"), Index(None, "project_id", "started_at"))

    dataset_id: Mapped[str] = mapped_column(ForeignKey(Dataset.id), index=True)
    batch_id: Mapped[str | None] = mapped_column(ForeignKey(Batch.id), index=True)
    algorithm: Mapped[Algorithm] = mapped_column(Text)
    parameters: Mapped[dict[str, Any]]

    queue: Mapped[str]
    state: Mapped[JobState] = mapped_column(Text, default="queued")
    attempt: Mapped[int] = mapped_column(default=0)
    lost_attempts: Mapped[int] = mapped_column(default=0)
    lease_expires_at: Mapped[datetime | None]
    cancel_requested: Mapped[bool] = mapped_column(default=False)
    stage: Mapped[str | None]
    fraction: Mapped[float] = mapped_column(Double, default=0)
    started_at: Mapped[datetime | None]
    finished_at: Mapped[datetime | None]

    error: Mapped[str | None]
    found: Mapped[int | None] = mapped_column(BigInteger)
    kept: Mapped[int | None]
    summary: Mapped[dict[str, Any] | None]
    result_file: Mapped[str | None] = mapped_column(ForeignKey(StoredFile.digest), index=True)

    dataset: Mapped[Dataset] = relationship()
    libraries: Mapped[list[Library]] = relationship(
        secondary=job_libraries, lazy="selectin", order_by=Library.id
    )


class Bicluster(Base):
    """`record` is the bicluster as the JSON export has it, less its enrichment.

    A BiBit record also lacks its genes, which follow from its samples and the job's bit matrix.
    """

    __tablename__ = "biclusters"

    job_id: Mapped[str] = mapped_column(ForeignKey(Job.id, ondelete="CASCADE"), primary_key=True)
    rank: Mapped[int] = mapped_column(primary_key=True)
    record: Mapped[dict[str, Any]]


class EnrichedTerm(Base):
    """One entry of a bicluster's `enrichment` list."""

    __tablename__ = "enriched_terms"

    job_id: Mapped[str] = mapped_column(ForeignKey(Job.id, ondelete="CASCADE"), primary_key=True)
    rank: Mapped[int] = mapped_column(primary_key=True)
    position: Mapped[int] = mapped_column(primary_key=True)
    record: Mapped[dict[str, Any]]


class Worker(Identified):
    """A worker's last sign of life."""

    __tablename__ = "workers"

    host: Mapped[str]
    queues: Mapped[list[str]]
    threads: Mapped[int]
    device: Mapped[str | None]
    job_id: Mapped[str | None]
    expires_at: Mapped[datetime]
