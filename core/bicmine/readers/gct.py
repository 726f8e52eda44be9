"""GCT 1.2 and 1.3, whose second line says how many rows and columns are values and metadata."""

import re
from itertools import islice

from bicmine.errors import InputError
from bicmine.readers.delimited import read_body
from bicmine.readers.dialects import find_dialect, head_rows, trimmed
from bicmine.readers.header import Header
from bicmine.readers.options import ReadOptions
from bicmine.readers.table import Table
from bicmine.readers.text import Text

VERSION = re.compile(rb'\s*"?#1[.,]([23])"?[\t ,;"]*(\n|$)')


def read_gct(text: Text, options: ReadOptions) -> Table:
    first = list(islice((line for line in text.lines() if line[1].strip(b' \t,;"')), 3))
    if len(first) < 3 or not (version := VERSION.match(first[0][1])):
        raise InputError("a GCT file starts with #1.2 or #1.3, its size and a header", line=1)
    size_line, start = first[1][0], first[2][0]
    sizes = [int(n) for n in re.findall(rb"\d{1,12}", first[1][1])]
    if len(sizes) not in (2, 4):
        raise InputError("this line must give the numbers of rows and columns", line=size_line)
    n_rows, n_columns, n_fields, n_notes = (*sizes, int(version[1] == b"2"), 0)[:4]
    text.source.limits.check_shape(n_rows, n_columns, options.samples_in_rows)

    dialect = find_dialect(first[2:], numeric=False)
    names = trimmed(dialect.split(first[2][1]))
    if len(names) != 1 + n_fields + n_columns:
        raise InputError(
            f"the header has {len(names):,} cells, but line {size_line} calls for an id, "
            f"{n_fields:,} of metadata and {n_columns:,} samples. Correct one of the two lines",
            line=start,
        )
    lines = dialect.records(text.lines(start + 1))
    notes = [(n, dialect.split(line)) for n, line in islice(lines, min(n_notes, 10_000))]
    notes = [row for row in notes if any(row[1])]
    header = Header(start, names, notes + head_rows(lines, dialect))
    table = read_body(text, options, dialect, header, notes, range(1 + n_fields), usual_id=0)
    if len(table.values) != n_rows:
        raise InputError(
            f"this line promises {n_rows:,} rows, but the file has {len(table.values):,}. If it "
            "was cut off, copy it again; if rows were added or deleted, correct the number",
            line=size_line,
        )
    table.format = "gct"
    for cells in table.sample_annotations.values():
        cells[:] = ["" if cell == "-666" else cell for cell in cells]  # CMap's mark for unknown
    return table
