"""Test a bicluster's samples against each column of the sample sheet.

The tests are a few matrix products, so they are made when asked for and never stored.
"""

from __future__ import annotations

from collections.abc import Iterator
from dataclasses import dataclass, replace
from math import erfc, sqrt
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from bicmine.errors import InputError
from bicmine.sample_sheet import SampleSheet
from bicmine.significance import Floats, false_discovery_rates, fisher_p_values

if TYPE_CHECKING:
    from bicmine.result import Result

ASSOCIATED_FDR = 0.05
KEPT_BEST = 50

Masks = NDArray[np.bool_]  # biclusters × samples


def with_sample_sheet(result: Result, sheet: SampleSheet | None) -> Result:
    """The result with this sheet in place of its own."""
    n_samples = len(result.matrix.samples)
    columns: dict[str, list[Any]] = {**sheet.categories, **sheet.numbers} if sheet else {}
    for column, values in columns.items():
        if len(values) != n_samples:
            raise InputError(f"{len(values):,} values for {n_samples:,} samples", column=column)
    return replace(result, sample_sheet=sheet)


@dataclass(frozen=True, eq=False)
class _Test:
    """One test of every bicluster. `inside` and `outside` are a category's share, or the median."""

    column: str
    value: NDArray[np.object_]
    n_inside: NDArray[np.int64]
    n_outside: NDArray[np.int64]
    inside: Floats
    outside: Floats
    higher: NDArray[np.bool_]
    p_value: Floats


def associations(
    sheet: SampleSheet, masks: Masks, *, best: int | None
) -> list[list[dict[str, Any]]]:
    """Each bicluster's `best` tests as JSON objects, by rising p-value.

    Samples with no value in a column are left out of its tests. The FDR is over all of one
    bicluster's tests.
    """
    tests = [t for c, values in sheet.categories.items() for t in _fisher(c, values, masks)]
    tests += [t for c, values in sheet.numbers.items() for t in _rank_sum(c, values, masks)]
    if not tests:
        return [[] for _ in masks]
    p_values = np.column_stack([test.p_value for test in tests])
    order = np.argsort(p_values, axis=1, kind="stable")
    rates = false_discovery_rates(np.take_along_axis(p_values, order, axis=1), len(tests))
    return [
        [_describe(tests[t], row, fdr) for t, fdr in zip(which, fdrs, strict=True)]
        for row, (which, fdrs) in enumerate(
            zip(order[:, :best].tolist(), rates[:, :best].tolist(), strict=True)
        )
    ]


def leading_phenotype(found: list[dict[str, Any]]) -> str | None:
    """The strongest association in a few words, if it is significant."""
    if not found or found[0]["fdr"] >= ASSOCIATED_FDR:
        return None
    column, value, higher = found[0]["column"], found[0]["value"], found[0]["direction"] == "higher"
    if value is None:
        return f"{column}: {'high' if higher else 'low'}"
    return f"{column}: {'' if higher else 'seldom '}{value}"


def _fisher(column: str, values: list[str | None], masks: Masks) -> Iterator[_Test]:
    """Each category against the others. Two categories are one test, named for the commoner inside.

    A category of one sample can show nothing, and would only dilute the FDR.
    """
    known = np.array([value is not None for value in values], np.bool_)
    labels, masks = np.array(values, object)[known], masks[:, known]
    categories, codes, sizes = np.unique(labels, return_inverse=True, return_counts=True)
    total, drawn = len(labels), masks.sum(axis=1)
    distinct = [(int(n), np.flatnonzero(drawn == n)) for n in np.flatnonzero(np.bincount(drawn))]
    two = len(categories) == 2
    for code in [sizes.argmin()] if two else range(len(categories)):
        marked = int(sizes[code])
        if not 1 < marked < total:
            continue
        overlap = masks[:, codes == code].sum(axis=1)
        p_values = np.empty(len(masks))
        for n, rows in distinct:
            p_values[rows] = fisher_p_values(marked, n, total)[overlap[rows]]
        other = (overlap * total < marked * drawn) & two
        inside = np.where(other, drawn - overlap, overlap)
        everywhere = np.where(other, total - marked, marked)
        with np.errstate(invalid="ignore"):
            shares = inside / drawn, (everywhere - inside) / (total - drawn)
        value = categories[np.where(other, 1 - code, code)]
        higher = inside * total >= everywhere * drawn
        yield _Test(column, value, drawn, total - drawn, *shares, higher, p_values)


def _rank_sum(column: str, values: list[float | None], masks: Masks) -> Iterator[_Test]:
    """Wilcoxon's test, by the normal approximation with corrections for ties and continuity."""
    numbers = np.array(values, np.float64)
    order = np.argsort(numbers, kind="stable")[: np.count_nonzero(~np.isnan(numbers))]
    numbers, masks = numbers[order], masks[:, order]
    _, ties = np.unique(numbers, return_counts=True)
    if len(ties) < 2:
        return
    total, drawn = len(numbers), masks.sum(axis=1)
    ranks = np.repeat(ties.cumsum() - (ties - 1) / 2, ties)
    excess = masks @ ranks - drawn * (total + 1) / 2
    tied = (ties.astype(np.float64) ** 3 - ties).sum() / (total * (total - 1))
    spread = np.sqrt(drawn * (total - drawn) / 12 * (total + 1 - tied))
    z = np.divide(np.abs(excess) - 0.5, spread, out=np.zeros(len(masks)), where=spread > 0)
    p_values = np.array([erfc(score / sqrt(2)) for score in z.clip(min=0)])
    medians = _medians(numbers, masks), _medians(numbers, ~masks)
    nameless = np.full(len(masks), None, object)
    yield _Test(column, nameless, drawn, total - drawn, *medians, excess >= 0, p_values)


def _medians(rising: Floats, masks: Masks) -> Floats:
    seen = masks.cumsum(axis=1)
    sizes = seen[:, -1:]
    low, high = (
        rising[(seen > middle).argmax(axis=1)] for middle in ((sizes - 1) // 2, sizes // 2)
    )
    return np.where(sizes[:, 0] > 0, (low + high) / 2, np.nan)


def _describe(test: _Test, row: int, fdr: float) -> dict[str, Any]:
    n_inside, n_outside = int(test.n_inside[row]), int(test.n_outside[row])
    return {
        "column": test.column,
        "value": test.value[row],
        "test": "rank_sum" if test.value[row] is None else "fisher",
        "direction": "higher" if test.higher[row] else "lower",
        "n_inside": n_inside,
        "n_outside": n_outside,
        "inside": float(test.inside[row]) if n_inside else None,
        "outside": float(test.outside[row]) if n_outside else None,
        "p_value": float(test.p_value[row]),
        "fdr": fdr,
    }
