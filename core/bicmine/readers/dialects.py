"""How a line of delimited text splits into cells."""

import csv
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from itertools import islice

from bicmine.readers.numbers import is_missing, is_number
from bicmine.readers.text import Line

Row = tuple[int, list[str]]

SEPARATORS = {"tsv": "\t", "semicolon": ";", "csv": ",", "pipes": "|", "spaces": " "}

# Its cells hold long lists of numbers between semicolons.
_FEATURE_COUNTS_CSV = re.compile(rb'[",]*Geneid"?,"?Chr')
_HEAD_LINES = 1000
_HEAD_BYTES = 1 << 17
_FEWEST_HEAD_LINES = 20
_MOST_LINES_IN_A_CELL = 20


@dataclass(frozen=True)
class Dialect:
    """The separator " " stands for any run of blanks."""

    separator: str
    quotes: str = '"'
    escape: str | None = None
    comment: bytes = b"#"

    @property
    def name(self) -> str:
        return next(name for name, mark in SEPARATORS.items() if mark == self.separator)

    def split(self, line: bytes) -> list[str]:
        """The cells, without their quotes and the blanks around them."""
        text = line.decode()
        if self.separator == " ":
            text = text.replace("\t", " ").strip()
        if ('"' in text or "'" in text) and (quotes := [q for q in self.quotes if q in text]):
            for strict in (True, False):
                # Blanks after a closing quote are common, and only they are forgiven.
                tidy = text if strict else re.sub(rf"(?<={quotes[0]}) +(?=[\t,;|]|$)", "", text)
                try:
                    return self._split_quoted(tidy, min(quotes, key=text.index))
                except csv.Error:
                    continue
        if self.separator == " ":
            return [cell for cell in text.split(" ") if cell]
        return list(map(str.strip, text.split(self.separator)))

    def _split_quoted(self, text: str, quote: str) -> list[str]:
        rows = csv.reader(
            [text],
            delimiter=self.separator,
            quotechar=quote,
            escapechar=self.escape,
            skipinitialspace=True,
            strict=True,
        )
        return [cell.strip() for cell in next(rows)]

    def records(self, lines: Iterable[Line]) -> Iterator[Line]:
        """Join the lines of a quoted cell that was wrapped, as a spreadsheet's headings are."""
        mark = re.escape(self.separator.encode())
        opens = re.compile(rb'(?:^|%b)"[^"\t]*$' % mark)
        ends_with_value = re.compile(rb"%b[-+.\d]+$" % mark)
        lines = iter(lines)
        for number, line in lines:
            if b'"' not in line or not line.count(b'"') % 2 or not opens.search(line):
                yield number, line
                continue
            parts = [(number, line)]
            if not ends_with_value.search(line) and not line.startswith(self.comment):
                for part in islice(lines, _MOST_LINES_IN_A_CELL):
                    parts.append(part)
                    if part[1].count(b'"') % 2:
                        parts = [(number, b" ".join(text for _, text in parts))]
                        break
            yield from parts


def head(lines: Iterable[Line]) -> list[Line]:
    """Enough of the first lines to tell a table's layout."""
    taken: list[Line] = []
    size = n_rows = 0
    for line in islice(lines, _HEAD_LINES):
        taken.append(line)
        if not line[1].startswith((b"#", b"!")):
            size += len(line[1])
            n_rows += 1
        if size > _HEAD_BYTES and (n_rows >= _FEWEST_HEAD_LINES or size > 64 * _HEAD_BYTES):
            break
    return taken


def head_rows(lines: Iterable[Line], dialect: Dialect) -> list[Row]:
    rows = ((number, dialect.split(line)) for number, line in head(dialect.records(lines)))
    return [row for row in rows if any(row[1])]


def find_dialect(lines: Iterable[Line], *, numeric: bool = True) -> Dialect:
    """The separator that most lines hold; among several, the one that yields the most numbers."""
    sample = [line[:2000] for _, line in head(lines) if line.strip() and line[:1] not in b"#!"]
    if sample and _FEATURE_COUNTS_CSV.match(sample[0]):
        return Dialect(",")
    sample = [line.decode(errors="ignore").encode() for line in sample[-30:]]
    best, most = Dialect("\t"), -1
    for dialect in map(Dialect, SEPARATORS.values()):
        rows = [dialect.split(line) for line in sample]
        if 2 * sum(len(row) > 1 for row in rows) < max(1, len(rows)):
            continue
        if dialect.separator == "\t" or not numeric:
            return dialect
        values = sum(is_number(cell) or is_missing(cell) for row in rows for cell in row[1:])
        if values > most:
            best, most = dialect, values
    return best


def usual_width(rows: list[Row]) -> int:
    return Counter(len(cells) for _, cells in rows).most_common(1)[0][0]


def trimmed(cells: list[str]) -> list[str]:
    """Without the empty cells that trailing separators leave."""
    end = len(cells)
    while end and not cells[end - 1]:
        end -= 1
    return cells[:end]
