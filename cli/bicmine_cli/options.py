"""Command options made from pydantic models, so that each parameter is defined once."""

import os
import shlex
from collections.abc import Callable, Iterable
from functools import wraps
from pathlib import Path
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import click
from click.core import ParameterSource
from pydantic import BaseModel
from pydantic.fields import FieldInfo

from bicmine.errors import InputError
from bicmine.validation import validated

Command = Callable[..., Any]

FILE = click.Path(exists=True, dir_okay=False, path_type=Path)


class _Output(click.Path):
    """A file to write. A missing or read-only folder is reported before the work, not after it."""

    def convert(self, value: Any, param: click.Parameter | None, ctx: click.Context | None) -> Any:
        path = Path(str(super().convert(value, param, ctx)))
        if not path.parent.is_dir():
            self.fail(f"the folder {path.parent} does not exist", param, ctx)
        is_stream = path.exists() and not path.is_file()
        if not is_stream and not os.access(folder := path.resolve().parent, os.W_OK):
            self.fail(f"the folder {folder} cannot be written to: choose another", param, ctx)
        return path


OUTPUT = _Output(dir_okay=False, writable=True)


def keep_inputs(*written: Path, but: Iterable[str] = ()) -> None:
    """Refuse to write over a file that the command was given, other than as a parameter `but`."""
    for name, value in click.get_current_context().params.items():
        for path in value if isinstance(value, tuple) else [value]:
            if name in ("out", *but) or not isinstance(path, Path):
                continue
            for file in filter(Path.is_file, path.iterdir() if path.is_dir() else [path]):
                if any(each.exists() and each.samefile(file) for each in written):
                    message = f"it would overwrite the input file {file}. Give another name"
                    raise click.BadParameter(message, param_hint="--out")


def model_options(
    model: type[BaseModel], into: str, *, site: bool = False, changes: bool = False
) -> Callable[[Command], Command]:
    """Add an option for each field, and pass the command one validated model as `into`.

    `site` options also take their values from the `BICMINE_*` variables that a server reads. With
    `changes`, the options have no defaults, and the command gets a dict of those that were given.
    """

    def decorate(command: Command) -> Command:
        @wraps(command)
        def with_model(**values: Any) -> Any:
            source = click.get_current_context().get_parameter_source
            fields = {name: values.pop(name) for name in model.model_fields}
            given = {k: v for k, v in fields.items() if source(k) is not ParameterSource.DEFAULT}
            try:
                values[into] = (
                    given if changes else validated(model, given, lambda n: f"{_flag(n)} ")
                )
            except InputError as error:
                raise click.UsageError(str(error)) from error
            return command(**values)

        for name, field in reversed(model.model_fields.items()):
            variable = f"BICMINE_{name.upper()}" if site else None
            _option(name, field, variable, with_default=not changes)(with_model)
        return with_model

    return decorate


def _option(
    name: str, field: FieldInfo, variable: str | None, with_default: bool
) -> Callable[[Command], Command]:
    flag = _flag(name)
    kind = _plain(field.annotation)
    settings: dict[str, Any] = {"help": field.description, "envvar": variable}
    if kind is bool:
        flags = f"{flag}/--no-{flag[2:]}" if field.default is not False else flag
        return click.option(flags, name, is_flag=True, **settings)
    if get_origin(kind) in (tuple, list):
        return click.option(flag, name, multiple=True, **settings)
    if with_default and field.default_factory is None and field.default is not None:
        settings |= {"default": field.default, "show_default": True}
    if get_origin(kind) is Literal:
        settings["type"] = click.Choice(get_args(kind))
    else:
        settings["type"] = kind if kind in (int, float) else str
    return click.option(flag, name, **settings)


def _plain(annotation: Any) -> Any:
    """The type without its constraints and without `| None`."""
    if get_origin(annotation) is Annotated:
        return _plain(get_args(annotation)[0])
    if get_origin(annotation) in (Union, UnionType):
        kinds = [kind for kind in get_args(annotation) if kind is not NoneType]
        return _plain(kinds[0]) if len(kinds) == 1 else str
    return annotation


def typed(name: str, value: Any) -> str:
    """An option and its value, for a message that advises them."""
    if isinstance(value, bool):
        return _flag(name) if value else f"leave out {_flag(name)}"
    values = value if isinstance(value, list) else [value]
    return " ".join(f"{_flag(name)} {shlex.quote(str(each))}" for each in values)


def _flag(name: str) -> str:
    return "--" + name.replace("_", "-")
