"""The options that say how to read a matrix, shared by the commands that take one."""

from __future__ import annotations

from dataclasses import dataclass, replace
from functools import wraps
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

from bicmine.readers import read
from bicmine.readers.options import Limits, ReadOptions
from bicmine_cli.options import FILE, Command, model_options

if TYPE_CHECKING:
    from bicmine.dataset import Dataset

_SIDE_FILES = {
    "probe_table": "A table of probe ids and the genes that they stand for.",
    "gene_names": "A file of gene names, one a line, for a matrix that has none.",
    "sample_names": "A file of sample names, one a line, for a matrix that has none.",
    "sample_sheet": "A table or CLS file that describes the samples.",
}


@dataclass(frozen=True)
class Reading:
    options: ReadOptions
    limits: Limits
    side_files: dict[str, Path]

    def read(self, path: Path) -> Dataset:
        from bicmine.readers.sample_sheets import read_sample_sheet

        files: dict[str, Any] = dict(self.side_files)
        sheet = files.pop("sample_sheet", None)
        dataset = read(path, self.options, limits=self.limits, **files)
        if sheet is None:
            return dataset
        return replace(dataset, sample_sheet=read_sample_sheet(sheet, dataset.matrix.samples))


def reading_options(command: Command) -> Command:
    """Add the options, and pass the command a `Reading` as `reading`."""

    @wraps(command)
    def with_reading(*, read_options: ReadOptions, limits: Limits, **values: Any) -> Any:
        files = {name: path for name in _SIDE_FILES if (path := values.pop(name))}
        return command(reading=Reading(read_options, limits, files), **values)

    decorated = model_options(Limits, "limits", site=True)(with_reading)
    for name, meaning in reversed(_SIDE_FILES.items()):
        click.option("--" + name.replace("_", "-"), type=FILE, help=meaning)(decorated)
    return model_options(ReadOptions, "read_options")(decorated)
