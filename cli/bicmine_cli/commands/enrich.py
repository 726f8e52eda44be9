"""`bicmine enrich`: what a stored result's biclusters mean, without searching again."""

from pathlib import Path
from typing import Any

import click
import orjson

import bicmine
from bicmine.exports import FORMATS
from bicmine_cli.options import FILE, OUTPUT

_ASPECTS = click.Choice(["biological_process", "molecular_function", "cellular_component"])


@click.command()
@click.argument("result", type=FILE)
@click.option("--library", "libraries", type=FILE, multiple=True, help="A GMT file. Repeatable.")
@click.option("--annotations", type=FILE, help="A GAF file of GO annotations.")
@click.option("--ontology", type=FILE, help="The OBO file that goes with --annotations.")
@click.option("--aspect", type=_ASPECTS, help="Only this branch of the ontology.")
@click.option("--sample-sheet", type=FILE, help="A table or CLS file that describes the samples.")
@click.option("--rank", type=int, help="Print this bicluster, tested now if it has not been.")
@click.option("--out", type=OUTPUT, help="Save the new result here. It may be RESULT itself.")
@click.option("--format", type=click.Choice(list(FORMATS)), help="By default, as --out ends.")
def enrich(
    result: Path,
    libraries: tuple[Path, ...],
    annotations: Path | None,
    ontology: Path | None,
    aspect: Any,
    sample_sheet: Path | None,
    rank: int | None,
    out: Path | None,
    format: str | None,
) -> None:
    """Apply gene-set libraries or a sample sheet to a stored RESULT (.npz).

    Prints each library's summary as JSON: how its genes matched, and how much is enriched.
    """
    from bicmine import enrichment, phenotypes

    if (ontology or aspect) and not annotations:
        raise click.UsageError("--ontology and --aspect go with --annotations")
    enriched = bicmine.Result.load(result)
    for path in libraries:
        enriched = enrichment.enrich(enriched, bicmine.read_library(path))
    if annotations:
        library = bicmine.read_library(annotations, ontology=ontology, aspect=aspect)
        enriched = enrichment.enrich(enriched, library)
    if sample_sheet:
        from bicmine.readers.sample_sheets import read_sample_sheet

        sheet = read_sample_sheet(sample_sheet, enriched.matrix.samples)
        enriched = phenotypes.with_sample_sheet(enriched, sheet)

    summary = enriched.summary()
    shown = summary["libraries"] if rank is None else enriched.record(rank)
    if out:
        enriched.save(out, format)
    click.echo(orjson.dumps(shown, option=orjson.OPT_INDENT_2))
    for warning in summary["warnings"]:
        click.echo(f"Warning: {warning}", err=True)
