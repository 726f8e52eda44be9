"""Write a matrix as a plain table, which reads back to the same ids and the same numbers."""

import gzip
from collections.abc import Iterator
from pathlib import Path

import orjson

from bicmine.errors import InputError
from bicmine.exports import replacing
from bicmine.matrix import Matrix

_SEPARATORS = {".tsv": "\t", ".txt": "\t", ".csv": ","}
_BLOCK_CELLS = 1 << 17


def write_table(matrix: Matrix, path: Path) -> None:
    """The name tells the format: .tsv or .csv, with or without .gz."""
    is_packed = path.suffix.lower() == ".gz"
    suffix = (path.with_suffix("") if is_packed else path).suffix.lower() or ".tsv"
    if suffix not in _SEPARATORS:
        raise InputError(f"{path.name} must end in .tsv or .csv, with or without .gz")
    with (
        replacing(path) as draft,  # a table that was cut at a line's end would pass for whole
        draft.open("wb") as plain,
        gzip.GzipFile(path.name, "wb", 3, plain) if is_packed else plain as file,
    ):
        file.writelines(table_lines(matrix, _SEPARATORS[suffix]))


def table_lines(matrix: Matrix, separator: str = "\t") -> Iterator[bytes]:
    """One header row, gene ids first, and missing cells empty."""

    def cell(text: str) -> bytes:
        needs_quotes = any(mark in text for mark in (separator, '"', "\n", "\r"))
        return ('"' + text.replace('"', '""') + '"' if needs_quotes else text).encode()

    mark = separator.encode()
    yield mark.join(map(cell, ["gene", *matrix.samples])) + b"\n"
    step = max(1, _BLOCK_CELLS // len(matrix.samples))
    for start in range(0, len(matrix.genes), step):
        # JSON has each number's shortest exact spelling.
        text = orjson.dumps(
            matrix.dense(slice(start, start + step)), option=orjson.OPT_SERIALIZE_NUMPY
        )
        text = text.replace(b"null", b"").replace(b".0,", b",").replace(b".0]", b"]")
        rows = text[2:-2].replace(b",", mark).split(b"]" + mark + b"[")
        for gene, row in zip(matrix.genes[start : start + step], rows, strict=True):
            yield cell(gene) + mark + row + b"\n"
