"""The tables. A change here needs a migration; a test compares the two."""

from bicmine_store.models.base import Base, Labelled, Owned, Tag, new_id, now
from bicmine_store.models.data import Dataset, Library, StoredFile
from bicmine_store.models.jobs import Batch, Bicluster, EnrichedTerm, Job, JobState, Worker
from bicmine_store.models.projects import Key, Project, Rights, Site

__all__ = [
    "Base",
    "Batch",
    "Bicluster",
    "Dataset",
    "EnrichedTerm",
    "Job",
    "JobState",
    "Key",
    "Labelled",
    "Library",
    "Owned",
    "Project",
    "Rights",
    "Site",
    "StoredFile",
    "Tag",
    "Worker",
    "new_id",
    "now",
]
