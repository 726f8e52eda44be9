"""The fields of a line of GMT or GAF."""

import csv
from contextlib import suppress


def fields_of(line: str) -> list[str]:
    """A spreadsheet quotes a cell that holds a comma. Any other quotation mark is text."""
    if '"' in line:
        with suppress(csv.Error):
            return next(csv.reader([line], delimiter="\t", strict=True))
    return line.split("\t")
