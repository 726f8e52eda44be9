"""`bicmine enrich`: what a stored result's biclusters mean, without searching again."""

from pathlib import Path
from typing import Any

import click
import orjson

import bicmine
from bicmine.exports import FORMATS, format_of
from bicmine.parameters import EnrichmentParameters
from bicmine_cli.options import FILE, OUTPUT, keep_inputs, model_options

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
@model_options(EnrichmentParameters, "changes", changes=True)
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
    changes: dict[str, Any],
) -> None:
    """Apply gene-set libraries or a sample sheet to a stored RESULT (.npz).

    Prints each library's summary as JSON: how its genes matched, and how much is enriched. The
    universe and the term sizes are the result's, unless they are given.
    """
    from bicmine import enrichment, notes, phenotypes

    if (ontology or aspect) and not annotations:
        raise click.UsageError("--ontology and --aspect go with --annotations")
    if out:
        keep_inputs(out, but=["result"] if format_of(out, format) is FORMATS["npz"] else [])
    stored = bicmine.Result.load(result)
    added = [bicmine.read_library(path) for path in libraries]
    if annotations:
        added.append(bicmine.read_library(annotations, ontology=ontology, aspect=aspect))
    enriched = enrichment.enrich(stored, *added, **changes)
    if sample_sheet:
        from bicmine.readers.sample_sheets import read_sample_sheet

        sheet = read_sample_sheet(sample_sheet, enriched.matrix.samples)
        enriched = phenotypes.with_sample_sheet(enriched, sheet)

    summary = enriched.summary()
    shown = summary["libraries"] if rank is None else enriched.record(rank)
    if out:
        enriched.save(out, format)
    click.echo(orjson.dumps(shown, option=orjson.OPT_INDENT_2))
    for warning in (*summary["warnings"], *notes.unmatched_samples(enriched.sample_sheet)):
        click.echo(f"Warning: {warning}", err=True)
    if not out and rank is None and (added or sample_sheet):
        click.echo(f"Nothing was saved: to keep this, add --out {result}", err=True)
