"""The list of datasets, and each one's report."""

from collections import Counter
from urllib.parse import urlencode

from fastapi import Request, Response, UploadFile

from bicmine.readers.options import ReadOptions
from bicmine.report import Hint, Report
from bicmine.sample_sheet import SampleSheet
from bicmine_api import problems
from bicmine_api.pages import example
from bicmine_api.pages.forms import REFUSALS, controls
from bicmine_api.pages.rendering import count, number, render
from bicmine_api.pages.routing import ROWS, Cursor, go, pages
from bicmine_api.routing import Caller, Session, as_upload
from bicmine_store import datasets
from bicmine_store.models import Dataset, Job
from bicmine_store.queries import of_project, owned, page

router = pages()

_RECENT_JOBS, _CATEGORIES = 10, 6


@router.get("/datasets")
def datasets_page(
    request: Request, caller: Caller, session: Session, cursor: Cursor = None
) -> Response:
    found = page(session, Dataset, of_project(Dataset, caller.project_id), ROWS, cursor)
    return render(request, "datasets", page=found)


@router.get("/datasets/{dataset_id}")
def dataset_page(dataset_id: str, request: Request, caller: Caller, session: Session) -> Response:
    return _show(request, session, owned(session, Dataset, caller.project_id, dataset_id))


@router.post("/datasets/{dataset_id}/sample-sheet")
def sample_sheet_page(
    dataset_id: str, file: UploadFile, request: Request, caller: Caller, session: Session
) -> Response:
    dataset = owned(session, Dataset, caller.project_id, dataset_id)
    try:
        datasets.attach_sample_sheet(session, dataset, as_upload(file))
    except REFUSALS as error:
        session.rollback()
        return _show(request, session, dataset, problems.describe(error))
    return go(f"/datasets/{dataset.id}")


@router.post("/datasets/{dataset_id}/delete")
def delete_dataset_page(dataset_id: str, caller: Caller, session: Session) -> Response:
    datasets.delete(session, owned(session, Dataset, caller.project_id, dataset_id), with_jobs=True)
    return go("/datasets")


def _show(
    request: Request, session: Session, dataset: Dataset, problem: problems.Problem | None = None
) -> Response:
    report = Report.model_validate(dataset.report)
    sheet = SampleSheet(**dataset.sample_sheet) if dataset.sample_sheet else None
    jobs = of_project(Job, dataset.project_id).filter_by(dataset_id=dataset.id)
    return render(
        request,
        "dataset",
        problem=problem,
        dataset=dataset,
        synthetic=example.TAG in dataset.tags,
        report=report,
        hints=[(hint.message, _reading_again(dataset, hint)) for hint in report.hints],
        sheet=sheet,
        sheet_columns=_summarise(sheet) if sheet else {},
        jobs=page(session, Job, jobs, _RECENT_JOBS, None),
    )


def _reading_again(dataset: Dataset, hint: Hint) -> str | None:
    """The upload form, filled in as before but for the hint's options."""
    if not hint.options:
        return None
    options = dataset.source["options"]
    for name, value in hint.options.items():
        options = options | {name: options.get(name, []) + value if type(value) is list else value}
    changed = {c.name: c.value for c in controls(ReadOptions, options) if not c.is_default}
    return f"/?{urlencode({'name': dataset.name} | changed)}"


def _summarise(sheet: SampleSheet) -> dict[str, str]:
    summaries = {}
    for column, labels in sheet.categories.items():
        tally = Counter(label for label in labels if label is not None)
        parts = [f"{label} ({n:,})" for label, n in tally.most_common(_CATEGORIES)]
        if len(tally) > _CATEGORIES:
            parts.append(f"and {count(len(tally) - _CATEGORIES, 'other')}")
        summaries[column] = ", ".join(parts)
    for column, values in sheet.numbers.items():
        known = [value for value in values if value is not None]
        low, high = min(known, default=None), max(known, default=None)
        summaries[column] = f"numbers from {number(low)} to {number(high)}"
    return summaries
