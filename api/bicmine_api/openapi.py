"""What the OpenAPI document says beyond what FastAPI can read from the endpoints."""

from typing import Any

from fastapi import FastAPI

from bicmine_api import examples
from bicmine_api.problems import Problem
from bicmine_api.webhooks.schemas import Message

DESCRIPTION = """\
Send `Authorization: Bearer KEY`; `bicmine keys create PROJECT` makes a key.
Upload a matrix to `/v1/datasets`, submit a job to `/v1/jobs`, wait for it with `?wait=30`, and read
its biclusters. Errors are RFC 9457 problem documents. Lists take `limit` and `cursor`.
"""


def install(app: FastAPI) -> None:
    @app.webhooks.post("ended", operation_id="ended", status_code=204, tags=["webhooks"])
    def job_or_batch_ended(message: Message) -> None:
        """Answer with any 2xx within 15 s. Otherwise the message comes again, for a day."""

    generate = app.openapi

    def openapi() -> dict[str, Any]:
        return app.openapi_schema or _complete(generate())

    app.openapi = openapi  # type: ignore[method-assign]


def _complete(document: dict[str, Any]) -> dict[str, Any]:
    schemas = document["components"]["schemas"]
    # `problems.declare` refers to a schema that no endpoint returns.
    problem = Problem.model_json_schema(ref_template="#/components/schemas/{model}")
    schemas |= {**problem.pop("$defs"), "Problem": problem}
    # FastAPI's own kind of error, which it also expects of a webhook's receiver.
    del document["webhooks"]["ended"]["post"]["responses"]["422"]
    del schemas["HTTPValidationError"], schemas["ValidationError"]

    for name, example in examples.ANSWERS.items():
        schemas[name]["examples"] = [example]
    # Otherwise /docs fills a form's optional fields with "string" and 0, and sends those.
    for form in ("DatasetForm", "JobUpload", "LibraryForm"):
        for field in schemas[form]["properties"].values():
            if {"type": "null"} in field.get("anyOf", []):
                field["examples"] = [""]
    del schemas["JobUpload"]["properties"]["job"]["contentMediaType"]  # or it asks for a file
    for methods in document["paths"].values():
        for operation in methods.values():
            if bodies := examples.REQUESTS.get(operation["operationId"]):
                named = {name: {"value": body} for name, body in bodies.items()}
                operation["requestBody"]["content"]["application/json"]["examples"] = named
    return document
