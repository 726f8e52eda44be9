"""From a file of any format to a dataset."""

import re
from collections.abc import Callable
from os import PathLike
from pathlib import Path
from typing import Any

from bicmine.dataset import Dataset
from bicmine.errors import InputError
from bicmine.readers.arff import read_arff
from bicmine.readers.assembly import assemble
from bicmine.readers.delimited import read_delimited
from bicmine.readers.excel import is_workbook, read_xlsx
from bicmine.readers.frames import read_memory, read_parquet
from bicmine.readers.gct import VERSION, read_gct
from bicmine.readers.geo import read_series_matrix, read_soft
from bicmine.readers.h5ad import read_h5ad
from bicmine.readers.market import BANNER, read_10x, read_market
from bicmine.readers.options import Limits, ReadOptions
from bicmine.readers.packing import Source, only_file, unpack
from bicmine.readers.table import Table, listed
from bicmine.readers.text import Text
from bicmine.validation import validated

_BINARY_READERS: dict[str, Callable[[Source, ReadOptions], Table]] = {
    "xlsx": read_xlsx,
    "parquet": read_parquet,
    "h5ad": read_h5ad,
}
_TEXT_FORMATS: dict[str, tuple[re.Pattern[bytes], Callable[[Text, ReadOptions], Table]]] = {
    "gct": (VERSION, read_gct),
    "mtx": (BANNER, read_market),
    "soft": (re.compile(rb'\s*"?\^(DATABASE|DATASET|SERIES|SAMPLE|PLATFORM)'), read_soft),
    "series_matrix": (
        re.compile(rb'(?s).{0,200000}?^"?!series_matrix_table_begin|\s*"?!Series_', re.MULTILINE),
        read_series_matrix,
    ),
    "arff": (re.compile(rb"(?i)(?:\s*+%.*+)*+\s*@(relation|attribute)\s"), read_arff),
}
_OTHER_FILES = {
    rb"%PDF": "a PDF. Use the table that it was made from",
    rb"RD[XA][23]\n|X\n\0\0\0[\2\3]": "an R data file. In R, write the matrix with write.csv",
    rb"(?i)\s*<(!doctype|html|\?xml)": "a web page or XML, not a table. Download the data again",
    rb"\x28\xb5\x2f\xfd|7z\xbc\xaf|Rar!": "packed in a way that is not read. Use gzip or zip",
    rb"\x93NUMPY": "a NumPy array. Pass the array itself in Python, or save it as text",
}


def read(
    path: str | PathLike[str],
    options: ReadOptions | None = None,
    *,
    name: str | None = None,
    limits: Limits | None = None,
    probe_table: str | Path | None = None,
    gene_names: str | Path | None = None,
    sample_names: str | Path | None = None,
    **keywords: Any,
) -> Dataset:
    """Read a file, an archive or a 10x folder. The content tells the format.

    `name` is what messages call the file. `probe_table` gives each probe's gene, and `gene_names`
    and `sample_names` list ids, one on a line. Other keywords are fields of `ReadOptions`.
    """
    options, limits = options or ReadOptions(), limits or Limits()
    if keywords:
        options = validated(ReadOptions, options.model_dump(exclude_unset=True) | keywords)
    files = unpack(Path(path).expanduser(), name, limits)
    matrices = [file for file in files if len(files) > 1 and BANNER.match(file.start())]
    if len(matrices) > 1:
        names = listed([file.name for file in matrices])
        raise InputError(f"there are {len(matrices)} matrices ({names}). Pack one folder alone")
    if matrices:
        table = read_10x(matrices[0], files, options)
    else:
        table = _read_file(only_file(files), options, by_probe=probe_table is not None)
    side_files = (probe_table, gene_names, sample_names)
    return assemble(table, limits, *(Path(f).expanduser() if f else None for f in side_files))


def from_memory(data: Any, options: ReadOptions | None = None) -> Dataset:
    """Take a pandas or polars DataFrame, an array, a sparse array or an AnnData object."""
    return assemble(read_memory(data, options or ReadOptions()), Limits())


def _read_file(source: Source, options: ReadOptions, by_probe: bool) -> Table:
    format: str = options.input_format
    if format == "auto":
        format = _binary_format(source)
    if format in _BINARY_READERS:
        return _BINARY_READERS[format](source, options)
    text = Text(source, options.encoding)
    if format == "auto":
        start = next(text.blocks(), b"")
        format = next((f for f, (sign, _) in _TEXT_FORMATS.items() if sign.match(start)), "auto")
    if format == "soft" and by_probe and options.id_column is None:
        options = options.model_copy(update={"id_column": "1"})
    return (_TEXT_FORMATS[format][1] if format in _TEXT_FORMATS else read_delimited)(text, options)


def _binary_format(source: Source) -> str:
    start = source.start()
    for signature, what in _OTHER_FILES.items():
        if re.match(signature, start):
            raise InputError(f"{source.name} is {what}")
    if start.startswith(b"PAR1") and not start[4:5].isalnum() and start[4:5] not in b"\t ,;":
        return "parquet"
    if start.startswith(b"\x89HDF"):
        return "h5ad"
    return "xlsx" if is_workbook(start) else "auto"
