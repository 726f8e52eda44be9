"""Cells as numbers: correctly rounded, and never guessed where a spelling has two meanings.

Cells arrive one to a line, whatever the table's shape, so a wide table costs no more than a long
one. They are parsed in bulk; only those that are not plain finite numbers are looked at singly.
"""

import re
import sys
from collections import Counter
from collections.abc import Iterable
from itertools import islice
from math import isfinite, nan

import numpy as np
from numpy.typing import NDArray

from bicmine.readers.options import ReadOptions
from bicmine.readers.table import quoted
from bicmine.report import Hint

MISSING = frozenset(
    ["", "na", "n/a", "#n/a", "#na", "<na>", "nan", "-nan", "null", "none", "?", ".", "\\n"]
)
_TRUTH = {"true": 1.0, "false": 0.0}
_INFINITE = re.compile(r"[-+]?inf(inity)?", re.IGNORECASE)
_SWAP_MARKS = bytes.maketrans(b".,", b",.")
_MARKED_CELL = re.compile(rb"^[^\n.,]*[.,].*", re.MULTILINE)
_WHOLE_CELL = re.compile(rb"^ *-?([1-9]\d*) *$", re.MULTILINE)
_WITNESSES = 2000


def _spelling(decimal: str, thousands: str) -> re.Pattern[str]:
    grouped = rf"[1-9]\d{{0,2}}(?:[{thousands} '’\xa0\u202f]\d{{3}})+"
    digits = rf"(?:{grouped}|\d+)(?:[{decimal}]\d*)?|[{decimal}]\d+"
    return re.compile(rf"[-+−]?(?:{digits})(?:[eE][-+−]?\d+)?", re.ASCII)


_SPELLINGS = {"point": _spelling(".", ","), "comma": _spelling(",", ".")}
_TO_PYTHON = {
    "point": str.maketrans("−", "-", ", '’\xa0\u202f"),
    "comma": str.maketrans("−,", "-.", ". '’\xa0\u202f"),
}


def is_missing(cell: str) -> bool:
    return cell.lower() in MISSING


def is_number(cell: str) -> bool:
    """Whether a cell is meant as a number, with either decimal mark."""
    return bool(
        _SPELLINGS["point"].fullmatch(cell)
        or _SPELLINGS["comma"].fullmatch(cell)
        or _INFINITE.fullmatch(cell)
        or cell.lower() in _TRUTH
    )


def is_word(cell: str) -> bool:
    return not is_number(cell) and not is_missing(cell)


def as_lines(cells: Iterable[str]) -> bytes:
    return "".join(cell.replace("\n", " ") + "\n" for cell in cells).encode()


class CellError(Exception):
    """The cell at `position` cannot be read. The caller knows its line and column."""

    def __init__(self, position: int, reason: str) -> None:
        self.position = position
        self.reason = reason


class NumberReader:
    """Reads one file's cells. The first cells that hold a point or a comma settle their meaning.

    `comma_is_usual` tells that the file comes from a place where a comma is the decimal mark.
    """

    def __init__(self, options: ReadOptions, comma_is_usual: bool = False) -> None:
        self.hints: list[Hint] = []
        self.missing_words_met: set[str] = set()
        self.decimal: str | None = None if options.decimal == "auto" else options.decimal
        self._comma_is_usual = comma_is_usual
        self._missing = MISSING | {word.strip().lower() for word in options.missing_values}
        self._sentinels = [float(w) for w in self._missing if re.fullmatch(r"-?\d+(\.\d+)?", w)]

    def read(self, cells: bytes) -> NDArray[np.float64]:
        """Each cell is ended by a line feed. A missing one gives NaN."""
        values = _single_digits(cells)
        if values is None:
            if self.decimal is None and (b"." in cells or b"," in cells):
                self.decimal = self._find_decimal_mark(cells)
            values = _plain(cells.translate(_SWAP_MARKS) if self.decimal == "comma" else cells)
            if len(others := np.flatnonzero(~np.isfinite(values))):
                values[others] = self._read_singly(cells, others)
        return self.without_sentinels(values)

    def without_sentinels(self, values: NDArray[np.float64]) -> NDArray[np.float64]:
        """A number such as -999 can be among the missing values."""
        if self._sentinels:
            values[np.isin(values, self._sentinels)] = nan
        return values

    def _read_singly(self, cells: bytes, positions: NDArray[np.intp]) -> list[float]:
        ends = np.flatnonzero(np.frombuffer(cells, np.uint8) == ord("\n"))
        starts = np.where(positions > 0, ends[positions - 1] + 1, 0)
        texts = [cells[a:b] for a, b in zip(starts.tolist(), ends[positions].tolist(), strict=True)]
        meanings = {}
        for text in dict.fromkeys(texts):
            try:
                meanings[text] = self._meaning(text.decode().strip())
            except ValueError as error:
                raise CellError(int(positions[texts.index(text)]), str(error)) from None
        return [meanings[text] for text in texts]

    def _meaning(self, cell: str) -> float:
        if cell.lower() in self._missing:
            self.missing_words_met.add(cell)
            return nan
        if cell.lower() in _TRUTH:
            return _TRUTH[cell.lower()]
        decimal = self.decimal or "point"
        spelt = _SPELLINGS[decimal].fullmatch(cell)
        if spelt and isfinite(value := float(cell.translate(_TO_PYTHON[decimal]))):
            return value
        if spelt or _INFINITE.fullmatch(cell):
            raise ValueError(
                f"{quoted(cell)} is not a finite number; it may be the logarithm of 0. Correct "
                "it, or list it in missing_values to read it as missing"
            )
        if is_number(cell):
            raise ValueError(
                f"{quoted(cell)} is not a number in a file whose decimal mark is a {decimal}. "
                "Use one mark throughout, or set decimal"
            )
        raise ValueError(
            f"{quoted(cell)} is not a number. Correct it, list it in missing_values to read it "
            "as missing, or list its column in ignore_columns"
        )

    def _find_decimal_mark(self, cells: bytes) -> str | None:
        votes: Counter[str] = Counter()
        unclear = []
        for match in islice(_MARKED_CELL.finditer(cells), _WITNESSES):
            cell = match[0].decode().strip()
            fitting = [mark for mark, form in _SPELLINGS.items() if form.fullmatch(cell)]
            if len(fitting) == 1:
                votes[fitting[0]] += 1
                if votes[fitting[0]] == 20:
                    break
            elif fitting:
                unclear.append(match)
        if votes:
            return votes.most_common(1)[0][0]
        return self._settle(cells, unclear) if unclear else None

    def _settle(self, cells: bytes, unclear: list[re.Match[bytes]]) -> str:
        """Every cell with a mark is like 1,046 or 1.046: three digits follow its only mark."""
        whole = _WHOLE_CELL.findall(cells, 0, unclear[-1].end() + 4096)
        among_counts = len(whole) * 20 >= len(unclear) and all(len(n) <= 3 for n in whole)
        with_comma = [match for match in unclear if b"," in match[0]]
        first = (with_comma or unclear)[0]
        cell = first[0].decode().strip()
        as_count, as_fraction = re.sub("[.,]", "", cell), cell.replace(",", ".")
        if not with_comma and not (among_counts and self._comma_is_usual):
            if among_counts:
                self._note(f'"{cell}" was read as {as_fraction}, not as {as_count}.', "comma")
            return "point"
        if len(with_comma) == len(unclear):
            if among_counts and not self._comma_is_usual and len(whole) >= 3:
                self._note(f'"{cell}" was read as {as_count}, not as {as_fraction}.', "comma")
                return "point"
            if self._comma_is_usual and not among_counts:
                self._note(f'"{cell}" was read as {as_fraction}, not as {as_count}.', "point")
                return "comma"
        meanings = (as_count, as_fraction) if with_comma else (as_fraction, as_count)
        raise CellError(
            cells.count(b"\n", 0, first.start()),
            f'"{cell}" can be read in two ways. Set decimal to point for {meanings[0]}, or to '
            f"comma for {meanings[1]}",
        )

    def _note(self, message: str, other: str) -> None:
        self.hints.append(Hint(code="decimal_mark", message=message, options={"decimal": other}))


def _single_digits(cells: bytes) -> NDArray[np.float64] | None:
    """The values of a 0/1 matrix need no parsing."""
    if len(cells) % 2 or cells[1:2] != b"\n":
        return None
    digits = np.frombuffer(cells, "<u2") - np.uint16(int.from_bytes(b"0\n", "little"))
    return digits.astype(np.float64) if digits.max() <= 9 else None


def is_worth_polars(text: bytes) -> bool:
    """Python parses two megabytes sooner than it imports polars."""
    return len(text) >= (1 << 17 if "polars" in sys.modules else 1 << 21)


def _plain(cells: bytes) -> NDArray[np.float64]:
    """Plain decimal numbers, and NaN for anything else."""
    if is_worth_polars(cells):
        import polars as pl

        frame = pl.read_csv(
            cells,
            has_header=False,
            schema={"cell": pl.Float64},
            separator="\0",
            quote_char=None,
            ignore_errors=True,
        )
        return frame["cell"].to_numpy(writable=True)
    texts = cells.replace(b"_", b"!").split(b"\n")[:-1]  # float() would take 1_000
    try:
        return np.fromiter(map(float, texts), np.float64, len(texts))
    except ValueError:
        return np.fromiter(map(_float_or_nan, texts), np.float64, len(texts))


def _float_or_nan(text: bytes) -> float:
    try:
        return float(text)
    except ValueError:
        return nan
