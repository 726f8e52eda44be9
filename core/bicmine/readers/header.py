"""Find a table's header among titles, comments and rows of annotation."""

import re
from dataclasses import dataclass, field

from bicmine.errors import InputError
from bicmine.readers.columns import names_ids
from bicmine.readers.dialects import Row, trimmed, usual_width
from bicmine.readers.numbers import is_missing, is_number, is_word
from bicmine.readers.options import ReadOptions

_MOST_TITLES = 200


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
    line, cells = max(run, key=lambda row: _rank(row[1], used))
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


def _rank(cells: list[str], used: int) -> tuple[bool, bool, bool, bool]:
    """How much a row is like a header."""
    cells = trimmed(cells)
    names = [cell for cell in cells[1:] if cell]
    wide = len(cells) >= used
    return wide, wide and len(set(names)) == len(names), _names_its_ids(cells), not cells[0]


def _is_header(cells: list[str], below: list[list[str]]) -> bool | None:
    """None if it may be either. Samples can be named by numbers, such as 01005 or a time."""
    cells = trimmed(cells)
    if not below or len(cells) == usual_width([(0, trimmed(row)) for row in below]) - 1:
        return True
    numeric = [
        at
        for at in range(1, len(cells))
        if any(is_number(row[at]) for row in below[:20] if at < len(row))
    ]
    names = [cells[at] for at in numeric]
    corner = next(cell for at, cell in enumerate(cells) if cell or any(r[at] for r in below[:1]))
    if not numeric or names_ids(corner) or 2 * sum(map(is_word, names)) >= len(names):
        return True
    if len(set(names)) < len(names) or any(map(is_missing, names)):
        return False
    if any(re.fullmatch(r"0\d+", name) for name in names):
        return True
    whole = all(name.isdigit() and name.isascii() for name in names)
    values = [row[at] for row in below[:20] for at in numeric if at < len(row)]
    if whole and 2 * sum(map(str.isdigit, values)) < sum(map(is_number, values)):
        return True
    if whole and len(names) >= 6 and names == sorted(names, key=float):
        return True
    shapes = {re.sub(r"\d+", "0", row[0]) for row in below[:20]}
    if any(map(is_word, names)) and re.sub(r"\d+", "0", corner) not in shapes:
        return True
    is_like_the_next = re.sub(r"\d+", "0", corner) in shapes and re.search(r"\d", corner)
    return False if is_like_the_next or (not whole and len(names) >= 3) else None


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
