"""The body of a delimited table, from lines to an array, a few megabytes at a time."""

import re
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field
from operator import itemgetter

import numpy as np
from numpy.typing import NDArray

from bicmine.errors import InputError
from bicmine.readers.bulk import Batch, read_ordinary
from bicmine.readers.columns import Columns
from bicmine.readers.dialects import Dialect, trimmed
from bicmine.readers.numbers import CellError, NumberReader, as_lines, is_word
from bicmine.readers.packing import CHUNK_BYTES
from bicmine.readers.text import Line, Text

_OTHER_LINES = 100  # comments and the like, which a count of lines takes for rows
_EXCERPT_CELLS = 8
_FIRST_BATCH_BYTES = 1 << 16  # it shows how cells are spelt, so that the others can go in bulk


@dataclass
class Rows:
    """`texts` holds the cells of the columns that were asked for, by position."""

    values: NDArray[np.float64]
    lines: list[int] = field(default_factory=list)
    texts: dict[int, list[str]] = field(default_factory=dict)


def count_rows(text: Text, start: int, n_columns: int, samples_in_rows: bool) -> int:
    """At least the number of rows from line `start` on. Past a limit, refuse before parsing."""
    limits = text.source.limits
    filled = lines = 0
    for block in text.blocks():
        ends = np.frombuffer(block, np.uint8) == ord("\n")
        lines += int(np.count_nonzero(ends))
        filled += int(np.count_nonzero(ends[1:] > ends[:-1]))
        limits.check_shape(max(0, filled - start - _OTHER_LINES), n_columns, samples_in_rows)
    return min(filled, lines - start + 1)


def read_rows(
    lines: Iterable[Line],
    most_rows: int,
    dialect: Dialect,
    columns: Columns,
    numbers: NumberReader,
    text_columns: Iterable[int],
) -> Rows:
    rows = Rows(np.empty((most_rows, len(columns.values))), texts={at: [] for at in text_columns})
    splitter = _Splitter(dialect, columns)
    for batch in _batches(lines):
        parsed = read_ordinary([line for _, line in batch], dialect, columns, numbers)
        if parsed is None:
            batch, parsed = splitter.read(batch, numbers)
        texts, values = parsed
        rows.values[len(rows.lines) : len(rows.lines) + len(batch)] = values
        rows.lines += [number for number, _ in batch]
        for at, column in rows.texts.items():
            column += [cells[at] for cells in texts]
    rows.values = rows.values[: len(rows.lines)]
    return rows


def _batches(lines: Iterable[Line]) -> Iterator[list[Line]]:
    batch, room = [], _FIRST_BATCH_BYTES
    for line in lines:
        batch.append(line)
        room -= len(line[1])
        if room <= 0:
            yield batch
            batch, room = [], CHUNK_BYTES
    if batch:
        yield batch


class _Splitter:
    """Parts a line into its text cells and its value cells, the latter one to a line.

    Usually the values lie side by side without quotes, and are cut out as one piece.
    """

    def __init__(self, dialect: Dialect, columns: Columns) -> None:
        self._dialect = dialect
        self._columns = columns
        self._separator = dialect.separator.encode()
        self._quotes = [quote.encode() for quote in dialect.quotes]
        self._blanks = self._separator + b' \t"'
        self._width = len(columns.names)
        self._before = columns.values[0]
        self._after = self._width - 1 - columns.values[-1]
        self._between = [""] * len(columns.values) if self._after else []
        self._side_by_side = self._before + len(columns.values) + self._after == self._width
        self._pick = itemgetter(*columns.values, 0)

    def read(self, lines: list[Line], numbers: NumberReader) -> tuple[list[Line], Batch]:
        """The lines that are rows, and what they hold."""
        rows = [(line, *parts) for line in lines if (parts := self._split(line))]
        positions = self._columns.values
        try:
            values = numbers.read(b"".join(row[2] for row in rows))
        except CellError as error:
            row, column = divmod(error.position, len(positions))
            raise self._error(error.reason, rows[row][0], positions[column]) from None
        texts = [row[1] for row in rows]
        return [row[0] for row in rows], (texts, values.reshape(len(rows), len(positions)))

    def _split(self, line: Line) -> tuple[list[str], bytes] | None:
        """None for an empty row or a comment."""
        if not line[1].strip(self._blanks):
            return None
        is_marked = line[1].lstrip(b' "').startswith(self._dialect.comment)
        if self._side_by_side and not is_marked and (parts := self._cut(line[1])):
            return parts
        cells = self._dialect.split(line[1])
        filled = len(trimmed(cells))
        fits = filled <= self._width <= len(cells)
        if not filled or (is_marked and not self._is_row(cells, fits)):
            return None
        if not fits:
            raise self._ragged(line, cells)
        return cells, as_lines(self._pick(cells)[:-1])

    def _is_row(self, cells: list[str], fits: bool) -> bool:
        """An id can start as a comment does: Excel leaves #NAME? and #N/A."""
        first = self._pick(cells)[:-1] if fits and self._columns.id == 0 else ()
        is_excel_error = re.fullmatch(r"#[A-Z/0]+[?!]?", cells[0]) and len(cells) > 1
        return bool(is_excel_error or any(cell and not is_word(cell) for cell in first))

    def _cut(self, line: bytes) -> tuple[list[str], bytes] | None:
        separator = self._separator
        if separator == b" ":
            if b'"' in line[line.find(b" ") :]:
                return None
            line = b" ".join(line.split())
        if extra := line.count(separator) + 1 - self._width:
            if extra < 0 or not line.endswith(separator * extra):
                return None
            line = line[:-extra]
        values = line.split(separator, self._before)[-1]
        start = len(line) - len(values)
        values = values.rsplit(separator, self._after)[0] if self._after else values
        for quote in self._quotes:
            if quote in values:
                return None
        texts = self._dialect.split(line[: start - 1]) if start else []
        if len(texts) != self._before:
            return None
        if self._after:
            texts += self._between + self._dialect.split(line[start + len(values) + 1 :])
            if len(texts) != self._width:
                return None
        return texts, values.replace(separator, b"\n") + b"\n"

    def _ragged(self, line: Line, cells: list[str]) -> InputError:
        if len(cells) < self._width:
            return self._error(
                f"the row ends here, with {len(cells):,} cells of {self._width:,}. If the file "
                "was cut off, copy it again; else fill the row, with NA for a missing value",
                line,
                len(cells),
            )
        return self._error(
            f"the row goes on past this last column, with {len(trimmed(cells)):,} cells for "
            f"{self._width:,}. Delete what is extra, or put quotes around a cell that holds the "
            "separator",
            line,
            self._width - 1,
        )

    def _error(self, reason: str, line: Line, at: int) -> InputError:
        cells = self._dialect.split(line[1])
        start = max(0, at - _EXCERPT_CELLS // 2)
        shown = sorted({self._columns.id or 0, *range(start, start + _EXCERPT_CELLS)})
        excerpt = {self._columns.label(n): cells[n][:100] for n in shown if n < len(cells)}
        return InputError(reason, line=line[0], column=self._columns.label(at), excerpt=excerpt)
