"""`bicmine find`: the biclusters that hold a gene, sample or term, in one result or many."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import click

import bicmine
from bicmine_cli.options import FILE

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
            for run in tables.biclusters(result, result.select(**filters) - 1):
                yield {"result": [str(path)] * len(run["rank"])} | {f: run[f] for f in _FIELDS}

    for chunk in text.tsv(rows()):
        click.echo(chunk, nl=False)
