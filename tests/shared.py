"""The public data and right answers that tests read. They are not part of the project."""

import os
from pathlib import Path

import pytest

FOLDER = Path(os.environ.get("BICMINE_SHARED", Path(__file__).parents[2] / "shared"))


def shared(relative):
    """The path of a file in that folder. The test is skipped only if the whole folder is absent."""
    if not FOLDER.is_dir():
        pytest.skip(f"no public test data at {FOLDER}: set BICMINE_SHARED to its folder")
    return FOLDER / relative
