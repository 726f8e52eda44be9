"""Tab-separated exports: the tables, and the biclusters as gene sets (GMT)."""

from collections.abc import Iterator

import numpy as np

from bicmine.exports import tables
from bicmine.printable import printable
from bicmine.ragged import genes_of
from bicmine.records import runs
from bicmine.result import Result

# A cell that a spreadsheet would run as a formula, or turn into a date (SEPT2, 1-2) or another
# number (01005, 2310009E13, a barcode). An apostrophe before it keeps it text.
_MONTH = "jan|feb|mar|march|apr|april|may|jun|jul|aug|sep|sept|oct|nov|dec"
_DATE = rf"(?:{_MONTH})-?\d\d?|\d\d?-(?:{_MONTH})|\d+(?:[-/:]\d+){{1,2}}"
_MISREAD = rf"(?i)^(\s*[=+\-@]|(?:{_DATE}|0\d+|\d+e\d+|\d{{12,}})$)"


def biclusters(result: Result) -> Iterator[bytes]:
    return tsv(tables.biclusters(result, result.positions()))


def enrichment(result: Result) -> Iterator[bytes]:
    return tsv(tables.enrichment(result))


def all_terms(result: Result) -> Iterator[bytes]:
    return tsv(tables.enrichment(result, all_terms=True))


def phenotypes(result: Result) -> Iterator[bytes]:
    return tsv(tables.phenotypes(result))


def tsv(table: tables.Table) -> Iterator[bytes]:
    import polars as pl

    text = pl.col(pl.String)
    guarded = pl.when(text != "").then(text.str.replace(_MISREAD, "'$1"))
    for number, run in enumerate(table):
        frame = pl.DataFrame(run).with_columns(guarded)
        yield frame.write_csv(separator="\t", include_header=not number).encode()


def gmt(result: Result) -> Iterator[bytes]:
    """Ids are written as they are: programs read this format, and match them exactly."""
    ids = np.array([printable(gene) for gene in result.matrix.genes], object)
    for run in runs(result, result.positions()):
        lists = map("\t".join, genes_of(result.biclusters, run).lists(ids))
        yield "".join(
            f"bicluster_{rank}\t{result.algorithm}\t{genes}\n"
            for rank, genes in zip((run + 1).tolist(), lists, strict=True)
        ).encode()
