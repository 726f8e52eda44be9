"""The tables. A change here needs a migration; a test compares the two."""

from bicmine_store.models.base import Base, Labelled, Owned, Tag, new_id, now
from bicmine_store.models.data import Dataset, Library, StoredFile
from bicmine_store.models.jobs import Batch, Bicluster, EnrichedTerm, Job, JobState, Worker
from bicmine_store.models.projects import Answer, Key, Project, Rights, Site
from bicmine_store.models.schedules import Schedule, ScheduledDataset, ScheduleRun
from bicmine_store.models.webhooks import Delivery, Webhook

__all__ = [
    "Answer",
    "Base",
    "Batch",
    "Bicluster",
    "Dataset",
    "Delivery",
    "EnrichedTerm",
    "Job",
    "JobState",
    "Key",
    "Labelled",
    "Library",
    "Owned",
    "Project",
    "Rights",
    "Schedule",
    "ScheduleRun",
    "ScheduledDataset",
    "Site",
    "StoredFile",
    "Tag",
    "Webhook",
    "Worker",
    "new_id",
    "now",
]
