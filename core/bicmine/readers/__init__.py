"""Read a matrix from the files that labs have, and say what was read."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

from bicmine.readers.options import Limits, ReadOptions

if TYPE_CHECKING:
    from bicmine.readers.formats import from_memory, read

__all__ = ["Limits", "ReadOptions", "from_memory", "read"]


def __getattr__(name: str) -> Any:
    """Import the readers on first use, so that the options do not wait for numpy."""
    if name not in __all__:
        raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
    return getattr(import_module("bicmine.readers.formats"), name)
