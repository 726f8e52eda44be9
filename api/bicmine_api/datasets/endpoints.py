from typing import Annotated

from fastapi import Form, Query, Response, UploadFile

from bicmine import pipeline
from bicmine.sample_sheet import SampleSheet
from bicmine_api.datasets.schemas import (
    DatasetChange,
    DatasetForm,
    DatasetItem,
    DatasetOut,
    Preview,
    PreviewRequest,
)
from bicmine_api.once import Once
from bicmine_api.problems import declare
from bicmine_api.routing import WRITING, Caller, LabelFilter, Page, Session, as_upload, resource
from bicmine_store import datasets
from bicmine_store.models import Dataset
from bicmine_store.queries import labelled, lock, owned, page

router = resource("datasets")


@router.post("", status_code=201, responses=declare(*WRITING, 409, 507))
def upload_dataset(
    form: Annotated[DatasetForm, Form(media_type="multipart/form-data")],
    caller: Caller,
    session: Session,
    response: Response,
    once: Once,
) -> DatasetOut:
    """Read a matrix and keep it. The answer's `report` says what was read."""
    dataset = form.create(session, caller.project_id)
    response.headers["Location"] = f"/v1/datasets/{dataset.id}"
    return DatasetOut.model_validate(dataset)


@router.get("")
def list_datasets(
    query: Annotated[LabelFilter, Query()], caller: Caller, session: Session
) -> Page[DatasetItem]:
    """Newest first."""
    rows = labelled(Dataset, caller.project_id, query.tag, query.external_reference)
    found = page(session, Dataset, rows, query.limit, query.cursor)
    return Page[DatasetItem].of(found, DatasetItem.model_validate)


@router.get("/{dataset_id}", responses=declare(404))
def get_dataset(dataset_id: str, caller: Caller, session: Session) -> DatasetOut:
    return DatasetOut.model_validate(owned(session, Dataset, caller.project_id, dataset_id))


@router.patch("/{dataset_id}", responses=declare(*WRITING, 404))
def change_dataset(
    dataset_id: str, change: DatasetChange, caller: Caller, session: Session
) -> DatasetOut:
    """Replace the fields that are given."""
    dataset = owned(session, Dataset, caller.project_id, dataset_id)
    lock(session, dataset)
    for name, value in change.model_dump(exclude_unset=True).items():
        setattr(dataset, name, value)
    return DatasetOut.model_validate(dataset)


@router.delete("/{dataset_id}", status_code=204, responses=declare(403, 404, 409))
def delete_dataset(
    dataset_id: str, caller: Caller, session: Session, delete_jobs: bool = False
) -> None:
    """A dataset that has jobs is deleted only with `delete_jobs=true`, and they go with it."""
    dataset = owned(session, Dataset, caller.project_id, dataset_id)
    datasets.delete(session, dataset, with_jobs=delete_jobs)


@router.put("/{dataset_id}/sample-sheet", responses=declare(*WRITING, 404))
def attach_sample_sheet(
    dataset_id: str, file: UploadFile, caller: Caller, session: Session
) -> SampleSheet:
    """Replace the sample sheet. Jobs that start later use it."""
    dataset = owned(session, Dataset, caller.project_id, dataset_id)
    return datasets.attach_sample_sheet(session, dataset, as_upload(file))


@router.post("/{dataset_id}/preview", responses=declare(*WRITING, 404))
def preview_job(dataset_id: str, job: PreviewRequest, caller: Caller, session: Session) -> Preview:
    """The genes left after each step of preparation, and BiBit's density. Nothing is stored."""
    contents = datasets.contents(session, owned(session, Dataset, caller.project_id, dataset_id))
    return Preview(**pipeline.preview(contents, job.parameters, session.store.settings.resources))
