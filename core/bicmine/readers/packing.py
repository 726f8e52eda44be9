"""Files inside folders, archives and compression, as streams. Nothing is unpacked to disk."""

import bz2
import gzip
import io
import lzma
import re
import tarfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, replace
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO, Any

from bicmine.errors import InputError
from bicmine.readers.options import Limits

Opener = Callable[[], AbstractContextManager[IO[bytes]]]

CHUNK_BYTES = 1 << 22

_COMPRESSIONS: dict[bytes, Callable[[IO[bytes]], Any]] = {
    rb"\x1f\x8b": gzip.open,
    rb"BZh[1-9]1AY&SY": bz2.open,
    rb"\xfd7zXZ\x00": lzma.open,
}
_MOST_LAYERS = 2  # browsers sometimes gzip a download that is gzipped already
_MOST_MEMBERS = 1000
_LONGEST_WORD = 4096
_DAMAGE = (EOFError, zlib.error, lzma.LZMAError, zipfile.BadZipFile, tarfile.TarError)
_WORKBOOK_PARTS = {"xl/workbook.xml", "xl/workbook.bin", "content.xml"}


@dataclass(frozen=True)
class Source:
    """One file's bytes, which can be read many times. `path` is set if they lie on disk as such."""

    name: str
    opener: Opener
    limits: Limits
    path: Path | None = None

    @classmethod
    def of_bytes(cls, name: str, content: bytes, limits: Limits) -> "Source":
        return cls(name, partial(io.BytesIO, content), limits)

    @contextmanager
    def open(self) -> Iterator[IO[bytes]]:
        try:
            with self.opener() as stream:
                yield stream
        except (*_DAMAGE, OSError, NotImplementedError, UnicodeDecodeError) as error:
            if self.path and isinstance(error, OSError) and error.errno != 22:
                raise InputError(f"{self.name} cannot be opened: {error.strerror}") from None
            raise InputError(
                f"{self.name} is cut off or damaged, and cannot be unpacked ({error}). "
                "Download or pack it again"
            ) from None

    def start(self, size: int = 512) -> bytes:
        with self.open() as stream:
            return stream.read(size)

    def chunks(self) -> Iterator[bytes]:
        """Pieces that do not end within a character of UTF-8."""
        size = 0
        with self.open() as stream:
            while chunk := stream.read(CHUNK_BYTES):
                end = chunk[-1:]
                while (
                    not end[-1:].isascii() and len(end) < _LONGEST_WORD and (more := stream.read(4))
                ):
                    end += more
                chunk += end[1:]
                size += len(chunk)
                self.limits.check_bytes(size)
                yield chunk

    def whole(self) -> Path | bytes:
        """For a library that needs random access. The size is checked before anything is kept."""
        if self.path:
            return self.path
        for _ in self.chunks():
            pass
        return b"".join(self.chunks())


def unpack(path: Path, name: str | None = None, limits: Limits | None = None) -> list[Source]:
    """The file itself, or the files of a folder, a zip or a tar; each one decompressed."""
    limits = limits or Limits()
    if path.is_dir():
        files = [_on_disk(p, p.name, limits) for p in sorted(path.iterdir()) if p.is_file()]
    else:
        outer = _decompressed(_on_disk(path, name or path.name, limits))
        start = outer.start()
        if start.startswith((b"PK\x03\x04", b"PK\x05\x06")):
            files = _zip_members(outer)
        elif start[257:263] in (b"ustar\0", b"ustar "):
            files = _tar_members(outer)
        else:
            return [outer]
    if not (files := [_decompressed(file) for file in files if not _is_hidden(file.name)]):
        raise InputError(f"{name or path.name} holds no files")
    return files


def only_file(files: list[Source]) -> Source:
    """The one file among them that is not a note on the others."""
    notes = re.compile(r"readme|licen[cs]e|manifest|md5|.*\.(md|pdf|html?|png)$", re.IGNORECASE)
    wanted = [file for file in files if not notes.match(PurePosixPath(file.name).name)] or files
    if len(wanted) > 1:
        names = ", ".join(file.name for file in wanted[:5]) + (", …" if len(wanted) > 5 else "")
        raise InputError(f"there are {len(wanted)} files ({names}). Give only the one to read")
    return wanted[0]


def _on_disk(path: Path, name: str, limits: Limits) -> Source:
    if not path.exists():
        raise InputError(f"there is no file {path.absolute()}: check its name and its folder")
    source = Source(name, lambda: path.open("rb"), limits, path)
    if not path.is_file():  # a pipe can be read only once
        return Source.of_bytes(name, b"".join(source.chunks()), limits)
    limits.check_bytes(path.stat().st_size)
    return source


def _is_hidden(name: str) -> bool:
    path = PurePosixPath(name)
    return path.name.startswith(".") or "__MACOSX" in path.parts


def _inside(outer: Source, name: str, enter: Callable[[IO[bytes]], Any]) -> Source:
    @contextmanager
    def opener() -> Iterator[IO[bytes]]:
        with outer.opener() as stream, enter(stream) as inner:
            yield inner

    return Source(name, opener, outer.limits)


def _decompressed(source: Source) -> Source:
    for _ in range(_MOST_LAYERS):
        start = source.start()
        for signature, decompress in _COMPRESSIONS.items():
            if re.match(signature, start):
                source = _inside(source, source.name, decompress)
    return source


def _zip_members(outer: Source) -> list[Source]:
    with outer.open() as stream, zipfile.ZipFile(stream) as archive:
        members = [member for member in archive.infolist() if not member.is_dir()]
    outer.limits.check_bytes(sum(member.file_size for member in members))
    if any(member.filename in _WORKBOOK_PARTS for member in members):
        return [replace(outer, name=outer.name.lstrip("."))]
    if any(member.flag_bits & 1 for member in members):
        raise InputError(f"{outer.name} is encrypted. Pack it again without a password")
    _check_members(outer, len(members))

    def enter(member: zipfile.ZipInfo, stream: IO[bytes]) -> IO[bytes]:
        return zipfile.ZipFile(stream).open(member)

    return [_inside(outer, member.filename, partial(enter, member)) for member in members]


def _tar_members(outer: Source) -> list[Source]:
    members = []
    with outer.open() as stream, tarfile.open(fileobj=stream, mode="r:") as archive:
        for member in archive:
            members.append(member)
            outer.limits.check_bytes(member.offset_data + member.size)
            _check_members(outer, len(members))
        while stream.read(CHUNK_BYTES):  # a gzip's checksum comes last
            outer.limits.check_bytes(stream.tell())

    def enter(member: tarfile.TarInfo, stream: IO[bytes]) -> IO[bytes] | None:
        return tarfile.TarFile(fileobj=stream).extractfile(member)

    return [_inside(outer, m.name, partial(enter, m)) for m in members if m.isfile()]


def _check_members(outer: Source, count: int) -> None:
    if count > _MOST_MEMBERS:
        raise InputError(f"{outer.name} holds over {_MOST_MEMBERS} files. Pack only the matrix")
