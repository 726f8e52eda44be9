"""A form's controls, made from a pydantic model, and a posted form as that model's fields."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cache
from typing import Any

from pydantic import BaseModel, ValidationError
from starlette.datastructures import FormData, UploadFile

from bicmine.errors import InputError
from bicmine_api.problems import Problem
from bicmine_store.errors import ConflictError, QueueFullError

REFUSALS = (InputError, ValidationError, ConflictError, QueueFullError)
"""What the user can mend in the form, which is then shown again as it was filled in."""

_KINDS = {"boolean": "checkbox", "integer": "number", "number": "number", "array": "lines"}


@dataclass(frozen=True)
class Control:
    """`name` is the model's `field` after the form's prefix."""

    name: str
    field: str
    kind: str
    description: str
    value: Any
    choices: list[str]
    optional: bool
    is_default: bool
    error: str | None


def controls(
    model: type[BaseModel],
    values: Mapping[str, Any],
    problem: Problem | None = None,
    prefix: str = "",
) -> list[Control]:
    faults = problem.errors or [] if problem else []
    errors = {fault.field.rpartition("parameters.")[2]: fault.message for fault in faults}
    made = []
    for field, schema in _properties(model).items():
        default = schema.get("default")
        typed, value = schema.get("anyOf", [schema])[0], values.get(field, default)
        made.append(
            Control(
                name=prefix + field,
                field=field,
                kind="select" if "enum" in typed else _KINDS.get(typed.get("type"), "text"),
                description=schema.get("description", ""),
                value=_as_typed(value),
                choices=typed.get("enum", []),
                optional=default is None,
                is_default=_as_typed(value) == _as_typed(default),
                error=errors.get(field),
            )
        )
    return made


def filled_in(model: type[BaseModel], form: FormData, prefix: str = "") -> dict[str, Any]:
    """The model's fields that the form gives. One that is left empty takes its default."""
    given: dict[str, Any] = {}
    for control in controls(model, {}, prefix=prefix):
        text = form.get(control.name)
        if isinstance(text, str) and text.strip():
            lines = [line.strip() for line in text.splitlines() if line.strip()]
            given[control.field] = lines if control.kind == "lines" else text.strip()
    return given


def given(form: FormData, *names: str) -> dict[str, Any]:
    """Those of the named texts and files that are not left empty."""
    values = {name: form[name] for name in names if name in form}
    return {
        name: value
        for name, value in values.items()
        if (value.filename if isinstance(value, UploadFile) else value.strip())
    }


@cache
def _properties(model: type[BaseModel]) -> dict[str, Any]:
    return dict(model.model_json_schema()["properties"])


def _as_typed(value: Any) -> Any:
    if isinstance(value, bool):
        return value
    if isinstance(value, list):
        return "\n".join(value)
    if isinstance(value, float):
        return str(value).removesuffix(".0")
    return "" if value is None else str(value)
