"""Sample sheets: a table with a row for each sample, a CLS file, or a matrix's own annotation."""

import re
from itertools import islice
from pathlib import Path

import numpy as np

from bicmine.errors import InputError
from bicmine.readers.lookup import open_lookup, read_lookup
from bicmine.readers.numbers import CellError, NumberReader, as_lines, is_missing, is_number
from bicmine.readers.options import Limits, ReadOptions
from bicmine.readers.table import Annotations, add_annotation, listed
from bicmine.readers.text import Text
from bicmine.sample_sheet import SampleSheet

_MOST_CODES = 6
_GROUPING = re.compile(
    r"class|label|group|batch|cluster|louvain|leiden|plate|lane|patient|subject|donor|id$", re.I
)
# Among numbers these are missing values; among words they are answers.
_UNKNOWN = re.compile(r"-+|#[A-Z/0]+[?!]|n\.?d\.?|unknown|missing|\[?not [a-z]+\]?", re.I)
_CLS_START = re.compile(rb"\s*(\d+[\s,;]+\d+[\s,;]+1[\s,;]*\n[\s\"]*#|#numeric)")


def read_sample_sheet(
    path: Path,
    samples: list[str],
    *,
    name: str | None = None,
    encoding: str | None = None,
    limits: Limits | None = None,
) -> SampleSheet:
    """Match a sheet to `samples`. Its ids are in whichever column names the most of them."""
    texts = open_lookup(path, name, encoding, limits)
    if _CLS_START.match(next(texts[0].blocks(), b"")):
        return _read_cls(texts[0], samples)
    lookup = read_lookup(texts, samples, "the matrix's samples")
    by_id: dict[str, list[str]] = {}
    for line, cells in lookup.rows:
        key = cells[lookup.key]
        if key and by_id.setdefault(key, cells) != cells:
            raise InputError(
                f'the sample "{key}" has a second row that differs. Keep one row for each sample',
                line=line,
                column=lookup.names[lookup.key] or None,
            )
    annotations: Annotations = {}
    for at, heading in enumerate(lookup.names):
        if at != lookup.key:
            cells = [by_id[sample][at] if sample in by_id else "" for sample in samples]
            if heading or not all(map(is_number, cells)):  # else the row numbers that R writes
                add_annotation(annotations, heading, cells)
    if (sheet := from_annotations(annotations, lookup.comma_is_usual)) is None:
        raise InputError("the sample sheet has ids, but no column that says something of them")
    known = set(samples)
    sheet.only_in_sheet = [key for key in by_id if key not in known]
    sheet.only_in_matrix = [sample for sample in samples if sample not in by_id]
    return sheet


def from_annotations(annotations: Annotations, comma_is_usual: bool = False) -> SampleSheet | None:
    """A column of numbers is a measurement, unless they are only codes for groups."""
    sheet = SampleSheet()
    for name, cells in annotations.items():
        # "None" is an answer, as in "treatment: none".
        known = [None if is_missing(c) and c.lower() != "none" else c for c in cells]
        if not any(known):
            continue
        if (numbers := _measurements(name, cells, comma_is_usual)) is None:
            sheet.categories[name] = known
        else:
            sheet.numbers[name] = numbers
    return sheet if sheet.categories or sheet.numbers else None


def _measurements(name: str, cells: list[str], comma_is_usual: bool) -> list[float | None] | None:
    cells = ["" if _UNKNOWN.fullmatch(cell) else cell for cell in cells]
    distinct = {cell for cell in cells if not is_missing(cell)}
    if not distinct or not all(is_number(c) and not re.match(r"0\d|[a-zA-Z]", c) for c in distinct):
        return None
    try:
        values = NumberReader(ReadOptions(), comma_is_usual).read(as_lines(cells))
    except CellError:
        return None
    present = values[~np.isnan(values)]
    n_codes = len(set(present.tolist()))
    are_few = n_codes <= _MOST_CODES and 2 * n_codes <= len(present) and present.max() < 10
    if (present == np.rint(present)).all() and (are_few or _GROUPING.search(name)):
        return None
    return [None if value != value else value for value in values.tolist()]


def _read_cls(text: Text, samples: list[str]) -> SampleSheet:
    """Labels in the order of the matrix's samples, as GSEA defines them."""
    lines = [
        (number, words)
        for number, line in islice(text.lines(), len(samples) + 10_000)
        if (words := re.findall(r'[^\s,;"]+', line.decode()))
    ]

    def check_count(labels: list[str], line: int) -> list[str]:
        if len(labels) != len(samples):
            raise InputError(
                f"there are {len(labels):,} labels, but the matrix has {len(samples):,} samples. "
                "A CLS file has one for each, in the same order",
                line=line,
            )
        return labels

    if lines[0][1][0].startswith("#numeric"):
        sheet = SampleSheet()
        for (_, heading), (line, cells) in zip(lines[1::2], lines[2::2], strict=False):
            try:
                values = NumberReader(ReadOptions()).read(as_lines(check_count(cells, line)))
            except CellError as error:
                raise InputError(error.reason.partition(". ")[0], line=line) from None
            name = " ".join(heading).lstrip("# ")
            sheet.numbers[name] = [None if value != value else value for value in values.tolist()]
        if not sheet.numbers or len(lines) % 2 == 0:
            raise InputError("a name must be followed by a line of numbers", line=lines[-1][0])
        return sheet
    classes = " ".join(lines[1][1]).lstrip("#").split()
    labels = check_count([word for _, words in lines[2:] for word in words], lines[-1][0])
    used = list(dict.fromkeys(labels))
    if set(used) <= set(classes):
        names = {label: label for label in used}
    elif set(used) <= {str(n) for n in range(len(classes))}:
        names = {label: classes[int(label)] for label in used}
    elif len(used) == len(classes):
        names = dict(zip(used, classes, strict=True))
    else:
        raise InputError(
            f"the labels ({listed(used)}) do not fit the classes of line {lines[1][0]} "
            f"({listed(classes)}). Correct one of the two lines",
            line=lines[2][0],
        )
    return SampleSheet(categories={"class": [names[label] for label in labels]})
