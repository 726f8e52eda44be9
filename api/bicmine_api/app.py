"""Build the application."""

import asyncio
import warnings

from fastapi import FastAPI
from fastapi_offline import FastAPIOffline
from pydantic.warnings import UnsupportedFieldAttributeWarning

from bicmine import __version__
from bicmine_api import openapi, problems
from bicmine_api.batches import endpoints as batches
from bicmine_api.biclusters import endpoints as biclusters
from bicmine_api.datasets import endpoints as datasets
from bicmine_api.downloads import endpoints as downloads
from bicmine_api.gate import Gate
from bicmine_api.jobs import endpoints as jobs
from bicmine_api.keys import endpoints as keys
from bicmine_api.libraries import endpoints as libraries
from bicmine_api.operations import endpoints as operations
from bicmine_api.operations.metrics import Metrics
from bicmine_api.operations.requests import ObserveRequests
from bicmine_api.pages import site as pages
from bicmine_api.schedules import endpoints as schedules
from bicmine_api.turns import Turns
from bicmine_api.webhooks import endpoints as webhooks
from bicmine_store.store import Store

_RESOURCES = (
    datasets,
    libraries,
    jobs,
    biclusters,
    downloads,
    batches,
    schedules,
    webhooks,
    keys,
    operations,
)


def create_app(store: Store | None = None) -> FastAPI:
    # FastAPI hides this false alarm itself, but not for models that are built on first use.
    warnings.filterwarnings("ignore", category=UnsupportedFieldAttributeWarning)
    store = store or Store()
    app: FastAPI = FastAPIOffline(
        title="bicmine",
        version=__version__,
        summary="Find biclusters: groups of genes that act together in only some samples.",
        description=openapi.DESCRIPTION,
        swagger_ui_parameters={"validatorUrl": None},
        redoc_url=None,
        generate_unique_id_function=lambda route: route.name,
    )
    app.state.store, app.state.drawing = store, asyncio.Lock()
    app.add_middleware(Gate, store=store)
    app.add_middleware(Turns)
    app.state.metrics = Metrics(store)
    app.add_middleware(ObserveRequests, metrics=app.state.metrics)
    problems.install(app)
    app.include_router(operations.probes)
    for resource in _RESOURCES:
        app.include_router(resource.router)
    app.include_router(keys.project)
    pages.install(app)
    openapi.install(app)
    return app
