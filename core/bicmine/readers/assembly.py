"""The steps that all formats share, from a table as it lay in the file to a dataset."""

import re
from pathlib import Path
from typing import Any

import numpy as np

from bicmine.dataset import Dataset
from bicmine.errors import InputError
from bicmine.matrix import Matrix
from bicmine.readers.describe import describe
from bicmine.readers.names import genes_of_probes, read_names
from bicmine.readers.options import Limits
from bicmine.readers.sample_sheets import from_annotations
from bicmine.readers.table import Table, refuse_repeated_samples
from bicmine.report import Hint, SetAside

_COUNTERS = {
    # HTSeq
    "no_feature",
    "ambiguous",
    "too_low_aQual",
    "not_aligned",
    "alignment_not_unique",
}
_NOT_GENES = {
    *_COUNTERS,
    *(f"__{name}" for name in _COUNTERS),
    # STAR
    "N_unmapped",
    "N_multimapping",
    "N_noFeature",
    "N_ambiguous",
}
_MOST_LISTED = 50
_TOTAL = re.compile(r"(grand )?totals?:?|sum|mean|average", re.IGNORECASE)


def assemble(
    table: Table,
    limits: Limits,
    probe_table: Path | None = None,
    gene_names: Path | None = None,
    sample_names: Path | None = None,
) -> Dataset:
    values, genes, samples = table.values, table.rows, table.columns
    if table.samples_in_rows:
        values, genes, samples = values.T, samples, genes
    if 0 in values.shape:
        raise InputError(f"the matrix has no {'samples' if values.shape[0] else 'genes'}")
    is_dense = isinstance(values, np.ndarray)
    limits.check_shape(values.shape[0], values.shape[1], False, None if is_dense else values.nnz)
    genes = _ids(table, genes, gene_names, values.shape[0], "gene", limits)
    samples = _ids(table, samples, sample_names, values.shape[1], "sample", limits)
    refuse_repeated_samples(samples)
    values = np.ascontiguousarray(values, np.float64) if is_dense else _compact(values)
    matrix = _without_other_rows(Matrix(values, genes, samples), table)
    if probe_table:
        genes = genes_of_probes(probe_table, matrix.genes, limits)
        matrix = _with_ids(Matrix(matrix.values, genes, samples), table, "no single gene")
    return Dataset(matrix, describe(matrix, table), from_annotations(table.sample_annotations))


def _ids(
    table: Table, own: list[str] | None, path: Path | None, count: int, kind: str, limits: Limits
) -> list[str]:
    if path:
        return read_names(path, count, kind, limits)
    if own is not None:
        return own
    message = f"The file does not name its {kind}s, so they are {kind}_1, {kind}_2 and so on."
    table.hints.append(Hint(code=f"unnamed_{kind}s", message=message))
    return [f"{kind}_{number}" for number in range(1, count + 1)]


def _compact(values: Any) -> Any:
    """A sparse array's one stored form: no zeros kept, and a byte a value where that is exact."""
    from scipy.sparse import csr_array

    values = csr_array(values)
    if values.dtype.kind not in "biuf":
        raise InputError("the values must be real numbers")
    values.sum_duplicates()
    values.eliminate_zeros()
    cells = values.data
    fits = ((cells >= 0) & (cells <= 255)).all() and np.array_equal(cells.astype(np.uint8), cells)
    return values.astype(np.uint8 if fits else np.float64, copy=False)


def _without_other_rows(matrix: Matrix, table: Table) -> Matrix:
    """Counters of unassigned reads, and a spreadsheet's totals and footnotes, are not genes."""
    genes = matrix.genes
    others = {}
    if not _NOT_GENES.isdisjoint(genes):
        others = {at: "unassigned reads" for at, gene in enumerate(genes) if gene in _NOT_GENES}
    last = len(genes) - 1
    while last > 1 and (why := _footer(matrix, last)):
        others[last] = why
        last -= 1
    table.rows_set_aside += [
        SetAside(name=genes[at][:100], reason=others[at]) for at in sorted(others)[:_MOST_LISTED]
    ]
    return _with_ids(_without(matrix, list(others)), table, "no id")


def _footer(matrix: Matrix, row: int) -> str | None:
    if _TOTAL.fullmatch(matrix.genes[row]):
        return "summary"
    is_prose = len(matrix.genes[row].split()) > 2
    return "note" if is_prose and np.isnan(matrix.dense(slice(row, row + 1))).all() else None


def _with_ids(matrix: Matrix, table: Table, reason: str) -> Matrix:
    if not (unnamed := [at for at, gene in enumerate(matrix.genes) if not gene]):
        return matrix
    rows = f"{len(unnamed):,} {'row' if len(unnamed) == 1 else 'rows'}"
    table.rows_set_aside.append(SetAside(name=rows, reason=reason))
    message = f"{rows} of {len(matrix.genes):,} had {reason}, and will not be searched."
    table.hints.append(Hint(code="rows_without_id", message=message))
    return _without(matrix, unnamed)


def _without(matrix: Matrix, rows: list[int]) -> Matrix:
    if not rows:
        return matrix
    if not len(kept := np.delete(np.arange(len(matrix.genes)), rows)):
        raise InputError("no row has a gene id. Set id_column to the column that holds them")
    return Matrix(matrix.values[kept], [matrix.genes[at] for at in kept.tolist()], matrix.samples)
