"""`bicmine convert`: write a file's matrix as it was read, and say what was read."""

from pathlib import Path

import click

from bicmine_cli.inputs import Reading, reading_options, tell_what_was_read
from bicmine_cli.options import OUTPUT, keep_inputs


@click.command()
@click.argument("file", type=click.Path(exists=True, path_type=Path))
@click.option("--out", type=OUTPUT, required=True, help="A .tsv or .csv file, or either with .gz.")
@click.option("--report", "as_json", is_flag=True, help="Print the whole report, as JSON.")
@reading_options
def convert(file: Path, out: Path, as_json: bool, reading: Reading) -> None:
    """Write FILE's matrix as it was read: one header row, gene ids first, missing cells empty."""
    from bicmine.readers.writer import write_table

    keep_inputs(out)
    dataset = reading.read(file)
    reading.limits.check_shape(*dataset.matrix.shape, False)  # a sparse matrix is written in full
    write_table(dataset.matrix, out)
    if as_json:
        click.echo(dataset.report.model_dump_json(indent=2))
    else:
        tell_what_was_read(dataset, dataset.report.hints)
