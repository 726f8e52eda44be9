"""`bicmine network`: a bicluster's co-expression network, as data."""

from pathlib import Path
from typing import Any, get_args

import click
import orjson

import bicmine
from bicmine import networks
from bicmine_cli.options import FILE, OUTPUT


@click.command(context_settings={"show_default": True})
@click.argument("result", type=FILE)
@click.option("--rank", default=1, help="The bicluster.")
@click.option("--other", type=int, help="The rank of a second bicluster.")
@click.option(
    "--over",
    type=click.Choice(get_args(networks.Over)),
    default="inside",
    help="Correlate over its samples, the rest, all, or the second bicluster's.",
)
@click.option(
    "--max-genes",
    type=click.IntRange(1),
    default=networks.MAX_GENES,
    help="The most genes of each bicluster.",
)
@click.option(
    "--max-neighbours",
    type=click.IntRange(0),
    default=networks.MAX_NEIGHBOURS,
    help="The most genes from outside.",
)
@click.option("--out", type=OUTPUT, required=True, help="A .graphml or .json file.")
def network(result: Path, out: Path, **choices: Any) -> None:
    """Write the co-expression network of a bicluster in a stored RESULT (.npz)."""
    suffix = out.suffix.lower()
    if suffix not in (".graphml", ".json"):
        raise click.UsageError("--out ends in .graphml or .json; `bicmine plot` draws the network")
    graph = networks.network(bicmine.Result.load(result), **choices)
    out.write_bytes(orjson.dumps(graph) if suffix == ".json" else networks.graphml(graph))
    for note in graph["notes"]:
        click.echo(f"Note: {note}", err=True)
