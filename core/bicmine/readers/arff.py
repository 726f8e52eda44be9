"""Weka's ARFF, dense and sparse. Attributes are genes and instances are samples."""

import re
from collections.abc import Iterator
from dataclasses import dataclass
from itertools import chain
from typing import Any

import numpy as np

from bicmine.errors import InputError, LimitError
from bicmine.readers.columns import NO_IDS, Columns, choose_columns, names_ids
from bicmine.readers.dialects import Dialect
from bicmine.readers.numbers import CellError, NumberReader, as_lines, is_number
from bicmine.readers.options import ReadOptions
from bicmine.readers.rows import Rows, count_rows, read_rows
from bicmine.readers.table import Table, add_annotation, quoted
from bicmine.readers.text import Line, Text

_QUOTED = r"""'(?:[^'\\]|\\.)*'|"(?:[^"\\]|\\.)*\""""
_ATTRIBUTE = re.compile(rf"@attribute\s+({_QUOTED}|[^\s{{]+)\s*(\{{.*\}}|\w*)", re.IGNORECASE)
_ENTRY = re.compile(rf"\s*(\d{{1,9}})\s+({_QUOTED}|[^\s,]+)\s*(?:,|$)", re.ASCII)
_MOST_COMMENTS = 100_000
_NUMERIC = {"numeric", "real", "integer"}
_LABEL_NAMES = {"class", "label", "target"}
_COMMAS = Dialect(",", "'\"", "\\", b"%")


@dataclass
class _Attributes:
    """`labels` gives what an attribute that is not numeric holds where a sparse row omits it."""

    names: list[str]
    labels: dict[int, str]
    annotation: list[int]
    strings: list[int]


def read_arff(text: Text, options: ReadOptions) -> Table:
    turned = not options.genes_in_rows
    lines = _without_comments(text)
    attributes = _read_attributes(lines, text, turned)
    if (first := next(lines, None)) is None:
        raise InputError("the file has no rows after @data")
    lines = chain([first], lines)
    named = [at for at in attributes.annotation if names_ids(attributes.names[at])]
    usual_id = [*named, *attributes.strings, NO_IDS][0]
    columns = choose_columns(attributes.names, [], options, attributes.annotation, usual_id)
    wanted = [at for at in (columns.id, *columns.aside) if at is not None]
    numbers = NumberReader(options.model_copy(update={"decimal": "point"}))
    if first[1].lstrip().startswith(b"{"):
        rows = _read_sparse(lines, text, attributes, columns, numbers, wanted, turned)
    else:
        n_rows = count_rows(text, first[0], len(columns.values), turned)
        rows = read_rows(lines, n_rows, _dialect(first[1]), columns, numbers, wanted)
    ids = None if columns.id is None else rows.texts.pop(columns.id)
    if options.id_column is None and ids and turned and len(set(ids)) < len(ids):
        rows.texts[usual_id], ids = ids, None
    names = [columns.names[at] for at in columns.values]
    table = Table("arff", rows.values, ids, names, turned, encoding=text.encoding)
    table.id_column = columns.id_name if ids else None
    table.columns_set_aside = columns.set_aside()
    for at, cells in rows.texts.items() if turned else ():
        add_annotation(table.sample_annotations, columns.label(at), cells)
    return table


def _without_comments(text: Text) -> Iterator[Line]:
    last = 0
    for number, line in text.lines():
        if line.lstrip()[:1] not in b"%":
            last = number
            yield number, line
        elif number - last > _MOST_COMMENTS:
            raise LimitError(f"{_MOST_COMMENTS:,} lines in a row are comments. Delete them")


def _read_attributes(lines: Iterator[Line], text: Text, turned: bool) -> _Attributes:
    found = _Attributes([], {}, [], [])
    for number, raw in lines:
        line = raw.decode().strip()
        if not (match := _ATTRIBUTE.match(line)):
            if line[:5].lower() == "@data" and found.names:
                return found
            if line[:9].lower() == "@relation":
                continue
            raise InputError(f"{quoted(line)} is not @attribute, a name and a type", line=number)
        at, name, kind = len(found.names), _unquoted(match[1]), match[2]
        found.names.append(name)
        if kind.startswith("{"):
            labels = _COMMAS.split(kind[1:-1].encode())
            found.labels[at] = labels[0]
            if not all(map(is_number, labels)) or name.lower() in _LABEL_NAMES:
                found.annotation.append(at)
        elif kind.lower() in ("string", "date"):
            found.labels[at] = ""
            found.annotation.append(at)
            found.strings += [at] * (kind.lower() == "string")
        elif kind.lower() not in _NUMERIC:
            raise InputError(
                f"{quoted(kind)} is not a type that can be read. Use numeric, string or a list "
                "of labels, and put quotes around a name that holds a space",
                line=number,
            )
        elif name in ("class", "Class", "CLASS"):
            found.annotation.append(at)
        if at % 4096 == 0:
            text.source.limits.check_shape(0, at - len(found.annotation), turned)
    raise InputError("the file ends before @data. If it was cut off, copy it again")


def _unquoted(word: str) -> str:
    is_quoted = len(word) > 1 and word[0] == word[-1] and word[0] in "'\""
    return re.sub(r"\\(.)", r"\1", word[1:-1]) if is_quoted else word


def _dialect(line: bytes) -> Dialect:
    separator = next((mark for mark in ",\t " if mark.encode() in line.strip()), ",")
    return Dialect(separator, _COMMAS.quotes, _COMMAS.escape, _COMMAS.comment)


def _read_sparse(
    lines: Iterator[Line],
    text: Text,
    attributes: _Attributes,
    columns: Columns,
    numbers: NumberReader,
    wanted: list[int],
    turned: bool,
) -> Rows:
    from scipy.sparse import csr_array

    place = np.full(len(columns.names), -1, np.int32)
    place[columns.values] = np.arange(len(columns.values))
    omitted = {at: attributes.labels.get(at, "0") for at in (*columns.values, *wanted)}
    # An omitted nominal value is the first label, which need not be 0.
    implied = {
        at: omitted[at] for at in columns.values if omitted[at].lower() not in ("0", "false")
    }
    texts: dict[int, list[str]] = {at: [] for at in wanted}
    indices: list[Any] = []
    values: list[Any] = []
    starts = [0]
    for number, line in lines:
        entries = implied | _entries(number, line, len(columns.names))
        for at, cells in texts.items():
            cells.append(entries.pop(at, omitted[at]))
        try:
            values.append(numbers.read(as_lines(entries.values())))
        except CellError as error:
            column = columns.label(list(entries)[error.position])
            raise InputError(error.reason, line=number, column=column) from None
        indices.append(place[list(entries)])
        starts.append(starts[-1] + len(entries))
        text.source.limits.check_shape(len(values), len(columns.values), turned, starts[-1])
    shape = len(values), len(columns.values)
    return Rows(
        csr_array((np.concatenate(values), np.concatenate(indices), starts), shape), [], texts
    )


def _entries(number: int, line: bytes, n_attributes: int) -> dict[int, str]:
    row = re.fullmatch(r"\s*\{(.*?)\}\s*(,\s*\{[\d.\s]*\}\s*)?(%.*)?", line.decode())
    if not row:
        raise InputError(
            "a sparse row is {index value, …}. If the file was cut off, copy it again", line=number
        )
    entries, body, position = {}, row[1].strip(), 0
    while position < len(body):
        entry = _ENTRY.match(body, position)
        if not entry or int(entry[1]) >= n_attributes or int(entry[1]) in entries:
            raise InputError(
                f"{quoted(body[position:].partition(',')[0].strip())} must be an attribute's "
                f"index, from 0 to {n_attributes - 1} and given once, and a value",
                line=number,
            )
        entries[int(entry[1])] = _unquoted(entry[2])
        position = entry.end()
    return entries
