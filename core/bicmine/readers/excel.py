"""Workbooks. A sheet is turned into tab-separated text, so that one reader judges every table."""

import re
import zipfile
from typing import Any

from bicmine.errors import InputError, LimitError
from bicmine.readers.columns import locate
from bicmine.readers.delimited import read_delimited
from bicmine.readers.options import ReadOptions
from bicmine.readers.packing import CHUNK_BYTES, Source
from bicmine.readers.table import Table, listed
from bicmine.readers.text import Text
from bicmine.report import Hint

_BYTES_PER_CELL = 64  # of a sheet in memory, whether the cell is filled or not


def is_workbook(start: bytes) -> bool:
    """Whether a file that is no ordinary zip starts as xlsx, ods or xls do."""
    return start.startswith((b"PK\x03\x04", b"\xd0\xcf\x11\xe0"))


def read_xlsx(source: Source, options: ReadOptions) -> Table:
    sheets = open_sheets(source, options.sheet)
    # Not a page of notes that comes first, but the first sheet that has its share of the numbers.
    most = max(count for _, count in sheets.values())
    name = next(name for name, (_, count) in sheets.items() if 4 * count >= most)
    table = read_delimited(sheets[name][0], options.model_copy(update={"input_format": "tsv"}))
    table.format, table.sheet, table.encoding = "xlsx", name, None
    if others := [other for other in sheets if other != name]:
        message = f'The sheet "{name}" was read. The workbook also has {listed(others)}.'
        table.hints.append(Hint(code="other_sheets", message=message, options={"sheet": others[0]}))
    return table


def open_sheets(source: Source, wanted: str | None = None) -> dict[str, tuple[Text, int]]:
    """The wanted sheet, or all that are visible and not empty; each with its count of numbers."""
    import fastexcel
    import polars as pl

    if source.start(2) == b"PK":
        _check_extent(source)
    content = source.whole()
    sheets = {}
    try:
        book = fastexcel.read_excel(content if isinstance(content, bytes) else content.read_bytes())
        names = book.sheet_names
        for name in [names[locate(wanted, names, "sheet")[0]]] if wanted else names:
            sheet = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="string")
            if not sheet.width or not (wanted or sheet.visible == "visible"):
                continue
            exact = book.load_sheet(name, header_row=None, skip_rows=0, dtypes="float").to_polars()
            lines = _with_all_digits(sheet.to_polars(), exact).write_csv(
                separator="\t", include_header=False
            )
            text = Text(Source.of_bytes(source.name, lines.encode(), source.limits), "utf-8")
            sheets[name] = text, sum(column.count() for column in exact.get_columns())
    except (fastexcel.FastExcelError, pl.exceptions.PolarsError, RuntimeError) as error:
        raise InputError(
            f"{source.name} cannot be read as a workbook ({str(error).splitlines()[0]}). Save it "
            "again as xlsx, without a password"
        ) from None
    if not sheets:
        raise InputError("the sheet is empty" if wanted else "the workbook is empty")
    return sheets


def _with_all_digits(shown: Any, exact: Any) -> Any:
    """As text, fastexcel rounds numbers to nine decimals; as numbers, it turns 01005 into 1005."""
    import polars as pl

    def mend(text: Any, number: Any) -> Any:
        text = text.str.replace_all(r"\s*[\r\n]\s*", " ")
        is_rounded = (text.cast(pl.Float64, strict=False) != number) & number.is_finite()
        return number.cast(pl.String).zip_with(is_rounded.fill_null(False), text)

    return pl.DataFrame(list(map(mend, shown.get_columns(), exact.get_columns())))


def _check_extent(source: Source) -> None:
    """One stray cell in a far corner makes a small file a vast sheet."""
    with source.open() as stream, zipfile.ZipFile(stream) as book:
        source.limits.check_bytes(sum(member.file_size for member in book.infolist()))
        for member in book.infolist():
            if member.flag_bits & 1:
                raise InputError(f"{source.name} is encrypted. Save it without a password")
            if not member.filename.endswith(".xml"):
                continue
            height = width = 0
            with book.open(member) as sheet:
                tail = b""
                while chunk := sheet.read(CHUNK_BYTES):
                    chunk = tail + chunk
                    tail = chunk[-32:]
                    rows = re.findall(rb' r="[A-Z]{0,3}(\d{1,10})"', chunk[-4096:])
                    rows += re.findall(rb'row r="(\d{1,10})"', chunk)
                    height = max(height, *map(int, rows), 0)
                    letters = set(re.findall(rb' r="([A-Z]{2,3})\d', chunk))
                    width = max(width, 26, *map(_column_number, letters))
            if height * width * _BYTES_PER_CELL > max(source.limits.max_unpacked_bytes, 1 << 31):
                raise LimitError(
                    f"a sheet reaches to row {height:,} and column {width:,}, which is more than "
                    "max_unpacked_bytes allows. Delete stray cells, or save it as text"
                )


def _column_number(letters: bytes) -> int:
    return sum((letter - ord("A") + 1) * 26**n for n, letter in enumerate(reversed(letters)))
