"""The table of export formats. Importing it imports none of the writers, nor numpy."""

from __future__ import annotations

from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from pathlib import Path
from pkgutil import resolve_name
from secrets import token_hex
from typing import TYPE_CHECKING

from bicmine.errors import InputError

if TYPE_CHECKING:
    from bicmine.result import Result

_TSV = "text/tab-separated-values; charset=utf-8"
_TEXT = "text/plain; charset=utf-8"
_ZIP = "application/zip"
_XLSX = "application/vnd.openxmlformats-officedocument.spreadsheetml.sheet"


@dataclass(frozen=True)
class Format:
    """`writer` names a function in this package, as "module:function", from a result to chunks.

    If the format is several files on disk, `files` names one that gives them by their endings.
    """

    suffix: str
    media_type: str
    title: str
    writer: str
    files: str | None = None

    def chunks(self, result: Result) -> Iterator[bytes]:
        """A result that the format cannot hold raises `InputError` here, before any chunk."""
        write: Callable[[Result], Iterable[bytes]] = resolve_name(f"{__package__}.{self.writer}")
        return iter(write(result))


FORMATS = {
    "json": Format(".json", "application/json", "Everything, as JSON", "document:chunks"),
    "tsv": Format(".tsv", _TSV, "The biclusters, as a table", "text:biclusters"),
    "xlsx": Format(".xlsx", _XLSX, "An Excel workbook", "workbook:chunks"),
    "gmt": Format(".gmt", _TSV, "The biclusters, as gene sets", "text:gmt"),
    "zip": Format(".zip", _ZIP, "Tables, figures, methods and a manifest", "bundle:chunks"),
    "enrichment": Format(".enrichment.tsv", _TSV, "The kept terms", "text:enrichment"),
    "all_terms": Format(".all_terms.tsv", _TSV, "Every term with a hit", "text:all_terms"),
    "phenotypes": Format(".phenotypes.tsv", _TSV, "The sample sheet's tests", "text:phenotypes"),
    "npz": Format(".npz", _ZIP, "The stored result, to reopen", "stored:chunks"),
    "parbibit": Format(
        ".parbibit.txt", _TEXT, "As ScalaParBiBit writes", "peers:parbibit", "peers:parbibit_files"
    ),
    "ccs": Format(".ccs.txt", _TEXT, "As the CCS authors' program writes", "peers:ccs"),
    "bibench": Format(".bibench.txt", _TEXT, "Row and column numbers (BiBench)", "peers:bibench"),
}


def format_of(path: Path, format: str | None = None) -> Format:
    """The format of this name, or else the first that has the path's suffix."""
    if format is not None:
        if format not in FORMATS:
            raise InputError(f'there is no format "{format}": choose from {", ".join(FORMATS)}')
        return FORMATS[format]
    fitting = [each for each in FORMATS.values() if path.name.lower().endswith(each.suffix)]
    if not fitting:
        suffixes = ", ".join(each.suffix for each in FORMATS.values())
        raise InputError(
            f"the name {path.name} does not say the format: end it in one of {suffixes}"
        )
    return max(fitting, key=lambda each: len(each.suffix))


def save(result: Result, path: Path, format: str | None = None) -> None:
    """For a format of several files, `path` is their stem, unless it has the format's suffix."""
    chosen = format_of(path, format)
    if chosen.files and not path.name.endswith(chosen.suffix) and not _is_stream(path):
        files = resolve_name(f"{__package__}.{chosen.files}")(result)
    else:
        files = {"": chosen.chunks(result)}
    for ending, chunks in files.items():
        with replacing(Path(f"{path}{ending}")) as draft, draft.open("wb") as file:
            file.writelines(chunks)


def _is_stream(path: Path) -> bool:
    """A pipe or a device."""
    return path.exists() and not path.is_file()


@contextmanager
def replacing(path: Path) -> Iterator[Path]:
    """A path to write to, which takes the place of `path` only once it is whole."""
    if _is_stream(path):
        yield path
        return
    if not path.parent.is_dir():
        raise InputError(f"the folder {path.parent} does not exist: make it, or choose another")
    path = path.resolve()
    draft = path.with_name(f".{token_hex(8)}.part")
    try:
        yield draft
        draft.replace(path)
    except OSError as error:
        if error.filename == str(draft):
            error.filename = str(path)  # the name that the user knows
        raise
    finally:
        if draft.exists():
            draft.unlink()
