"""The fast way through a large table: polars parses a batch of rows if all of them are ordinary.

It decides nothing. At any doubt it declines, and the batch is read a row at a time.
"""

import re
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from bicmine.readers.columns import Columns
from bicmine.readers.dialects import Dialect
from bicmine.readers.numbers import NumberReader, is_worth_polars

Batch = tuple[Sequence[Sequence[str]], NDArray[np.float64]]

_MOST_COLUMNS = 2000  # polars pays for each column
_BYTES_PER_CELL = 2.1  # below this the cells are single digits, which need no parsing


def read_ordinary(
    lines: list[bytes], dialect: Dialect, columns: Columns, numbers: NumberReader
) -> Batch | None:
    """Each row's cells of text, which all come first, and the values."""
    width, n_texts = len(columns.names), columns.values[0]
    separator = dialect.separator.encode()
    block = b"\n".join([*lines, b""])
    if (
        not is_worth_polars(block)
        or len(block) < _BYTES_PER_CELL * width * len(lines)
        or not 0 < n_texts == width - len(columns.values)
        or width > _MOST_COLUMNS
        or separator == b" "
        or numbers.decimal == "comma"
        or _count(block, separator) != (width - 1) * len(lines)
    ):
        return None
    start = re.compile(re.escape(separator).join([b"[^%b]*" % separator] * n_texts))
    starts = [match[0] for match in map(start.match, lines) if match]
    if len(starts) != len(lines) or (texts := _split(starts, dialect, n_texts)) is None:
        return None
    if numbers.decimal is None and _count(block, b".") > b"".join(starts).count(b"."):
        return None
    values = _parse(block, dialect.separator, n_texts, width, numbers.missing_words_met)
    if values is None or len(values) != len(lines) or np.isinf(values).any():
        return None
    # polars pads a short row. With none of those, the count of separators rules out a long one.
    may_be_short = np.flatnonzero(np.isnan(values[:, -1])).tolist()
    if any(lines[at].count(separator) != width - 1 for at in may_be_short):
        return None
    return texts, numbers.without_sentinels(values)


def _split(starts: list[bytes], dialect: Dialect, n_cells: int) -> Sequence[Sequence[str]] | None:
    """None if a row may be empty or a comment, or if quotes hide a separator."""
    joined = dialect.separator.encode().join(starts)
    rows: Sequence[Sequence[str]]
    if any(quote.encode() in joined for quote in dialect.quotes):
        rows = list(map(dialect.split, starts))
    else:
        rows = list(zip(*[iter(dialect.split(joined))] * n_cells, strict=True))
    if set(map(len, rows)) != {n_cells} or not all(map(any, rows)):
        return None
    is_marked = dialect.comment in joined and any(
        row[0].startswith(dialect.comment.decode()) for row in rows
    )
    return None if is_marked else rows


def _count(block: bytes, byte: bytes) -> int:
    return int(np.count_nonzero(np.frombuffer(block, np.uint8) == ord(byte)))


def _parse(
    block: bytes, separator: str, n_texts: int, width: int, missing: set[str]
) -> NDArray[np.float64] | None:
    import polars as pl

    schema = {str(at): pl.String if at < n_texts else pl.Float64 for at in range(width)}
    try:
        frame = pl.read_csv(
            block,
            has_header=False,
            schema=schema,
            separator=separator,
            quote_char=None,
            null_values=sorted(missing - {""}) or None,
        )
    except (pl.exceptions.PolarsError, OSError):
        return None
    return frame.drop(list(schema)[:n_texts]).to_numpy(writable=True)
