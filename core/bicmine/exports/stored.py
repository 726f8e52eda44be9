"""The stored form as an export, and a way to stream any writer that needs a whole file."""

from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory

from bicmine.result import Result

_CHUNK_BYTES = 1 << 20


def chunks(result: Result) -> Iterator[bytes]:
    return through_file(result.store)


def through_file(write: Callable[[Path], None]) -> Iterator[bytes]:
    with TemporaryDirectory(prefix="bicmine-export-") as folder:
        path = Path(folder, "export")
        write(path)
        with path.open("rb") as file:
            while chunk := file.read(_CHUNK_BYTES):
                yield chunk
