"""Find biclusters: groups of genes that act together in only some samples.

>>> result = bicmine.ccs("expression.tsv", threshold=0.8)
>>> result.to_frame()
"""

from importlib import import_module
from typing import Any

from bicmine.bibit import bibit
from bicmine.ccs import ccs
from bicmine.errors import InputError

__version__ = "0.1.0"

# Imported on first use, so that `bicmine --help` does not wait for numpy.
_HOMES = {
    "Dataset": "bicmine.dataset",
    "InputWarning": "bicmine.validation",
    "Matrix": "bicmine.matrix",
    "Result": "bicmine.result",
    "generate": "bicmine.synthetic",
    "read": "bicmine.readers",
    "read_library": "bicmine.libraries",
    "score": "bicmine.scoring",
}

__all__ = ["InputError", "__version__", "bibit", "ccs"]
__all__.extend(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'bicmine' has no attribute {name!r}")
    return getattr(import_module(_HOMES[name]), name)
