"""A finished job as files: exports, networks and figures."""

from collections.abc import AsyncIterator
from pathlib import Path
from typing import Annotated, Any, Literal

import orjson
from fastapi import Depends, Query, Request, Response
from fastapi.responses import StreamingResponse

from bicmine.exports import FORMATS, format_of
from bicmine.networks import graphml, network
from bicmine.plots import IMAGE_TYPES, render
from bicmine_api.downloads.schemas import ImageFormat, NetworkDownload, NetworkQuery
from bicmine_api.problems import declare
from bicmine_api.routing import Caller, Session, resource
from bicmine_store import results
from bicmine_store.models import Job
from bicmine_store.queries import owned

router = resource("downloads", prefix="/jobs/{job_id}")

_NETWORK_TYPES = {"json": "application/json", "graphml": "application/graphml+xml"}


async def _turn_to_draw(request: Request) -> AsyncIterator[None]:
    """Figures are drawn one at a time. Waiting here leaves the threads to other requests."""
    async with request.app.state.drawing:
        yield


_DRAWS = [Depends(_turn_to_draw, scope="function")]


def _file(*media_types: str) -> dict[str, Any]:
    content: dict[str, Any] = {media_type: {} for media_type in media_types}
    return {
        "response_class": Response,
        "responses": {200: {"content": content}} | declare(404, 409),
    }


@router.get("/export", **_file(*(each.media_type for each in FORMATS.values())))
def export_job(
    job_id: str,
    caller: Caller,
    session: Session,
    format: Annotated[str, Query(json_schema_extra={"enum": list(FORMATS)})] = "json",
) -> Response:
    """The whole result, streamed. `json` is the document that `bicmine run` writes."""
    job = owned(session, Job, caller.project_id, job_id)
    chosen = format_of(Path(), format)
    name = f"bicmine-{job.id}{chosen.suffix}"
    return StreamingResponse(
        chosen.chunks(results.load(session, job)),
        media_type=chosen.media_type,
        headers={"Content-Disposition": f'attachment; filename="{name}"'},
    )


@router.get("/biclusters/{rank}/network", **_file(*_NETWORK_TYPES.values()))
def get_network(
    job_id: str,
    rank: int,
    query: Annotated[NetworkDownload, Query()],
    caller: Caller,
    session: Session,
) -> Response:
    """The bicluster's genes and their neighbours, with signed edges."""
    job = owned(session, Job, caller.project_id, job_id)
    result = results.load(session, job, *query.ranks(rank))
    graph = network(result, rank, other=query.other, over=query.over)
    content = graphml(graph) if query.format == "graphml" else orjson.dumps(graph)
    return Response(content, media_type=_NETWORK_TYPES[query.format])


@router.get(
    "/biclusters/{rank}/{figure}.{format}", dependencies=_DRAWS, **_file(*IMAGE_TYPES.values())
)
def draw_bicluster(
    job_id: str,
    rank: int,
    figure: Literal["heatmap", "profiles", "enrichment", "network"],
    format: ImageFormat,
    query: Annotated[NetworkQuery, Query()],
    caller: Caller,
    session: Session,
) -> Response:
    """A figure, such as `heatmap.svg`. `other` and `over` are for the network."""
    job = owned(session, Job, caller.project_id, job_id)
    result = results.load(session, job, *query.ranks(rank))
    image = render(result, figure, rank=rank, format=format, other=query.other, over=query.over)
    return Response(image, media_type=IMAGE_TYPES[format])


@router.get("/overview.{format}", dependencies=_DRAWS, **_file(*IMAGE_TYPES.values()))
def draw_overview(job_id: str, format: ImageFormat, caller: Caller, session: Session) -> Response:
    """How the job's biclusters overlap."""
    result = results.load(session, owned(session, Job, caller.project_id, job_id))
    return Response(render(result, "overview", format=format), media_type=IMAGE_TYPES[format])
