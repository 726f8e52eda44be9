"""Every error as an RFC 9457 problem document."""

import errno
import logging
from http import HTTPStatus
from typing import Any

from fastapi import FastAPI, Request
from fastapi.exceptions import RequestValidationError
from fastapi.responses import JSONResponse
from pydantic import BaseModel, Field, ValidationError
from sqlalchemy.exc import IntegrityError, OperationalError
from starlette.exceptions import HTTPException

from bicmine.errors import InputError, LimitError
from bicmine_store.errors import (
    ConflictError,
    ForbiddenError,
    InFlightError,
    NotFoundError,
    QueueFullError,
)

MEDIA_TYPE = "application/problem+json"

log = logging.getLogger(__name__)

_STATUSES: dict[type[Exception], int] = {
    ForbiddenError: 403,
    NotFoundError: 404,
    ConflictError: 409,
    LimitError: 413,
    InputError: 422,
    QueueFullError: 429,
}

_RETRY_AFTER: dict[type[Exception], int] = {InFlightError: 1, QueueFullError: 30}

# What each status means, and a `detail` that it might have.
_MEANINGS = {
    400: ("The body cannot be parsed.", "There was an error parsing the body"),
    401: ("There is no valid key.", "the key is unknown, expired or revoked"),
    403: ("The key lacks the right.", "this key may only read"),
    404: ("This project has no such thing.", "this project has no job '42'"),
    409: (
        "It cannot be done in the present state. With `Retry-After`, it is in flight already.",
        "the job is running, so it has no result",
    ),
    413: ("The request is past a limit or a quota.", "the grid makes more than 10,000 jobs"),
    422: ("The input cannot be used.", 'line 212, column "S7": "n.d." is not a number'),
    429: ("The project has too many queued jobs.", "the project may have 500 queued jobs"),
    500: ("The server failed.", "the server failed; its log says why"),
    503: ("The database cannot be reached.", "the database cannot be reached just now: try again"),
    507: ("The server's disk is full.", "the server's disk is full, and nothing was stored"),
}


class Fault(BaseModel):
    field: str
    message: str


class Problem(BaseModel):
    type: str = "about:blank"
    title: str
    status: int
    detail: str = Field(description="What was wrong, where, and what to do.")
    line: int | None = Field(None, description="The line of the file, from 1.")
    column: str | None = Field(None, description="The name of the file's column.")
    excerpt: dict[str, str] | None = Field(None, description="That line's cells, by column.")
    errors: list[Fault] | None = Field(None, description="Each field that is not valid.")


def declare(*statuses: int) -> dict[int | str, dict[str, Any]]:
    """An endpoint's `responses`."""
    responses: dict[int | str, dict[str, Any]] = {}
    for status in statuses:
        meaning, detail = _MEANINGS[status]
        example = problem(status, detail).model_dump(exclude_none=True)
        content = {"schema": {"$ref": "#/components/schemas/Problem"}, "example": example}
        responses[status] = {"description": meaning, "content": {MEDIA_TYPE: content}}
        if status in (409, 429):
            pause = {"description": "Seconds to wait.", "schema": {"type": "integer"}}
            responses[status]["headers"] = {"Retry-After": pause}
    return responses


def problem(status: int, detail: str, **facts: Any) -> Problem:
    # A refused text may hold half of a surrogate pair, which has no UTF-8.
    detail = detail.encode(errors="replace").decode()
    return Problem(title=HTTPStatus(status).phrase, status=status, detail=detail, **facts)


def describe(error: Exception) -> Problem:
    """What to tell the user about an error."""
    if isinstance(error, HTTPException) and isinstance(error.__cause__, OSError):
        error = error.__cause__  # FastAPI takes a failure to save an upload for a bad body
    if isinstance(error, HTTPException):
        return problem(error.status_code, error.detail)
    if isinstance(error, RequestValidationError | ValidationError):
        faults = [_fault(fault) for fault in error.errors()]
        return problem(422, "; ".join(f"{f.field}: {f.message}" for f in faults), errors=faults)
    for kind, status in _STATUSES.items():
        if isinstance(error, kind):
            place = {name: getattr(error, name, None) for name in ("line", "column", "excerpt")}
            return problem(status, str(error), **place)
    if isinstance(error, IntegrityError):
        return problem(409, "something that the request refers to was just changed or deleted")
    log.error("a request failed", exc_info=error)
    if isinstance(error, OperationalError):
        return problem(503, "the database cannot be reached just now: try again")
    if isinstance(error, OSError) and error.errno in (errno.ENOSPC, errno.EDQUOT):
        return problem(507, "the server's disk is full, and nothing was stored")
    return problem(500, "the server failed; its log says why")


def _fault(fault: Any) -> Fault:
    # The place starts with the part of the request, and names the algorithm whose model was used.
    skipped = {"body", "query", "path", "header", "ccs", "bibit", "as_list", "as_grid"}
    place = ".".join(str(part) for part in fault["loc"] if part not in skipped)
    message = fault["msg"].removeprefix("Value error, ")
    if fault["type"] == "extra_forbidden":
        message = "there is no such field"
    elif fault["type"] == "json_invalid":
        place, message = "", f"not valid JSON: {fault['ctx']['error']} at character {place}"
    text = [part.encode(errors="replace").decode() for part in (place or "body", message)]
    return Fault(field=text[0], message=text[1])


def respond(error: Exception) -> JSONResponse:
    described = describe(error)
    document = described.model_dump(exclude_none=True)
    pause = _RETRY_AFTER.get(type(error))
    headers = {"Retry-After": str(pause)} if pause else getattr(error, "headers", None)
    return JSONResponse(document, described.status, headers, MEDIA_TYPE)


def install(app: FastAPI) -> None:
    async def handle(request: Request, error: Exception) -> JSONResponse:
        return respond(error)

    expected = (HTTPException, RequestValidationError, IntegrityError, OperationalError, OSError)
    for kind in (*_STATUSES, *expected, Exception):
        app.add_exception_handler(kind, handle)
