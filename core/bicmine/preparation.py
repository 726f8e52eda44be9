"""Preparation: from the matrix as read to the genes that enter the search."""

from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bicmine.biclusters import Stage
from bicmine.errors import InputError
from bicmine.matrix import Matrix
from bicmine.parameters import BibitParameters, CcsParameters, Parameters

Rows = NDArray[np.int64]

_HIGHEST_LOGARITHM = 100
_BLOCK_CELLS = 1 << 18
_TOLERANCE = 1e-12  # relative: rounding must not decide between equal spreads


@dataclass(frozen=True, eq=False)
class Prepared:
    """Genes keep their file order, and missing cells stay NaN: each algorithm has its own rule."""

    matrix: Matrix
    file_rows: Rows
    transform: str
    stages: list[Stage]


def prepare(matrix: Matrix, parameters: Parameters) -> Prepared:
    """Apply the steps in their fixed order. A sparse matrix stays sparse."""
    values = matrix.values
    rows = np.arange(len(matrix.genes))
    stages = [Stage("read", "genes", len(rows))]

    def keep(wanted: NDArray[np.bool_], name: str, parameter: str | None) -> None:
        nonlocal rows
        rows = rows[wanted]
        stages.append(Stage(name, "genes", len(rows), parameter))

    missing = np.concatenate([np.isnan(block).mean(axis=1) for block in _blocks(values)])
    keep((missing <= parameters.max_missing) & (missing < 1), "missing", "max_missing")
    values = _take(values, rows)

    transform = choose_transform(values, parameters)
    values = apply_transform(values, transform)

    spread, kept = _spread(values), np.arange(len(rows))
    variable = spread >= parameters.min_sd * (1 - _TOLERANCE)
    keep(variable, "variable", "min_sd")
    kept = kept[variable]

    repeats = _repeats([matrix.genes[row] for row in rows])
    unique = np.ones(len(rows), np.bool_)
    for group in repeats:
        widest = spread[kept[group]] >= spread[kept[group]].max() * (1 - _TOLERANCE)
        unique[group] = False
        unique[group[widest.argmax() if parameters.duplicates == "highest_sd" else 0]] = True
    if repeats and parameters.duplicates == "mean":
        values = _replace_first_by_mean(values, [kept[group] for group in repeats])
        spread = _spread(values)
    keep(unique, "unique", "duplicates")
    kept = kept[unique]

    if isinstance(parameters, CcsParameters):
        varies = spread[kept] > 0
        keep(varies, "not constant", None)
        kept = kept[varies]

    genes = [matrix.genes[row] for row in rows]
    return Prepared(Matrix(_take(values, kept), genes, matrix.samples), rows, transform, stages)


def choose_transform(values: Any, parameters: Parameters) -> str:
    """Resolve `auto`, and refuse a logarithm of negative values."""
    cells = values if isinstance(values, np.ndarray) else values.data
    transform: str = parameters.transform
    if transform == "auto":
        on_own_scale = isinstance(parameters, BibitParameters) and (
            parameters.cutoff is not None or parameters.max_level is not None
        )
        if on_own_scale or not _cannot_be_logarithms(cells, values.shape):
            return "none"
        whole = np.array_equal(cells, np.rint(cells), equal_nan=True)
        transform = "log2_cpm" if whole else "log2"
    if transform != "none" and (negative := np.count_nonzero(cells < 0)):
        found = "are too large to be logarithms" if parameters.transform == "auto" else "are read"
        raise InputError(
            f"the values {found}, but {negative:,} of them are negative (the lowest is "
            f"{np.nanmin(cells):g}), and those have no logarithm. Set transform to none to search "
            "the values as they are, or transform the file yourself"
        )
    return transform


def apply_transform(values: Any, transform: str) -> Any:
    if transform == "none":
        return values
    scaled = values.astype(np.float64)
    dense = isinstance(scaled, np.ndarray)
    cells = scaled if dense else scaled.data
    if transform == "log2_cpm":
        totals = sum(np.nansum(block, axis=0) for block in _blocks(scaled))
        per_million = 1e6 / np.where(totals > 0, totals, 1)
        cells *= per_million if dense else per_million[scaled.indices]
    cells += 1
    np.log2(cells, out=cells)
    return scaled


def _cannot_be_logarithms(cells: NDArray[Any], shape: tuple[int, int]) -> bool:
    """Whether the 99th percentile is over 100; counting is quicker than sorting."""
    high = np.count_nonzero(cells > _HIGHEST_LOGARITHM)
    return bool(high and high > 0.01 * (shape[0] * shape[1] - np.count_nonzero(np.isnan(cells))))


def _blocks(values: Any) -> Iterator[NDArray[np.float64]]:
    """Dense runs of rows that fit the processor's cache; at least one, even if it is empty."""
    step = max(1, _BLOCK_CELLS // values.shape[1])
    for start in range(0, max(1, values.shape[0]), step):
        block = values[start : start + step]
        yield block if isinstance(block, np.ndarray) else block.toarray().astype(np.float64)


def _spread(values: Any) -> NDArray[np.float64]:
    """Each gene's sample standard deviation over its present values; exactly 0 if constant."""
    spreads = []
    for block in _blocks(values):
        shifted = block - np.fmin.reduce(block, axis=1, keepdims=True)
        present = ~np.isnan(shifted)
        counts = present.sum(axis=1)
        shifted -= (shifted.sum(axis=1, where=present) / counts)[:, None]
        squares = np.square(shifted, out=shifted).sum(axis=1, where=present)
        spreads.append(np.sqrt(squares / np.maximum(counts - 1, 1)))
    return np.concatenate(spreads)


def _take(values: Any, rows: Rows) -> Any:
    return values if len(rows) == values.shape[0] else values[rows]


def _repeats(genes: list[str]) -> list[Rows]:
    """The positions of each id that occurs more than once."""
    groups: dict[str, list[int]] = {gene: [] for gene, n in Counter(genes).items() if n > 1}
    for position, gene in enumerate(genes if groups else ()):
        if gene in groups:
            groups[gene].append(position)
    return [np.array(group) for group in groups.values()]


def _replace_first_by_mean(values: Any, groups: list[Rows]) -> Any:
    dense = isinstance(values, np.ndarray)
    merged = values.copy() if dense else values.astype(np.float64).tolil()
    for group in groups:
        block = values[group] if dense else values[group].toarray()
        merged[group[0]] = np.ma.masked_invalid(block).mean(axis=0).filled(np.nan)
    return merged if dense else merged.tocsr()
