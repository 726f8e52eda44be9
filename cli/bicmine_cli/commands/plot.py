"""`bicmine plot`: a figure of a stored result."""

from pathlib import Path
from typing import Any

import click

import bicmine
from bicmine.plots import FIGURES, render
from bicmine_cli.options import FILE, OUTPUT


@click.command()
@click.argument("figure", type=click.Choice(FIGURES))
@click.argument("result", type=FILE)
@click.option("--rank", default=1, show_default=True, help="The bicluster to draw.")
@click.option("--other", type=int, help="In the network, the rank of a second bicluster.")
@click.option(
    "--over",
    type=click.Choice(["inside", "outside", "all", "other"]),
    help="In the network, draw one panel, over these samples.",
)
@click.option("--out", type=OUTPUT, required=True, help="An .svg, .png or .pdf file.")
def plot(figure: str, result: Path, rank: int, other: int | None, over: Any, out: Path) -> None:
    """Draw a figure of a stored RESULT (.npz)."""
    if figure != "network" and (other or over):
        raise click.UsageError("--other and --over go with the network figure")
    format = out.suffix.removeprefix(".").lower()
    out.write_bytes(
        render(bicmine.Result.load(result), figure, rank, format, other=other, over=over)
    )
