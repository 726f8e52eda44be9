"""What every reader returns: the numbers as they lie in the file, and what stood around them."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from typing import Any

from bicmine.errors import InputError
from bicmine.report import Hint, SetAside

Annotations = dict[str, list[str]]


@dataclass(eq=False)
class Table:
    """`rows` and `columns` are the ids, or None where the file has none."""

    format: str
    values: Any
    rows: list[str] | None
    columns: list[str] | None
    samples_in_rows: bool = False
    sample_annotations: Annotations = field(default_factory=dict)
    encoding: str | None = None
    sheet: str | None = None
    id_column: str | None = None
    columns_set_aside: list[SetAside] = field(default_factory=list)
    rows_set_aside: list[SetAside] = field(default_factory=list)
    hints: list[Hint] = field(default_factory=list)


def refuse_repeated_samples(samples: list[str], lines: Sequence[int] | None = None) -> None:
    """`lines` gives the line on which each sample is named."""
    if len(set(samples)) == len(samples):
        return
    name = next(name for name, count in Counter(samples).items() if count > 1)
    first = samples.index(name)
    second = samples.index(name, first + 1)
    raise InputError(
        f'the sample name "{name}" is repeated (samples {first + 1} and {second + 1}). '
        "Give each sample a name of its own",
        line=lines[second] if lines else None,
        column=name if lines and lines[first] == lines[second] else None,
    )


def add_annotation(annotations: Annotations, name: str, cells: list[str]) -> None:
    """Add a column under its name, or under "name 2" and so on if that is taken."""
    free, number = name or "annotation", 1
    while free in annotations:
        number += 1
        free = f"{name or 'annotation'} {number}"
    annotations[free] = cells


def listed(names: Sequence[str], most: int = 5) -> str:
    """Some names, for a message."""
    more = f" and {len(names) - most:,} more" if len(names) > most else ""
    return ", ".join(quoted(name) for name in names[:most]) + more


def quoted(text: str) -> str:
    return f'"{text if len(text) <= 60 else text[:59] + "…"}"'
