"""Turn the keywords of `bicmine.ccs` and `bicmine.bibit` into a job."""

from __future__ import annotations

import os
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeAlias

from bicmine import pipeline
from bicmine.dataset import Dataset
from bicmine.libraries import read_library
from bicmine.libraries.library import Library
from bicmine.parameters import PARAMETERS, Algorithm
from bicmine.readers import from_memory, read
from bicmine.resources import Progress, Resources, no_progress
from bicmine.result import Result
from bicmine.sample_sheet import SampleSheet
from bicmine.source import Reading

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import NDArray

File: TypeAlias = str | os.PathLike[str]
Data: TypeAlias = "File | Dataset | pd.DataFrame | NDArray[Any]"


def run_with_keywords(
    algorithm: Algorithm,
    data: Data,
    *,
    libraries: Sequence[Library | File] | Library | File = (),
    sample_sheet: SampleSheet | File | None = None,
    progress: Progress = no_progress,
    **keywords: Any,
) -> Result:
    site = {name: keywords.pop(name) for name in Resources.model_fields if name in keywords}
    parameters, resources = PARAMETERS[algorithm](**keywords), Resources(**site)

    source = None
    if isinstance(data, str | os.PathLike):
        dataset, source = read(Path(data)), Reading().describe(Path(data))
    else:
        dataset = data if isinstance(data, Dataset) else from_memory(data)
    if isinstance(sample_sheet, str | os.PathLike):
        from bicmine.readers.sample_sheets import read_sample_sheet

        sample_sheet = read_sample_sheet(Path(sample_sheet), dataset.matrix.samples)
    dataset = replace(dataset, sample_sheet=sample_sheet or dataset.sample_sheet)

    if isinstance(libraries, Library | str | os.PathLike):
        libraries = [libraries]
    loaded = [each if isinstance(each, Library) else read_library(Path(each)) for each in libraries]
    return pipeline.run(dataset, parameters, loaded, resources, progress, source)
