"""Tables of text in which known ids are looked up: sample sheets and probe tables."""

import unicodedata
from collections import Counter
from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice
from pathlib import Path

from bicmine.errors import InputError, LimitError
from bicmine.readers.columns import names_ids
from bicmine.readers.dialects import SEPARATORS, Dialect, Row, head, trimmed
from bicmine.readers.excel import is_workbook, open_sheets
from bicmine.readers.options import Limits
from bicmine.readers.packing import only_file, unpack
from bicmine.readers.table import listed
from bicmine.readers.text import Text

_MOST_CELLS = 50_000_000


@dataclass(frozen=True)
class Lookup:
    """Every row has a cell for each name; `key` is the position of the ids."""

    names: list[str]
    rows: list[Row]
    key: int
    comma_is_usual: bool


def open_lookup(
    path: Path, name: str | None, encoding: str | None, limits: Limits | None
) -> list[Text]:
    """The file, or each sheet of a workbook."""
    source = only_file(unpack(path, name, limits))
    if is_workbook(source.start()):
        return [text for text, _ in open_sheets(source).values()]
    return [Text(source, encoding)]


def read_lookup(texts: list[Text], ids: Collection[str], whose: str) -> Lookup:
    """The sheet, the separator and the column are those that yield the most of `ids`."""
    known = set(ids)
    choices = [(text, Dialect(mark)) for text in texts for mark in SEPARATORS.values()]
    text, dialect = max(choices, key=lambda choice: _fit(choice[0], choice[1], known))
    rows = _rows(text, dialect)
    if not rows:
        raise InputError(f"{text.source.name} is empty")
    _respell(rows, known)
    key, n_found = _key_column(rows, known)
    across = max(rows[:20], key=lambda row: len(known.intersection(row[1])))
    if len(known.intersection(across[1])) > max(n_found, 1):
        rows, key = _turned([row for row in rows if row[0] >= across[0]]), 0
    elif not n_found:
        theirs = [next(filter(None, cells)) for _, cells in rows[1:] or rows]
        raise InputError(
            f"no id in {text.source.name} ({listed(theirs, 3)}) is one of {whose} "
            f"({listed(list(ids), 3)}). They must match exactly, leading zeros too"
        )
    names, body = _split_header(rows, key, known)
    for line, cells in body:
        if len(trimmed(cells)) > len(names):
            raise InputError(
                f"the row has {len(trimmed(cells))} cells, but the header has {len(names)}. Name "
                "every column, and put quotes around a cell that holds the separator",
                line=line,
            )
        cells[:] = (cells + [""] * len(names))[: len(names)]
    return Lookup(names, body, key, dialect.separator == ";")


def _fit(text: Text, dialect: Dialect, known: set[str]) -> tuple[int, int]:
    rows = [dialect.split(line) for _, line in head(text.lines()) if line[:1] not in b"#!^"]
    rows = [cells for cells in rows if len(cells) > 1]
    found = len(known.intersection(cell for cells in rows for cell in cells))
    return (found + 1) // 2 if dialect.separator == " " else found, len(rows)


def _rows(text: Text, dialect: Dialect) -> list[Row]:
    rows, n_cells = [], 0
    for number, line in dialect.records(text.lines()):
        cells = dialect.split(line)
        n_cells += len(cells) + 5
        if n_cells > _MOST_CELLS:
            raise LimitError(f"{text.source.name} is too large. Keep only the columns you need")
        if any(cells):
            rows.append((number, cells))
    return rows


def _respell(rows: list[Row], known: set[str]) -> None:
    """An id that only looks like a known one, by a no-break space or a split accent, becomes it."""
    looks = Counter(map(_look, known))
    by_look = {_look(name): name for name in known if looks[_look(name)] == 1}
    all_ascii = all(map(str.isascii, known))
    for _, cells in rows:
        if not (all_ascii and "".join(cells).isascii()):
            cells[:] = [cell if cell in known else by_look.get(_look(cell), cell) for cell in cells]


def _look(name: str) -> str:
    return unicodedata.normalize("NFC", name).replace("\xa0", " ")


def _key_column(rows: list[Row], known: set[str]) -> tuple[int, int]:
    found = {(at, cell) for _, cells in rows for at, cell in enumerate(cells) if cell in known}
    counts = Counter(at for at, _ in found)
    best = [at for at in sorted(counts) if counts[at] == max(counts.values())]
    return (best[0], counts[best[0]]) if best else (0, 0)


def _turned(rows: list[Row]) -> list[Row]:
    """A sheet with a column for each sample."""
    width = max(len(cells) for _, cells in rows)
    first = rows[0][1]
    lines = [[""] * (len(first) == width - 1) + first, *(cells for _, cells in rows[1:])]
    return [(rows[0][0], [c[at] if at < len(c) else "" for c in lines]) for at in range(width)]


def _split_header(rows: list[Row], key: int, known: set[str]) -> tuple[list[str], list[Row]]:
    """The header is the first full row, if it comes before any known id."""
    first = next(n for n, (_, cells) in enumerate(rows) if known.intersection(cells[key : key + 1]))
    matched = (cells for _, cells in rows[first:] if known.intersection(cells[key : key + 1]))
    widths = Counter(len(trimmed(cells)) for cells in islice(matched, 1000))
    width = widths.most_common(1)[0][0]
    above = [(n, trimmed(cells)) for n, (_, cells) in enumerate(rows[:first])]
    plain = [row for row in above if not _is_note(row[1])] or above[-1:]
    full = [row for row in plain if len(row[1]) >= max(1, width - 1)]
    if not full:
        names, start = [f"column {at + 1}" for at in range(max(widths))], first
    else:
        longest = max(len(cells) for _, cells in full)
        full = [row for row in full if len(row[1]) >= min(width, longest)]
        named = (row for row in full if len(row[1]) > key and names_ids(row[1][key]))
        start, names = next(named, full[0])
        names = [names[0].removeprefix("#").strip(), *names[1:]]
        start += 1
        if len(names) == max(widths) - 1 and len(names) < width:
            names.insert(0, "")
    return names, [r for r in rows[start:] if not _is_note(r[1]) or r[1][0] in known]


def _is_note(cells: list[str]) -> bool:
    return cells[0].startswith(("#", "!", "^"))
