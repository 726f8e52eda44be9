"""The Excel workbook. Every id is written as a text cell, so none becomes a formula or a date."""

from collections.abc import Iterator
from datetime import datetime
from functools import partial
from pathlib import Path
from typing import Any

import numpy as np
from xlsxwriter import Workbook

from bicmine.exports import tables
from bicmine.exports.methods import methods
from bicmine.exports.stored import through_file
from bicmine.result import Result

MAX_BICLUSTERS = 20_000
MAX_ROWS = 250_000  # of a sheet: a longer one is slow to write and to open

_LONGEST_CELL = 32_767
_CUT = " … (cut at Excel's limit: the TSV export has the whole list)"
_WIDE = {"term", "leading_terms", "genes", "negative_genes", "samples"}
_MEDIUM = {"library", "description", "phenotype", "gene", "sample", "column", "value"}


def chunks(result: Result) -> Iterator[bytes]:
    return through_file(partial(_write, result))


def _write(result: Result, path: Path) -> None:
    listed = np.union1d(result.positions()[:MAX_BICLUSTERS], result.tested)
    sheets = {
        "Biclusters": tables.biclusters(result, listed),
        "Genes": tables.genes(result),
        "Samples": tables.samples(result),
    }
    if result.enrichments:
        sheets["Enrichment"] = tables.enrichment(result)
    if result.sample_sheet:
        sheets["Phenotypes"] = tables.phenotypes(result)
    with Workbook(path, {"constant_memory": True, "tmpdir": path.parent}) as book:
        book.set_properties({"created": datetime(2000, 1, 1)})  # the same bytes every time
        for name, table in sheets.items():
            sheet = book.add_worksheet(name)
            written = _write_table(book, sheet, table)
            if name == "Biclusters" and len(listed) < len(result):
                note = f"These are {len(listed):,} of {len(result):,}: the TSV export has them all."
                sheet.write_string(written + 2, 0, note)
        _write_about(book, result)


def _write_table(book: Any, sheet: Any, table: tables.Table) -> int:
    """Returns the number of rows."""
    heading = book.add_format({"bold": True, "bottom": 1})
    text, small = (book.add_format({"num_format": form}) for form in ("@", "0.00E+00"))
    row = 0
    for run in table:
        for column, name in enumerate(run if not row else ()):
            sheet.set_column(column, column, 50 if name in _WIDE else 20 if name in _MEDIUM else 13)
            sheet.write_string(0, column, name, heading)
        forms = [small if name in ("p_value", "fdr") else None for name in run]
        for cells in zip(*run.values(), strict=True):
            if row == MAX_ROWS:
                sheet.write_string(row + 2, 0, "The table goes on: the JSON export has all of it.")
                return row
            row += 1
            for column, value in enumerate(cells):
                if isinstance(value, str):
                    _write_text(sheet, row, column, value, text)
                elif value is not None:
                    sheet.write(row, column, value, forms[column])
        sheet.freeze_panes(1, 1)
    sheet.autofilter(0, 0, row, len(run) - 1)
    return row


def _write_text(sheet: Any, row: int, column: int, value: str, form: Any) -> None:
    if len(value) > _LONGEST_CELL:
        value = value[: _LONGEST_CELL - len(_CUT)].rpartition(tables.SEPARATOR)[0] + _CUT
    if value.startswith("<r>"):  # XlsxWriter would copy "<r>…</r>" into the file as markup
        sheet.write_rich_string(row, column, value[0], value[1], value[2:], form)
    elif value:
        sheet.write_string(row, column, value, form)


def _write_about(book: Any, result: Result) -> None:
    sheet, wrapped = book.add_worksheet("About"), book.add_format({"text_wrap": True})
    sheet.set_column(0, 0, 18, book.add_format({"bold": True, "valign": "top"}))
    sheet.set_column(1, 1, 110)
    rows = [("warning", warning) for warning in result.summary()["warnings"]]
    if len(result.tested) < len(result):
        rows.append(("note", "The sheets after the first cover the biclusters marked as tested."))
    rows.append(("methods", methods(result)))
    rows += [(name, str(value)) for name, value in result.parameters if value is not None]
    for row, (name, value) in enumerate(rows):
        sheet.write_string(row, 0, name)
        _write_text(sheet, row, 1, value, wrapped)
