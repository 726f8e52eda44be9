"""Build the application."""

from typing import Any

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline

from bicmine import __version__
from bicmine_api import problems
from bicmine_api.biclusters import endpoints as biclusters
from bicmine_api.datasets import endpoints as datasets
from bicmine_api.downloads import endpoints as downloads
from bicmine_api.gate import Gate
from bicmine_api.jobs import endpoints as jobs
from bicmine_api.libraries import endpoints as libraries
from bicmine_api.operations import endpoints as operations
from bicmine_api.operations.metrics import Metrics
from bicmine_api.operations.requests import ObserveRequests
from bicmine_store.store import Store


def create_app(store: Store | None = None) -> FastAPI:
    store = store or Store()
    app: FastAPI = FastAPIOffline(
        title="bicmine",
        version=__version__,
        summary="Find biclusters: groups of genes that act together in only some samples.",
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.store = store
    app.add_middleware(Gate, store=store)
    app.state.metrics = Metrics(store)
    app.add_middleware(ObserveRequests, metrics=app.state.metrics)
    problems.install(app)
    app.include_router(operations.probes)
    for resource in (datasets, libraries, jobs, biclusters, downloads, operations):
        app.include_router(resource.router)
    _document_problems(app)
    return app


def _document_problems(app: FastAPI) -> None:
    """`problems.declare` refers to a schema that no endpoint returns, so it is added here."""
    generate = app.openapi

    def openapi() -> dict[str, Any]:
        document = generate()
        schema = problems.Problem.model_json_schema(ref_template="#/components/schemas/{model}")
        document["components"]["schemas"] |= {**schema.pop("$defs"), "Problem": schema}
        return document

    app.openapi = openapi  # type: ignore[method-assign]
