"""Turn the keywords of `bicmine.ccs` and `bicmine.bibit` into a job."""

from __future__ import annotations

import os
import warnings
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import TYPE_CHECKING, Any, TypeAlias

from bicmine import notes, pipeline
from bicmine.dataset import Dataset
from bicmine.errors import InputError
from bicmine.libraries import read_library
from bicmine.libraries.library import Library
from bicmine.parameters import PARAMETERS, Algorithm, Parameters
from bicmine.readers import ReadOptions, from_memory
from bicmine.resources import Progress, Resources, no_progress
from bicmine.result import Result
from bicmine.sample_sheet import SampleSheet
from bicmine.source import Reading
from bicmine.validation import InputWarning, Model, check_names, validated

if TYPE_CHECKING:
    import pandas as pd
    from numpy.typing import NDArray

File: TypeAlias = str | os.PathLike[str]
Data: TypeAlias = "File | Dataset | pd.DataFrame | NDArray[Any]"

_OWN_KEYWORDS = ("libraries", "sample_sheet", "progress")
_FIXED_COLUMNS = ("soft", "gct")  # formats that say which columns are samples
# True of many a sound matrix, so no reason to warn.
_ORDINARY = {
    "binary",
    "ids_are_probes",
    "looks_like_levels",
    "repeated_genes",
    "unnamed_genes",
    "unnamed_samples",
}


def run_with_keywords(
    algorithm: Algorithm,
    data: Data,
    *,
    libraries: Sequence[Library | File] | Library | File | None = None,
    sample_sheet: SampleSheet | File | pd.DataFrame | None = None,
    progress: Progress = no_progress,
    **keywords: Any,
) -> Result:
    def take(model: type[Model]) -> Model:
        return validated(model, {k: v for k, v in keywords.items() if k in model.model_fields})

    for other, model in PARAMETERS.items():
        for name in keywords:
            if name in model.model_fields and name not in PARAMETERS[algorithm].model_fields:
                raise InputError(
                    f"{name} is a keyword of bicmine.{other}, not of bicmine.{algorithm}"
                )
    if not callable(progress):
        raise InputError(
            "progress takes a function of a stage and the fraction done, such as print"
        )
    models = PARAMETERS[algorithm], ReadOptions, Resources
    check_names(keywords, [*_OWN_KEYWORDS, *(name for m in models for name in m.model_fields)])
    parameters: Parameters = take(PARAMETERS[algorithm])
    options, resources = take(ReadOptions), take(Resources)

    dataset, source = _dataset(data, options)
    if sample_sheet is not None:
        dataset = replace(dataset, sample_sheet=_sheet(sample_sheet, dataset.matrix.samples))
    loaded = _libraries(libraries)
    hints = [hint for hint in notes.open_hints(dataset, parameters) if hint.code not in _ORDINARY]
    _warn(
        *(() if dataset.report.format in _FIXED_COLUMNS else notes.set_aside(dataset.report)),
        *(notes.with_remedy(hint, "{}={!r}".format) for hint in hints),
        *notes.unmatched_samples(dataset.sample_sheet),
    )
    result = pipeline.run(dataset, parameters, loaded, resources, progress, source)
    _warn(*result.summary()["warnings"])
    return result


def _dataset(data: Data, options: ReadOptions) -> tuple[Dataset, dict[str, Any] | None]:
    """The dataset, and the result's `source`."""
    if isinstance(data, str | os.PathLike):
        reading, path = Reading(options), Path(data).expanduser()
        return reading.read(path), reading.describe(path)
    if not isinstance(data, Dataset):
        return from_memory(data, options), None
    if given := ", ".join(sorted(options.model_fields_set)):
        raise InputError(f"a Dataset has been read already: give its file, or leave out {given}")
    return data, None


def _sheet(sheet: SampleSheet | File | pd.DataFrame, samples: list[str]) -> SampleSheet:
    from bicmine.readers.sample_sheets import read_sample_sheet

    if isinstance(sheet, SampleSheet):
        return sheet
    if isinstance(sheet, str | os.PathLike):
        return read_sample_sheet(Path(sheet).expanduser(), samples)
    if not hasattr(sheet, "to_csv"):
        raise InputError(
            "sample_sheet is a path or a pandas DataFrame with a row for each sample, not a "
            f"{type(sheet).__name__}"
        )
    with TemporaryDirectory(prefix="bicmine-sheet-") as folder:  # so that a file's rules apply
        sheet.to_csv(path := Path(folder, "sample_sheet"), sep="\t")
        return read_sample_sheet(path, samples)


def _libraries(given: Sequence[Library | File] | Library | File | None) -> list[Library]:
    if isinstance(given, Library | str | os.PathLike):
        given = [given]
    libraries = list(given or ())
    if isinstance(given, dict) or not all(
        isinstance(each, Library | str | os.PathLike) for each in libraries
    ):
        raise InputError("libraries takes paths of GMT files, or what bicmine.read_library returns")
    return [each if isinstance(each, Library) else read_library(Path(each)) for each in libraries]


def _warn(*messages: str) -> None:
    for message in messages:
        warnings.warn(message, InputWarning, stacklevel=4)  # at the call of `ccs` or `bibit`
