"""The job form: choose an algorithm, see what it would search, and start it."""

from fastapi import Request, Response
from pydantic import TypeAdapter

from bicmine import pipeline
from bicmine_api import problems
from bicmine_api.pages import suggestions
from bicmine_api.pages.forms import REFUSALS
from bicmine_api.pages.job_settings import JobSettings
from bicmine_api.pages.rendering import render
from bicmine_api.pages.routing import Posted, go, pages
from bicmine_api.routing import Caller, Session
from bicmine_store import datasets, jobs
from bicmine_store.models import Dataset, Job
from bicmine_store.queries import owned
from bicmine_store.requests import JobTemplate

router = pages()

_TEMPLATE: TypeAdapter[JobTemplate] = TypeAdapter(JobTemplate)


@router.get("/datasets/{dataset_id}/jobs/new")
def new_job_page(dataset_id: str, request: Request, caller: Caller, session: Session) -> Response:
    return _show(request, session, owned(session, Dataset, caller.project_id, dataset_id))


@router.get("/jobs/{job_id}/again")
def job_again_page(job_id: str, request: Request, caller: Caller, session: Session) -> Response:
    job = owned(session, Job, caller.project_id, job_id)
    library_ids = [library.id for library in job.libraries]
    settings = JobSettings(job.algorithm, {job.algorithm: job.parameters}, library_ids)
    return _show(request, session, job.dataset, settings)


@router.post("/datasets/{dataset_id}/jobs")
def submit_job_page(
    dataset_id: str, request: Request, form: Posted, caller: Caller, session: Session
) -> Response:
    dataset = owned(session, Dataset, caller.project_id, dataset_id)
    settings = JobSettings.posted(form)
    try:
        job = jobs.submit(session, dataset, _TEMPLATE.validate_python(settings.template()))
    except REFUSALS as error:
        session.rollback()
        return _show(request, session, dataset, settings, problems.describe(error))
    return go(f"/jobs/{job.id}")


@router.post("/datasets/{dataset_id}/preview")
def preview_page(
    dataset_id: str, request: Request, form: Posted, caller: Caller, session: Session
) -> Response:
    """The part of the form that says what to expect. A refusal is an answer like any other."""
    contents = datasets.contents(session, owned(session, Dataset, caller.project_id, dataset_id))
    try:
        parameters = _TEMPLATE.validate_python(JobSettings.posted(form).template()).parameters
        preview = pipeline.preview(contents, parameters, session.store.settings.resources)
    except REFUSALS as error:
        return render(request, "preview", obstacle=problems.describe(error))
    return render(request, "preview", obstacle=None, preview=preview, parameters=parameters)


def _show(
    request: Request,
    session: Session,
    dataset: Dataset,
    settings: JobSettings | None = None,
    problem: problems.Problem | None = None,
) -> Response:
    offers = suggestions.offers(session, dataset.project_id, dataset)
    suggested = suggestions.settings_for(dataset, offers)
    return render(
        request,
        "job_form",
        problem=problem,
        dataset=dataset,
        suited=suggested.algorithm,
        settings=settings or suggested,
        offers=offers,
    )
