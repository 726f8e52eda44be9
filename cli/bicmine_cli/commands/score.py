"""`bicmine score`: recovery and relevance of a result."""

from pathlib import Path
from zipfile import is_zipfile

import click
import orjson

import bicmine
from bicmine import InputError, scoring
from bicmine_cli.options import FILE


@click.command()
@click.argument("result", type=FILE)
@click.argument("truth", type=FILE)
@click.option(
    "--matrix", type=FILE, help="The searched file. By default NAME.tsv, beside NAME.truth.txt."
)
def score(result: Path, truth: Path, matrix: Path | None) -> None:
    """Compare a RESULT (.json or .npz) with the planted biclusters in TRUTH.

    Prints recovery (how well each true bicluster was found) and relevance (how true each found
    one is), from 0 to 1, as JSON.
    """
    true_blocks = scoring.read_truth(truth)
    if is_zipfile(result):
        click.echo(orjson.dumps(scoring.score(bicmine.Result.load(result), true_blocks)._asdict()))
        return
    matrix = matrix or truth.with_name(truth.name.removesuffix(scoring.TRUTH_SUFFIX) + ".tsv")
    if not matrix.is_file():
        raise InputError(
            f"the result has ids and the truth has indices, so the matrix is needed to match "
            f"them, but there is no {matrix}. Name it with --matrix"
        )
    found = scoring.read_found(result, bicmine.read(matrix).matrix)
    click.echo(orjson.dumps(scoring.score(found, true_blocks)._asdict()))
