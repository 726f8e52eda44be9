"""A result as flat tables, a run of rows at a time. The TSV and XLSX exports write these."""

from collections.abc import Iterable, Iterator
from itertools import islice

from bicmine.ragged import Indices
from bicmine.records import Columns, Record, columns, runs
from bicmine.result import Result

# With the space, a spreadsheet takes no list for a number or a date.
SEPARATOR = ", "

_TERM_FIELDS = (
    *("rank", "library", "term", "description", "overlap", "term_genes", "bicluster_genes"),
    *("fold", "p_value", "fdr", "genes"),
)
_TEST_FIELDS = (
    *("rank", "column", "value", "test", "direction", "n_inside", "n_outside"),
    *("inside", "outside", "p_value", "fdr"),
)
_ROWS_AT_ONCE = 4096

Table = Iterator[Columns]  # at least one run, so that an empty table has its header


def biclusters(result: Result, positions: Indices) -> Table:
    for run in runs(result, positions) if len(positions) else [positions]:
        table = columns(result, run, genes=True, enrichment=False)
        if (signs := table.pop("signs", None)) is not None:
            table["negative_genes"] = [
                SEPARATOR.join(gene for gene, sign in zip(*pair, strict=True) if sign < 0)
                for pair in zip(table["genes"], signs, strict=True)
            ]
        table["leading_terms"] = list(map("; ".join, table["leading_terms"]))
        for name in ("genes", "samples"):
            table[name] = list(map(SEPARATOR.join, table[name]))
        yield table


def enrichment(result: Result, *, all_terms: bool = False) -> Table:
    for table in _tabulate(result.enrichment_rows(all_terms=all_terms), _TERM_FIELDS):
        yield table | {"genes": list(map(SEPARATOR.join, table["genes"]))}


def phenotypes(result: Result) -> Table:
    def rows() -> Iterator[Record]:
        for run in runs(result, result.tested):
            ranks = (run + 1).tolist()
            for rank, tests in zip(ranks, result.phenotypes_of_each(ranks), strict=True):
                yield from ({"rank": rank, **test} for test in tests)

    return _tabulate(rows(), _TEST_FIELDS)


def genes(result: Result) -> Table:
    """A row for each gene of each tested bicluster."""
    rows = (
        {"rank": position + 1, "gene": gene, "sign": sign}
        for position in result.tested.tolist()
        for gene, sign in zip(
            result.gene_ids[result.biclusters.genes_of(position)],
            result.biclusters.signs_of(position).tolist(),
            strict=True,
        )
    )
    return _tabulate(rows, ("rank", "gene", "sign"))


def samples(result: Result) -> Table:
    """A row for each sample of each tested bicluster."""
    rows = (
        {"rank": position + 1, "sample": sample}
        for position in result.tested.tolist()
        for sample in result.sample_ids[result.biclusters.samples_of(position)]
    )
    return _tabulate(rows, ("rank", "sample"))


def _tabulate(rows: Iterable[Record], fields: tuple[str, ...]) -> Table:
    remaining = iter(rows)
    while True:
        run = list(islice(remaining, _ROWS_AT_ONCE))
        yield {field: [row[field] for row in run] for field in fields}
        if len(run) < _ROWS_AT_ONCE:
            return
