"""What to tell someone who runs a job without having seen the dataset's report."""

from collections.abc import Callable, Iterator
from typing import Any, TypeAlias

from bicmine.dataset import Dataset
from bicmine.parameters import CcsParameters, Parameters
from bicmine.readers.table import listed
from bicmine.report import Hint, Report
from bicmine.sample_sheet import SampleSheet

Spelling: TypeAlias = Callable[[str, Any], str]
"""An option and its value, as the user would type them."""

_ONLY_FOR_CCS = {"binary", "too_few_samples"}
# A job settles these itself, and its result says how.
_SETTLED = {"looks_like_counts", "not_logarithms", "negative_values"}


def set_aside(report: Report) -> Iterator[str]:
    for kind, parts in (("Columns", report.columns_set_aside), ("Rows", report.rows_set_aside)):
        if parts:
            yield f"{kind} set aside: {listed([part.name for part in parts], 12)}."


def unmatched_samples(sheet: SampleSheet | None) -> Iterator[str]:
    if sheet and sheet.only_in_matrix:
        spare = f" Its other rows are {listed(sheet.only_in_sheet)}." if sheet.only_in_sheet else ""
        yield (
            f"The sample sheet has no row for {listed(sheet.only_in_matrix)}, which phenotype "
            f"tests will leave out.{spare}"
        )


def open_hints(dataset: Dataset, parameters: Parameters) -> list[Hint]:
    """The hints that bear on this job, and that its parameters do not answer already."""
    skipped = _SETTLED if isinstance(parameters, CcsParameters) else _SETTLED | _ONLY_FOR_CCS
    return [
        hint
        for hint in dataset.report.hints
        if hint.code not in skipped and parameters.model_fields_set.isdisjoint(hint.parameters)
    ]


def with_remedy(hint: Hint, spell: Spelling) -> str:
    """The message, and the options that read or search the file the other way."""
    if level := hint.parameters.get("max_level"):
        return f"{hint.message} For that: {spell('max_level', level)}"
    options = " ".join(spell(name, value) for name, value in hint.options.items())
    return f"{hint.message} To read it otherwise: {options}" if options else hint.message
