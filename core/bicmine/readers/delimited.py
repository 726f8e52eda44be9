"""Tables of delimited text. PCL, CDT, featureCounts and cBioPortal files are such tables."""

import re
from collections.abc import Callable, Collection, Iterable
from functools import partial
from itertools import compress, dropwhile, takewhile

import numpy as np

from bicmine.errors import InputError
from bicmine.readers.columns import Columns, choose_columns, names_ids, names_trait, simplified
from bicmine.readers.dialects import SEPARATORS, Dialect, Row, find_dialect, head, head_rows
from bicmine.readers.header import Header, find_header
from bicmine.readers.numbers import NumberReader, is_number, is_word
from bicmine.readers.options import ReadOptions
from bicmine.readers.rows import Rows, count_rows, read_rows
from bicmine.readers.table import Table, add_annotation, quoted, refuse_repeated_samples
from bicmine.readers.text import Line, Text
from bicmine.report import SetAside

_CLUSTER_ROWS = {"EWEIGHT", "EORDER"}
_FEWEST_WITNESSES = 20  # cells that must agree, for the last one to seem cut


def read_delimited(text: Text, options: ReadOptions) -> Table:
    separator = SEPARATORS.get(options.input_format)
    dialect = Dialect(separator) if separator else find_dialect(text.lines())
    if dialect.separator != " ":  # splitting a line of millions of cells takes long
        n_marks = max(
            (n.count(dialect.separator.encode()) for _, n in head(text.lines())), default=0
        )
        text.source.limits.check_shape(0, n_marks // 4, options.samples_in_rows)
    header = find_header(head_rows(text.lines(), dialect), options)
    notes = list(takewhile(partial(_is_annotation_row, len(header.names)), header.body))
    # Between spaces, a title has as many cells as words, and could pass for the header.
    if len(notes) == len(header.body) or dialect.separator == " ":
        notes = []
    table = read_body(text, options, dialect, header, notes)
    table.format = _name_format(header.names) or dialect.name
    table.rows_set_aside[:0] = [
        SetAside(name=" ".join(cells).strip()[:100], reason="above the header")
        for _, cells in header.titles
    ]
    return table


def read_body(
    text: Text,
    options: ReadOptions,
    dialect: Dialect,
    header: Header,
    notes: list[Row],
    annotation: Collection[int] | None = None,
    usual_id: int | None = None,
    until: Callable[[Iterable[Line]], Iterable[Line]] = iter,
) -> Table:
    """`notes` are the rows of annotation under the header, and `until` ends the rows early."""
    limits, turned = text.source.limits, options.samples_in_rows
    limits.check_shape(0, len(header.names) // 2, turned)
    first_rows = [cells for _, cells in header.body[len(notes) :]]
    columns = choose_columns(header.names, first_rows, options, annotation, usual_id)
    start = (notes[-1][0] if notes else header.line) + 1
    n_rows = count_rows(text, start, len(columns.values), turned)
    numbers = NumberReader(options, comma_is_usual=dialect.separator == ";")
    wanted = [at for at in (columns.id, *(columns.aside if turned else ())) if at is not None]
    lines = dropwhile(lambda line: line[0] < start, dialect.records(text.lines()))
    rows = read_rows(until(lines), n_rows, dialect, columns, numbers, wanted)
    if text.unended_line and columns.values[-1] == len(columns.names) - 1:
        _refuse_if_cut_off(text, dialect, columns, rows)
    kept = _drop_empty_columns(rows, columns, header)
    names = [columns.names[at] for at in kept] if header.line else None
    ids = None if columns.id is None else rows.texts.pop(columns.id)
    table = Table(dialect.name, rows.values, ids, names, turned, hints=numbers.hints)
    table.encoding = text.encoding
    table.id_column = columns.id_name
    table.columns_set_aside = columns.set_aside()
    for _, cells in notes:
        name = next(filter(None, cells))
        table.rows_set_aside.append(SetAside(name=name, reason="annotation"))
        is_units = _is_heading(cells[0]) and len(set(filter(None, cells[1:]))) < 2
        if not turned and name not in {*_CLUSTER_ROWS, "AID"} and not is_units:
            padded = cells + [""] * len(columns.names)
            add_annotation(table.sample_annotations, name, [padded[at] for at in kept])
    for at, cells in rows.texts.items():
        add_annotation(table.sample_annotations, columns.label(at), cells)
    if turned and ids:
        if "" in ids:
            raise InputError("this sample has no name. Give it one", line=rows.lines[ids.index("")])
        refuse_repeated_samples(ids, rows.lines)
    elif not turned and names:
        refuse_repeated_samples(names, [header.line] * len(names))
    return table


def _is_annotation_row(width: int, row: Row) -> bool:
    """One word all along a row, such as n.d., is no annotation unless the row's name says so."""
    name, *cells = row[1]
    if name in _CLUSTER_ROWS or (names_trait(name) and len(row[1]) >= width):
        return True
    if len(row[1]) < width or any(map(is_number, cells)):
        return False
    words = list(filter(is_word, cells))
    is_all_words = 2 * len(words) > sum(map(bool, cells))
    return _is_heading(name) or (is_all_words and len(set(words)) > 1)


def _is_heading(name: str) -> bool:
    """Whether a row of this name goes on with the header, as one of units does."""
    return names_ids(name) or simplified(name) in ("unit", "units")


def _drop_empty_columns(rows: Rows, columns: Columns, header: Header) -> list[int]:
    """Drop columns with neither a name nor a value, and return the positions of the others."""
    keep = np.ones(len(columns.values), np.bool_)
    for n, at in enumerate(columns.values):
        if not columns.names[at]:
            keep[n] = not np.isnan(rows.values[:, n]).all()
            if keep[n] and header.line:
                raise InputError(
                    "this column has values but no name. Name it, or list it in ignore_columns",
                    line=header.line,
                    column=columns.label(at),
                )
    if not keep.all():
        rows.values = rows.values.compress(keep, axis=1)
    return list(compress(columns.values, keep))


def _name_format(names: list[str]) -> str | None:
    first = [simplified(name) for name in names[:6]]
    if "gweight" in first:
        return "cdt" if first[0] == "gid" else "pcl"
    if first == ["geneid", "chr", "start", "end", "strand", "length"]:
        return "featurecounts"
    return "cbioportal" if first[0] == "hugosymbol" and "entrezgeneid" in first else None


def _refuse_if_cut_off(text: Text, dialect: Dialect, columns: Columns, rows: Rows) -> None:
    """A file that is cut within its last cell has every cell, so only that cell's form can tell."""
    last_row = dialect.split(text.unended_line or b"")
    if len(last_row) != len(columns.names) or not rows.lines:
        return
    recent = set(rows.lines[-(100 // len(columns.values) + 2) :])
    ends = [(n, dialect.split(line)) for n, line in text.lines(min(recent)) if n in recent]
    if ends[-1][1] != last_row:
        return
    *others, last = [row[at] for _, row in ends for at in columns.values if at < len(row)]
    if is_number(last):
        decimals = [_decimals(cell) for cell in others if is_number(cell)]
        is_odd = len(set(decimals)) == 1 and _decimals(last) < decimals[0]
        is_cut = is_odd and len(decimals) >= _FEWEST_WITNESSES
    else:
        is_cut = not last and all(others) and len(others) >= _FEWEST_WITNESSES
    if is_cut:
        raise InputError(
            f"the file ends at {quoted(last)}, and seems cut off. Copy it again or, if it is "
            "whole, end its last line with a line break",
            line=rows.lines[-1],
            column=columns.label(columns.values[-1]),
        )


def _decimals(cell: str) -> int:
    return len(re.split("[.,]", f"{cell}.")[1])
