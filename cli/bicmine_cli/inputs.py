"""The options that say how to read a matrix, shared by the commands that take one."""

from functools import wraps
from typing import TYPE_CHECKING, Any

import click

from bicmine.readers.options import Limits, ReadOptions
from bicmine.source import SIDE_FILES, Reading
from bicmine_cli.options import FILE, Command, model_options, typed

if TYPE_CHECKING:
    from bicmine.dataset import Dataset
    from bicmine.report import Hint

__all__ = ["Reading", "reading_options", "side_file_options", "tell_what_was_read"]


def reading_options(command: Command) -> Command:
    """Add the options, and pass the command a `Reading` as `reading`."""

    @wraps(command)
    def with_reading(*, read_options: ReadOptions, limits: Limits, **values: Any) -> Any:
        files = {name: path for name in SIDE_FILES if (path := values.pop(name))}
        return command(reading=Reading(read_options, limits, files), **values)

    decorated = model_options(Limits, "limits", site=True)(with_reading)
    return model_options(ReadOptions, "read_options")(side_file_options(decorated))


def side_file_options(command: Command) -> Command:
    for name, meaning in reversed(SIDE_FILES.items()):
        click.option("--" + name.replace("_", "-"), type=FILE, help=meaning)(command)
    return command


def tell_what_was_read(dataset: "Dataset", hints: "list[Hint]") -> None:
    from bicmine import notes

    report = dataset.report
    lines = [
        f"Read {report.n_genes:,} genes × {report.n_samples:,} samples as {report.format}. Values "
        f"are from {report.minimum:g} to {report.maximum:g}; {report.missing_cells:,} are missing.",
        *notes.set_aside(report),
        *(notes.with_remedy(hint, typed) for hint in hints),
        *notes.unmatched_samples(dataset.sample_sheet),
    ]
    click.echo("\n".join(lines), err=True)
