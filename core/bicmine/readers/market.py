"""MatrixMarket, alone or with the lists of features and barcodes of a 10x folder."""

import io
import re
from collections import Counter
from itertools import islice
from pathlib import PurePosixPath

import numpy as np

from bicmine.errors import InputError
from bicmine.readers.columns import locate
from bicmine.readers.options import ReadOptions
from bicmine.readers.packing import Source
from bicmine.readers.table import Table, listed
from bicmine.readers.text import Text
from bicmine.report import SetAside

BANNER = re.compile(rb"\s*%%?MatrixMarket", re.IGNORECASE)

_FEATURE_COLUMNS = ["id", "name", "type"]
_EXPRESSION = "Gene Expression"
_MOST_BYTES_PER_ENTRY = 100
_ENTRY_BYTES = b"0123456789+-.eE \t\nnaNAifIF"


def read_market(text: Text, options: ReadOptions) -> Table:
    from scipy.io import mminfo, mmread

    preamble = list(islice(text.lines(), 1000))
    size = next((line for line in preamble if line[1].strip()[:1] not in b"%"), None)
    if size is None:
        raise InputError("the file ends before the line that gives the matrix's size")
    try:
        heading = preamble[0][1].strip() + b"\n" + size[1] + b"\n"
        n_rows, n_columns, entries, _, field, _ = mminfo(io.BytesIO(heading))
        text.source.limits.check_shape(n_rows, n_columns, options.samples_in_rows, entries)
        if field == "complex":
            raise InputError("the values are complex numbers, which cannot be searched", line=1)
        _check_length(text, size[0], entries)
        content = _content(text, heading, size[0], field)
        if content.count(b"\n") < entries // 2:
            raise ValueError(f"it has fewer than the {entries:,} entries that it promises")
        values = mmread(io.BytesIO(content), spmatrix=False)
    except (ValueError, OverflowError) as error:
        if isinstance(error, InputError):
            raise
        place = re.match(r"Line (\d+): (.*)", str(error))
        raise InputError(
            f"the MatrixMarket file is cut off or damaged ({place[2] if place else error}). "
            "Copy or write it again",
            line=int(place[1]) if place else None,
        ) from None
    if not isinstance(values, np.ndarray):
        n_entries, values = values.nnz, values.tocsr()
        if values.nnz < n_entries:
            raise InputError("the MatrixMarket file gives one cell twice. Write it again")
    return Table("mtx", values, None, None, options.samples_in_rows, encoding=text.encoding)


def _check_length(text: Text, size_line: int, entries: int) -> None:
    """A file far longer than its size line says is not taken into memory."""
    room = _MOST_BYTES_PER_ENTRY * entries + (1 << 20)
    for block in text.blocks():
        if (room := room - len(block)) < 0:
            raise InputError(
                f"this line promises {entries:,} entries, but far more follow. Write it again",
                line=size_line,
            )


def _content(text: Text, heading: bytes, size_line: int, field: str) -> bytes:
    """The file with the same line numbers. scipy would read 1,5 as 1, and 1.5 too if `integer`."""
    banner, size = heading.splitlines(keepends=True)
    body = b"".join(text.blocks()).split(b"\n", size_line)[-1]
    if stray := body.translate(None, _ENTRY_BYTES)[:1]:
        line = size_line + 1 + body.count(b"\n", 0, body.index(stray))
        raise InputError("an entry must be plain numbers, with a point as decimal mark", line=line)
    if field != "pattern":
        banner = re.sub(rb"(?i)(unsigned-)?integer", b"real", banner)
    return banner + b"%\n" * (size_line - 2) + size + body


def read_10x(matrix: Source, files: list[Source], options: ReadOptions) -> Table:
    table = read_market(Text(matrix, options.encoding), options)
    beside = [f for f in files if PurePosixPath(f.name).parent == PurePosixPath(matrix.name).parent]
    features = _list(beside, matrix, "features|genes|peaks", options)
    barcodes = [row[0] for row in _list(beside, matrix, "barcodes|cells|samples", options)]
    shape = table.values.shape
    table.samples_in_rows = False
    if shape[0] != shape[1] and shape == (len(barcodes), len(features)):
        table.values = table.values.T
    elif shape != (len(features), len(barcodes)):
        raise InputError(
            f"the matrix is {shape[0]:,} × {shape[1]:,}, but there are {len(features):,} features "
            f"and {len(barcodes):,} barcodes. Pack the three files of one run"
        )
    names = _FEATURE_COLUMNS[: min(map(len, features))]
    at = (
        locate(options.id_column, names, "id_column")[0]
        if options.id_column
        else len(names[:2]) - 1
    )
    table.format, table.id_column = "10x", names[at]
    table.rows, table.columns = [row[at] for row in features], barcodes
    kinds = Counter(row[2] for row in features) if "type" in names else Counter()
    if _EXPRESSION in kinds and len(kinds) > 1:
        keep = [n for n, row in enumerate(features) if row[2] == _EXPRESSION]
        table.values = (
            table.values.tocsr()[keep] if hasattr(table.values, "tocsr") else table.values[keep]
        )
        table.rows = [table.rows[n] for n in keep]
        table.rows_set_aside = [
            SetAside(name=f"{count:,} of type {kind}", reason="not gene expression")
            for kind, count in kinds.items()
            if kind != _EXPRESSION
        ]
    return table


def _list(files: list[Source], matrix: Source, kind: str, options: ReadOptions) -> list[list[str]]:
    others = [file for file in files if file is not matrix]
    by_word = (
        [file for file in others if word in PurePosixPath(file.name).name.lower()]
        for word in kind.split("|")
    )
    found = next(filter(None, by_word), [])
    if len(found) != 1:
        raise InputError(
            f"a 10x folder needs one {kind.partition('|')[0]}.tsv beside {matrix.name}, but it "
            f"holds {listed([file.name for file in files])}"
        )
    lines = islice(Text(found[0], options.encoding).lines(), 2 * matrix.limits.max_genes + 100_000)
    rows = [[cell.strip(' "') for cell in line.decode().split("\t")] for _, line in lines]
    if not rows:
        raise InputError(f"{found[0].name} is empty")
    return rows
