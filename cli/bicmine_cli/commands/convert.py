"""`bicmine convert`: write a file's matrix as it was read, and say what was read."""

from collections.abc import Iterator
from pathlib import Path

import click

from bicmine.report import Report
from bicmine_cli.inputs import Reading, reading_options
from bicmine_cli.options import OUTPUT


@click.command()
@click.argument("file", type=click.Path(exists=True, path_type=Path))
@click.option("--out", type=OUTPUT, required=True, help="A .tsv or .csv file, or either with .gz.")
@click.option("--report", "as_json", is_flag=True, help="Print the whole report, as JSON.")
@reading_options
def convert(file: Path, out: Path, as_json: bool, reading: Reading) -> None:
    """Write FILE's matrix as it was read: one header row, gene ids first, missing cells empty."""
    from bicmine.readers.writer import write_table

    if out.exists() and out.samefile(file):
        raise click.UsageError("--out is the input file. Give another name")
    dataset = reading.read(file)
    reading.limits.check_shape(*dataset.matrix.shape, False)  # a sparse matrix is written in full
    write_table(dataset.matrix, out)
    if as_json:
        click.echo(dataset.report.model_dump_json(indent=2))
    else:
        click.echo("\n".join(_summary(dataset.report)), err=True)


def _summary(report: Report) -> Iterator[str]:
    from bicmine.readers.table import listed

    yield (
        f"Read {report.n_genes:,} genes × {report.n_samples:,} samples as {report.format}. Values "
        f"are from {report.minimum:g} to {report.maximum:g}; {report.missing_cells:,} are missing."
    )
    for kind, parts in (("Columns", report.columns_set_aside), ("Rows", report.rows_set_aside)):
        if parts:
            yield f"{kind} set aside: {listed([part.name for part in parts], 12)}."
    yield from (hint.message for hint in report.hints)
