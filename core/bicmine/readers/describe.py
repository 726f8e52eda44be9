"""Measure a matrix for its report."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from bicmine.errors import InputError
from bicmine.matrix import Matrix
from bicmine.readers.hints import find_hints
from bicmine.readers.table import Table
from bicmine.report import Corner, Histogram, Report

_CORNER = 10, 8
_BINS = 40
_BLOCK_CELLS = 1 << 17


def describe(matrix: Matrix, table: Table) -> Report:
    n_genes, n_samples = matrix.shape
    lows, highs = _ranges(matrix.values)
    cells = np.ravel(matrix.values.data if matrix.is_sparse else matrix.values)
    gaps, whole = 0, True
    for start in range(0, len(cells), _BLOCK_CELLS):
        block = cells[start : start + _BLOCK_CELLS]
        n_missing = int(np.count_nonzero(np.isnan(block)))
        gaps += n_missing
        whole = whole and np.count_nonzero(block != np.rint(block)) == n_missing
    if gaps == n_genes * n_samples:
        raise InputError("the matrix has no values: every cell is missing")
    low, high = float(np.nanmin(lows)), float(np.nanmax(highs))
    if np.isinf([low, high]).any():
        _refuse_infinity(matrix, int(np.argmax(np.isinf(lows) | np.isinf(highs))))
    spaced = matrix.dense(slice(None, None, min(n_genes, -(-n_genes * n_samples // _BLOCK_CELLS))))
    report = Report(
        format=table.format,
        encoding=table.encoding,
        sheet=table.sheet,
        n_genes=n_genes,
        n_samples=n_samples,
        sparse=matrix.is_sparse,
        id_column=table.id_column,
        columns_set_aside=table.columns_set_aside,
        rows_set_aside=table.rows_set_aside,
        missing_cells=gaps,
        constant_genes=int(np.count_nonzero(lows == highs)),
        repeated_genes=n_genes - len(set(matrix.genes)),
        minimum=low,
        maximum=high,
        whole_numbers=bool(whole),
        binary=bool(whole) and low >= 0 and high <= 1,
        corner=_corner(matrix),
        histogram=_histogram(spaced, low, high, whole),
    )
    report.hints = table.hints + find_hints(matrix, report, spaced, table.samples_in_rows)
    return report


def _ranges(values: Any) -> tuple[NDArray[np.float64], NDArray[np.float64]]:
    """Each gene's lowest and highest value; NaN if it has none."""
    if isinstance(values, np.ndarray):
        return np.fmin.reduce(values, axis=1), np.fmax.reduce(values, axis=1)
    stored = np.diff(values.indptr)
    lows = np.where(stored < values.shape[1], 0.0, np.nan)
    highs, filled = lows.copy(), np.flatnonzero(stored)
    for bounds, pick in ((lows, np.fmin), (highs, np.fmax)):
        bounds[filled] = pick(bounds[filled], pick.reduceat(values.data, values.indptr[filled]))
    return lows, highs


def _refuse_infinity(matrix: Matrix, row: int) -> None:
    sample = int(np.argmax(np.isinf(matrix.dense(slice(row, row + 1)))))
    raise InputError(
        f'the gene "{matrix.genes[row]}" has an infinite value; it may be the logarithm of 0. '
        "Correct it, or make it missing",
        column=matrix.samples[sample],
    )


def _corner(matrix: Matrix) -> Corner:
    rows = matrix.dense(slice(_CORNER[0]))[:, : _CORNER[1]].tolist()
    return Corner(
        genes=matrix.genes[: _CORNER[0]],
        samples=matrix.samples[: _CORNER[1]],
        values=[[None if value != value else value for value in row] for row in rows],
    )


def _histogram(values: NDArray[np.float64], low: float, high: float, whole: bool) -> Histogram:
    if low == high or (whole and high - low < _BINS):
        edges = low - 0.5 + np.arange(high - low + 2)
    else:
        shares = np.linspace(0, 1, _BINS + 1)
        edges = np.maximum.accumulate(low * (1 - shares) + high * shares)  # cannot overflow
    counts, _ = np.histogram(values[~np.isnan(values)], edges)
    return Histogram(edges=edges.tolist(), counts=counts.tolist())
