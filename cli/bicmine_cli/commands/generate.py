"""`bicmine generate`: a matrix whose biclusters are known."""

from pathlib import Path

import click

from bicmine import synthetic
from bicmine.synthetic_options import SyntheticOptions
from bicmine_cli.options import OUTPUT, model_options


@click.command()
@click.option("--out", type=OUTPUT, required=True, help="The matrix to write, as TSV.")
@model_options(SyntheticOptions, "options")
def generate(out: Path, options: SyntheticOptions) -> None:
    """Write a synthetic matrix with planted biclusters.

    The truth goes beside it, in NAME.truth.txt: for each bicluster a line of row indices and a
    line of column indices, counted from 0.
    """
    if out.suffix.lower() not in ("", ".tsv", ".txt"):
        raise click.BadParameter("the matrix is written as TSV: end it in .tsv", param_hint="--out")
    truth = synthetic.generate(**options.model_dump()).save(out)
    click.echo(
        f"Wrote {options.genes:,} genes × {options.samples:,} samples to {out}, "
        f"and the {options.biclusters} planted biclusters to {truth}",
        err=True,
    )
