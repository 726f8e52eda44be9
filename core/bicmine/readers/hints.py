"""What a scientist should check before searching a matrix."""

import re
from collections.abc import Iterator

import numpy as np
from numpy.typing import NDArray

from bicmine.matrix import Matrix
from bicmine.parameters import CcsParameters, Preparation
from bicmine.readers.table import listed
from bicmine.report import Hint, Report

_MONTH = "(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec|mär|mrz|okt|dez)"
_DATE = re.compile(
    rf"^(?:\d\d?[-. /]+{_MONTH}(?:[-. /]\d+)?|{_MONTH}-\d\d|\d\d?[./]\d\d?[./]\d\d(?:\d\d)?|"
    r"\d{4}-\d\d-\d\d(?: 00:00:00)?)$",
    re.IGNORECASE | re.MULTILINE,
)
_SAMPLE_ID = re.compile(r"GSM\d|TCGA-|[SED]RR\d|GTEX-|[ACGT]{12}|(?i:sample|patient|subject)")
_GENE_ID = re.compile(r"ENS[A-Z]*[GT]\d|FBgn|ILMN_|AT\dG\d|Y[A-P][LR]\d{3}|.*_at$|(?i:gene)")
_PROBE_ID = re.compile(r".*_(at|st)$|ILMN_\d|A_\d\d_P\d")
_NO_COLUMNS = {"h5ad", "mtx", "10x", "array"}  # to ignore by name
_OTHER_SAMPLES = 3  # that BScore needs, outside a bicluster
_HIGHEST_LOGARITHM = 100


def find_hints(
    matrix: Matrix, report: Report, values: NDArray[np.float64], turned: bool
) -> list[Hint]:
    """`values` are those of some evenly spaced genes."""
    return [
        *_on_orientation(matrix, report, turned),
        *_on_ids(matrix, report),
        *_on_scale(report, values),
        *_on_samples(matrix, report, values, not turned and report.format not in _NO_COLUMNS),
    ]


def _mostly(pattern: re.Pattern[str], ids: list[str]) -> bool:
    some = ids[:: len(ids) // 100 + 1]
    return 2 * sum(bool(pattern.match(name)) for name in some) > len(some)


def _on_orientation(matrix: Matrix, report: Report, turned: bool) -> Iterator[Hint]:
    if report.n_samples == 1 and 2 * report.repeated_genes >= report.n_genes:
        message = "This looks like a long table. Reshape it to have a column for each sample."
        yield Hint(code="looks_long", message=message)
    made_up = (matrix.genes[0], matrix.samples[0]) == ("gene_1", "sample_1")
    if not made_up and (_mostly(_SAMPLE_ID, matrix.samples) or _mostly(_GENE_ID, matrix.genes)):
        return
    if _mostly(_SAMPLE_ID, matrix.genes) or _mostly(_GENE_ID, matrix.samples):
        why = "the ids suggest it"
    elif report.n_samples >= max(1000, 5 * report.n_genes) and not report.sparse:
        why = f"there are {report.n_samples:,} samples but {report.n_genes:,} genes"
    else:
        return
    if report.format in ("arff", "h5ad"):
        options = {"genes_in_rows": turned or report.format == "h5ad"}
    else:
        options = {"samples_in_rows": not turned}
    message = f"Genes and samples may have changed places: {why}."
    yield Hint(code="looks_transposed", message=message, options=options)


def _on_ids(matrix: Matrix, report: Report) -> Iterator[Hint]:
    suspects = [gene for gene in matrix.genes if gene[0].isdigit() or gene[3:4] == "-"]
    if dates := _DATE.findall("\n".join(suspects)):
        yield Hint(
            code="ids_are_dates",
            message=f"Some ids look like gene names that Excel turned into dates: {listed(dates)}. "
            "They are kept as they are, and will match no gene set.",
        )
    if _mostly(_PROBE_ID, matrix.genes):
        yield Hint(
            code="ids_are_probes",
            message="The ids are probes. For enrichment, add a table of each probe's gene.",
        )
    if report.repeated_genes:
        yield Hint(
            code="repeated_genes",
            message=f"{report.repeated_genes:,} rows repeat an id. A job keeps the most variable "
            "row of each, unless it is told to take the mean.",
            parameters={"duplicates": "mean"},
        )
    if report.encoding == "cp1252":
        accented = [name for name in (*matrix.samples, *matrix.genes) if not name.isascii()]
        if accented:
            message = f"The file was read as Windows-1252. Check these ids: {listed(accented)}."
            yield Hint(code="encoding", message=message)


def _on_scale(report: Report, values: NDArray[np.float64]) -> Iterator[Hint]:
    low, high = report.minimum or 0, report.maximum or 0
    is_large = np.count_nonzero(values > _HIGHEST_LOGARITHM) > 0.01 * np.isfinite(values).sum()
    if report.binary:
        yield Hint(code="binary", message="The values are 0 and 1, which suits BiBit, not CCS.")
    elif report.whole_numbers and low >= 0 and high <= 12 and not report.sparse:
        yield Hint(
            code="looks_like_levels",
            message=f"The values look like levels up to {high:g}. BiBit can search each level.",
            parameters={"max_level": int(high)},
        )
    elif report.whole_numbers and low >= 0:
        yield Hint(
            code="looks_like_counts",
            message="The values look like counts, which are best searched as log2 counts per "
            "million.",
            parameters={"transform": "log2_cpm"},
        )
    elif is_large and low >= 0:
        yield Hint(
            code="not_logarithms",
            message="The values are too large to be logarithms, so a job takes their log2.",
            parameters={"transform": "log2"},
        )
    elif is_large:
        yield Hint(
            code="negative_values",
            message="The values are too large to be logarithms, but some are negative and have "
            "none. A job must be told to take them as they are.",
            parameters={"transform": "none"},
        )


def _on_samples(
    matrix: Matrix, report: Report, values: NDArray[np.float64], are_columns: bool
) -> Iterator[Hint]:
    needed = CcsParameters.model_fields["min_samples"].default + _OTHER_SAMPLES
    if report.n_samples < needed and not report.binary:
        fewer = max(3, report.n_samples // 2)
        helps = fewer + _OTHER_SAMPLES <= report.n_samples
        yield Hint(
            code="too_few_samples",
            message=f"With its defaults CCS needs {needed} samples, and there are "
            f"{report.n_samples}. In fewer, genes often correlate by chance.",
            parameters={"min_samples": fewer} if helps else {},
        )
    if report.missing_cells and not report.sparse:
        gaps = np.isnan(matrix.values)
        if empty := [matrix.samples[at] for at in np.flatnonzero(gaps.all(axis=0))]:
            message = f"Some samples have no values: {listed(empty)}."
            options = {"ignore_columns": empty} if are_columns else {}
            yield Hint(code="empty_samples", message=message, options=options)
        allowed = Preparation.model_fields["max_missing"].default
        lost = np.count_nonzero(np.count_nonzero(gaps, axis=1) > allowed * report.n_samples)
        if lost > 0.1 * report.n_genes:
            yield Hint(
                code="many_missing",
                message=f"{lost:,} genes are missing in over {allowed:.0%} of the samples, and "
                "a job drops them unless max_missing is raised.",
                parameters={"max_missing": 0.5},
            )
    if are_columns and (odd := [matrix.samples[at] for at in _unlike_the_others(values)]):
        yield Hint(
            code="may_be_annotation",
            message=f"The values of {listed(odd)} are unlike those of the other samples, and may "
            "be ids, lengths or totals.",
            options={"ignore_columns": odd},
        )


def _unlike_the_others(values: NDArray[np.float64]) -> list[int]:
    """Among the first and last columns, those far larger than the rest or alone in being whole."""
    n_genes, n_samples = values.shape
    if n_samples < 4 or n_genes < 3:
        return []
    sizes = np.nan_to_num(np.abs(values)).clip(max=1e30)
    typical = np.sort(sizes, axis=0)[n_genes // 2] + 1
    whole = (sizes == np.rint(sizes)).all(axis=0)
    odd = (typical > 30 * np.sort(typical)[n_samples * 3 // 4 - 1]) | (
        whole & (typical > 2) & (whole.sum() <= min(3, n_samples // 4))
    )
    return [at for at in np.flatnonzero(odd).tolist() if at < 5 or at >= n_samples - 3]
