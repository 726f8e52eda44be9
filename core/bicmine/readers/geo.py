"""GEO's DataSet files (SOFT) and series matrices."""

import re
from collections.abc import Iterable, Iterator
from itertools import islice

from bicmine.errors import InputError
from bicmine.readers.delimited import read_body
from bicmine.readers.dialects import Dialect, Row, find_dialect, head_rows, trimmed
from bicmine.readers.header import Header
from bicmine.readers.options import ReadOptions
from bicmine.readers.table import Annotations, Table, add_annotation
from bicmine.readers.text import Line, Text

_TABLE_MARK = re.compile(rb'"?!(dataset|series_matrix|platform|sample)_table_(begin|end)')
_FAMILY = (
    "this SOFT file has no DataSet table. For a series (GSE), use its series matrix file; for a "
    "DataSet (GDS), download the file again"
)
_NO_VALUES = (
    "this GEO series has no table of values, as is usual for RNA-seq. Use the counts among the "
    "series' supplementary files"
)


def read_soft(text: Text, options: ReadOptions) -> Table:
    preamble, start = _preamble(text, _FAMILY)
    table = _read_table(text, start, options, "IDENTIFIER")
    table.format = "soft"
    if not table.samples_in_rows:
        table.sample_annotations = _subsets(preamble, table.columns or [])
    return table


def read_series_matrix(text: Text, options: ReadOptions) -> Table:
    preamble, start = _preamble(text, "the file ends before its table. Download it again")
    table = _read_table(text, start, options, "ID_REF")
    table.format = "series_matrix"
    dialect = _dialect(text, start)
    rows = [(n, dialect.split(line)) for n, line in preamble if b"!Sample_" in line[:12]]
    if not table.samples_in_rows:
        table.sample_annotations = _characteristics(rows, table.columns or [])
    return table


def _preamble(text: Text, if_no_table: str) -> tuple[list[Line], int]:
    """The lines that say something of the samples, and the line on which the table starts."""
    lines: list[Line] = []
    for number, line in text.lines():
        if mark := _TABLE_MARK.match(line):
            if mark[1] in (b"platform", b"sample"):
                raise InputError(_FAMILY, line=number)
            return lines, number + 1
        if line.lstrip(b' "').startswith((b"!Sample_", b"!subset_", b"^SUBSET", b"#GSM")):
            lines.append((number, line))
        if number > 20 * text.source.limits.max_samples + 10_000:
            break
    raise InputError(if_no_table)


def _until_table_end(lines: Iterable[Line]) -> Iterator[Line]:
    number = None
    for number, line in lines:
        if _TABLE_MARK.match(line):
            return
        yield number, line
    raise InputError("the file is cut off before its table ends. Download it again", line=number)


def _read_table(text: Text, start: int, options: ReadOptions, id_column: str) -> Table:
    dialect = _dialect(text, start)
    rows = head_rows(_until_table_end(text.lines(start)), dialect)
    if len(rows) < 2:
        raise InputError(_NO_VALUES, line=start)
    names = trimmed(rows[0][1])
    id_at = names.index(id_column) if id_column in names else 0
    others = [at for at, name in enumerate(names) if not re.fullmatch(r"GSM\d+", name)]
    is_full = "IDENTIFIER" in names and len(others) < len(names)
    header = Header(rows[0][0], names, rows[1:])
    annotation = others if is_full else None
    return read_body(text, options, dialect, header, [], annotation, id_at, _until_table_end)


def _dialect(text: Text, start: int) -> Dialect:
    """Tabs, unless a spreadsheet has saved the file."""
    return find_dialect(islice(text.lines(start), 1), numeric=False)


def _subsets(preamble: list[Line], samples: list[str]) -> Annotations:
    subsets: list[dict[str, str]] = [{}]
    titles = {}
    for _, line in preamble:
        key, _, value = (part.strip(' "\t') for part in line.decode().partition("="))
        if key == "^SUBSET":
            subsets.append({})
        elif key.startswith("#"):
            titles[key[1:]] = value.removeprefix(f"Value for {key[1:]}: ").partition("; src:")[0]
        else:
            subsets[-1][key] = value
    labels: dict[str, dict[str, str]] = {}
    for subset in filter(None, subsets):
        members = re.findall(r"[^,\s]+", subset.get("!subset_sample_id", ""))
        by_sample = labels.setdefault(subset.get("!subset_type", "subset"), {})
        by_sample.update(dict.fromkeys(members, subset.get("!subset_description", "")))
    return _in_order(labels | {"title": titles}, samples)


def _characteristics(rows: list[Row], samples: list[str]) -> Annotations:
    """A characteristic is "key: value", and one key can lie on different rows for two samples."""
    order = next((cells[1:] for _, cells in rows if cells[0] == "!Sample_geo_accession"), [])
    labels: dict[str, dict[str, str]] = {}
    plain: Annotations = {}
    for _, (name, *cells) in rows:
        field = name.removeprefix("!Sample_").removesuffix("_ch1")
        by_sample = dict(zip(order, cells, strict=False))
        if field.startswith("characteristics") and all(": " in c or not c for c in cells):
            channel = field.removeprefix("characteristics").replace("_", " ")
            for sample, cell in by_sample.items():
                key, _, value = cell.partition(": ")
                labels.setdefault(key + channel, {})[sample] = value.strip()
        elif field.startswith(("characteristics", "source_name", "title")):
            add_annotation(plain, field, [by_sample.get(sample, "") for sample in samples])
    return plain | _in_order(labels, samples)


def _in_order(labels: dict[str, dict[str, str]], samples: list[str]) -> Annotations:
    return {name: [cells.get(s, "") for s in samples] for name, cells in labels.items() if name}
