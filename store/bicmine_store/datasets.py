"""Uploaded matrices."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

from sqlalchemy import func, select

from bicmine.dataset import Dataset as Contents
from bicmine.readers.options import ReadOptions
from bicmine.readers.sample_sheets import read_sample_sheet
from bicmine.sample_sheet import SampleSheet
from bicmine.source import Reading
from bicmine_store import jobs, quotas
from bicmine_store.errors import ConflictError
from bicmine_store.models import Dataset, Job
from bicmine_store.queries import lock
from bicmine_store.store import Session
from bicmine_store.uploads import Upload


def create(
    session: Session,
    project_id: str,
    upload: Upload,
    options: ReadOptions,
    side_files: Mapping[str, Upload],
    *,
    name: str | None = None,
    **labels: Any,
) -> Dataset:
    """Read and check an upload. Nothing is kept unless all of it can be read."""
    store = session.store
    with store.files.scratch() as folder:
        path = upload.save(folder / "matrix")
        beside = {role: file.save(folder / role) for role, file in side_files.items()}
        reading = Reading(options, store.settings.limits, beside)
        read, source = reading.read(path), reading.describe(path)
        # The sheet can be replaced later, so it lives in the row and not in the file.
        replace(read, sample_sheet=None).save(folder / "dataset.npz")
        quotas.check_file(session, project_id, folder / "dataset.npz")
        dataset = Dataset(
            project_id=project_id,
            name=name or upload.name,
            file=store.files.add(session, folder / "dataset.npz"),
            n_genes=len(read.matrix.genes),
            n_samples=len(read.matrix.samples),
            source=source,
            report=read.report.model_dump(mode="json"),
            sample_sheet=read.sample_sheet.model_dump() if read.sample_sheet else None,
            **labels,
        )
    session.add(dataset)
    session.flush()
    return dataset


def contents(session: Session, dataset: Dataset) -> Contents:
    return Contents.load(session.store.files.path(dataset.file))


def attach_sample_sheet(session: Session, dataset: Dataset, upload: Upload) -> SampleSheet:
    with session.store.files.scratch() as folder:
        samples = contents(session, dataset).matrix.samples
        limits = session.store.settings.limits
        sheet = read_sample_sheet(upload.save(folder / "sheet"), samples, limits=limits)
    lock(session, dataset)
    dataset.sample_sheet = sheet.model_dump()
    return sheet


def delete(session: Session, dataset: Dataset, *, with_jobs: bool) -> None:
    lock(session, dataset)
    own_jobs = session.scalar(select(func.count()).where(Job.dataset_id == dataset.id))
    if own_jobs and not with_jobs:
        raise ConflictError(
            f"the dataset has {own_jobs} jobs: delete them first, or set delete_jobs=true"
        )
    jobs.delete_all(session, Job.dataset_id == dataset.id)
    session.delete(dataset)
    session.free_files_later()
