"""`bicmine export`: a stored result in another format."""

from pathlib import Path

import click

from bicmine.exports import FORMATS, format_of
from bicmine_cli.options import FILE, OUTPUT, keep_inputs


@click.command()
@click.argument("result", type=FILE)
@click.option("--out", type=OUTPUT, required=True, help="The file to write.")
@click.option("--format", type=click.Choice(list(FORMATS)), help="By default, as --out ends.")
def export(result: Path, out: Path, format: str | None) -> None:
    """Write a stored RESULT (.npz) in another format."""
    from bicmine.result import Result

    keep_inputs(out)
    (stored := Result.load(result)).save(out, format)
    chosen = format_of(out, format)
    if chosen in (FORMATS["enrichment"], FORMATS["all_terms"]) and not stored.enrichments:
        click.echo("The table is empty: apply a library with `bicmine enrich` first", err=True)
    if chosen is FORMATS["phenotypes"] and not stored.sample_sheet:
        click.echo("The table is empty: apply a sample sheet with `bicmine enrich` first", err=True)
