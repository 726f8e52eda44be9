"""Keywords as a model, with mistakes named in the words of whoever typed them."""

from collections.abc import Callable, Iterable, Mapping
from difflib import get_close_matches
from typing import Any, TypeVar

from pydantic import BaseModel, ValidationError

from bicmine.errors import InputError

Model = TypeVar("Model", bound=BaseModel)


class InputWarning(UserWarning):
    """The input can be used, but may not be what was meant."""


def check_names(given: Iterable[str], known: Iterable[str]) -> None:
    known = list(known)
    for name in given:
        if name not in known:
            close = " or ".join(get_close_matches(name, known, 2))
            advice = f"did you mean {close}?" if close else f"choose from {', '.join(known)}"
            raise InputError(f'there is no keyword "{name}": {advice}')


def validated(
    model: type[Model], values: Mapping[str, Any], spell: Callable[[str], str] = "{}=".format
) -> Model:
    """`spell` gives what was typed before a field's value."""
    check_names(values, model.model_fields)
    try:
        return model(**values)
    except ValidationError as error:
        faults = []
        for fault in error.errors():
            reason = fault["msg"].removeprefix("Value error, ").replace("Input should", "should")
            if fault["loc"]:
                reason = f"{spell(str(fault['loc'][0]))}{fault['input']!r}: {reason}"
            faults.append(reason)
        raise InputError("; ".join(faults)) from None
