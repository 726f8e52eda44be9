"""Find a table's header among titles, comments and rows of annotation."""

import re
from dataclasses import dataclass, field

from bicmine.errors import InputError
from bicmine.readers.columns import names_ids
from bicmine.readers.dialects import Row, trimmed, usual_width
from bicmine.readers.numbers import is_missing, is_number, is_word
from bicmine.readers.options import ReadOptions

_MOST_TITLES = 200
_SERIES = re.compile(r"(time|timepoint|hours?|days?|minutes|dose|concentration)\b.*", re.IGNORECASE)


@dataclass(frozen=True)
class Header:
    """`line` is 0, and each name empty, if the table has no header."""

    line: int
    names: list[str]
    body: list[Row]
    titles: list[Row] = field(default_factory=list)


def find_header(rows: list[Row], options: ReadOptions) -> Header:
    if not rows:
        raise InputError("the file is empty")
    plain = [row for row in rows if not _is_comment(row[1])] or rows
    numeric = [row for row in plain if any(map(is_number, row[1][1:]))] or plain
    width = usual_width(numeric)
    regular = [cells for _, cells in numeric if len(cells) == width]
    used = max(len(trimmed(cells)) for cells in regular)
    line = options.header_line
    if line is None:
        filled = sum(map(any, zip(*regular, strict=True)))
        line = _guess_line(rows, plain, used, filled)
    titles = [row for row in plain if row[0] < line]
    body = [row for row in (rows if line else plain) if row[0] > line]
    if line == 0:
        return Header(0, [""] * used, body)
    if line not in dict(rows):
        raise InputError("header_line points to no header: this line is empty", line=line)
    if not body:
        raise InputError("the header has no rows under it", line=line)
    return Header(line, _names(dict(rows)[line], line, body, options), body, titles)


def _is_comment(cells: list[str]) -> bool:
    return cells[0].startswith(("#", "!")) or cells[0].lower() == "sep="


def _guess_line(rows: list[Row], plain: list[Row], used: int, filled: int) -> int:
    def is_wide(cells: list[str]) -> bool:
        return len(trimmed(cells)) >= used - 1 and 2 * sum(map(bool, cells)) >= filled

    first = next((at for at, row in enumerate(plain) if is_wide(row[1])), 0)
    run = [plain[first]]
    for row in plain[first + 1 : first + _MOST_TITLES]:
        is_only_words = any(map(is_word, row[1][1:])) and not any(map(is_number, row[1][1:]))
        if not (is_only_words or _names_its_ids(row[1]) or len(trimmed(row[1])) == 1):
            break
        run.append(row)
    line, cells = max(run, key=lambda row: _rank(row[1], used, row is run[-1]))
    below = [row[1] for row in plain if row[0] > line]
    verdict = _is_header(cells, below)
    if verdict:
        return line
    above = [row for row in rows if row[0] < line]
    if above and _is_comment(above[-1][1]) and is_wide(above[-1][1]) and used > 2:
        return above[-1][0]
    if verdict is None:
        raise InputError(
            f"this line may be the header or a row of values. Set header_line to {line} if it "
            "names the columns, or to 0 if the file has no header",
            line=line,
        )
    if first:
        raise InputError(
            f"this line has {len(trimmed(plain[first - 1][1]))} cells, too few for a header over "
            f"rows of {used}. Name every column or, if there is no header, delete the line",
            line=plain[first - 1][0],
        )
    return 0


def _names_its_ids(cells: list[str]) -> bool:
    return bool(cells[0]) and cells[0][-1].isalnum() and names_ids(cells[0])


def _rank(row: list[str], used: int, is_lowest: bool) -> tuple[bool, ...]:
    """How much a row is like a header."""
    cells = trimmed(row)
    names = [cell for cell in cells[1:] if cell]
    distinct = len(set(names)) == len(names)
    wide = len(cells) >= used
    as_r_writes = is_lowest and len(row) == len(cells) == used - 1 and distinct
    return wide and _names_its_ids(cells), as_r_writes, wide, wide and distinct, not cells[0]


def _is_header(cells: list[str], below: list[list[str]]) -> bool | None:
    """None if it may be either. Samples can be named by numbers, such as 01005 or a time."""
    cells = trimmed(cells)
    if not below or len(cells) == usual_width([(0, trimmed(row)) for row in below]) - 1:
        return True
    below = below[:20]
    numeric = [
        at for at in range(1, len(cells)) if any(is_number(r[at]) for r in below if at < len(r))
    ]
    names = [cells[at] for at in numeric]
    corner = next(c for at, c in enumerate(cells) if c or any(below[0][at : at + 1]))
    if not numeric or names_ids(corner) or _SERIES.fullmatch(corner):
        return True
    if 2 * sum(map(is_word, names)) >= len(names) or any(re.fullmatch(r"0\d+", n) for n in names):
        return True
    is_like_the_next = _shape(corner) in {_shape(row[0]) for row in below} and "0" in _shape(corner)
    if any(map(is_missing, names)) or (is_like_the_next and not is_number(corner)):
        return False
    values = [row[at] for row in below for at in numeric if at < len(row)]
    whole = all(map(str.isdecimal, names))
    whole_over_fractions = whole and 2 * sum(map(str.isdecimal, values)) < sum(
        map(is_number, values)
    )
    if len(set(names)) < len(names):
        return None if whole_over_fractions and "0" not in names else False
    if whole_over_fractions or (len(names) >= 6 and _rises(names)):
        return True
    if any(map(is_word, names)) and not is_like_the_next:
        return True
    return (
        False if is_like_the_next or (not whole and len(names) > 2 and not _rises(names)) else None
    )


def _shape(cell: str) -> str:
    return re.sub(r"\d+", "0", cell)


def _rises(cells: list[str]) -> bool:
    """As the times or doses of a series do."""
    try:
        numbers = [float(cell.replace(",", ".")) for cell in cells]
    except ValueError:
        return False
    return numbers == sorted(numbers)


def _names(cells: list[str], line: int, body: list[Row], options: ReadOptions) -> list[str]:
    """One name for each column. R writes none over the ids."""
    names = trimmed(cells)
    if names[0] == "#" and len(names) > usual_width(body):
        names = names[1:]
    names = [names[0].removeprefix("#").strip(), *names[1:]]
    longer = [row for row in body if len(trimmed(row[1])) == len(names) + 1]
    all_longer = len(longer) > 1 and all(len(row) == len(cells) + 1 for _, row in body)
    if 2 * len(longer) <= len(body) and not all_longer:
        return names
    over_numbers = all(is_number(row[1]) for _, row in longer[:20])
    if names_ids(names[0]) and over_numbers and options.id_column is None:
        raise InputError(
            f"the header has {len(names)} cells but line {longer[0][0]} has {len(names) + 1}. "
            "Give every column a name",
            line=line,
        )
    return ["", *names]
