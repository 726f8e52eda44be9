"""What a bundle records so that its job can be run again."""

import platform
from importlib.metadata import version
from typing import Any

from bicmine import __version__
from bicmine.result import Result

MANIFEST_VERSION = 1

# Names within the bundle.
MANIFEST = "manifest.json"
DOCUMENT = "result.json"
SAMPLE_SHEET = "sample_sheet.json"


def manifest(result: Result, files: dict[str, str]) -> dict[str, Any]:
    """`files` has the SHA-256 of each other member of the bundle."""
    return {
        "manifest_version": MANIFEST_VERSION,
        "algorithm": result.algorithm,
        "parameters": result.parameters.model_dump(),
        "input": result.source,
        "libraries": [
            {"library": each.library, "digest": each.background.report["digest"], **each.source}
            for each in result.enrichments
        ],
        "versions": {
            "bicmine": __version__,
            "python": platform.python_version(),
            **{package: version(package) for package in ("numpy", "numba", "scipy")},
        },
        "files": files,
    }
