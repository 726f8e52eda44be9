"""`bicmine find`: the biclusters that hold a gene, sample or term, in one result or many."""

from collections.abc import Iterator
from pathlib import Path
from typing import TYPE_CHECKING, Any

import click

import bicmine
from bicmine_cli.options import FILE

if TYPE_CHECKING:
    from bicmine.result import Result

_FIELDS = ("rank", "n_genes", "n_samples", "leading_terms", "phenotype", "genes", "samples")


@click.command()
@click.argument("results", type=FILE, nargs=-1, required=True)
@click.option("--gene", help="Holding this gene.")
@click.option("--sample", help="Holding this sample.")
@click.option("--term", help="Enriched in the term of this name or id.")
@click.option("--text", help="Holding this id, or with this text in a term or phenotype.")
@click.option("--representative", is_flag=True, default=None, help="BiBit's short list only.")
@click.option("--sort", help='A field such as n_genes; "-n_genes" for the largest first.')
def find(results: tuple[Path, ...], **filters: Any) -> None:
    """List the biclusters of stored RESULTS (.npz) that pass every filter, as a table."""
    from bicmine.exports import tables, text

    def rows() -> Iterator[dict[str, list[Any]]]:
        for path in results:
            result = bicmine.Result.load(path)
            if not len(ranks := result.select(**filters)):
                click.echo(f"{path}: {_why_none(result, filters)}", err=True)
            for run in tables.biclusters(result, ranks - 1):
                yield {"result": [str(path)] * len(run["rank"])} | {f: run[f] for f in _FIELDS}

    for chunk in text.tsv(rows()):
        click.echo(chunk, nl=False)


def _why_none(result: "Result", filters: dict[str, Any]) -> str:
    """An id that was never searched must not pass for one that is in no bicluster."""
    from bicmine.enrichment.matching import find_id
    from bicmine.readers.table import listed

    for kind, ids in (("gene", result.matrix.genes), ("sample", result.matrix.samples)):
        if (wanted := filters[kind]) and find_id(wanted, ids) is None:
            return f'"{wanted}" is not among the searched {kind}s, which are {listed(ids, 3)}'
    if filters["term"] and not result.enrichments:
        return "there are no terms yet: apply a library with `bicmine enrich`"
    if filters["term"]:
        return "no bicluster matches. --term takes a whole name, and --text a part of one"
    return result.details.get("explanation") or f"none of its {len(result):,} biclusters matches"
