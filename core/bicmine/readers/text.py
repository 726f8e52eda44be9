"""Text files, packed or not, as numbered lines of UTF-8."""

import codecs
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

from bicmine.errors import InputError, LimitError
from bicmine.readers.options import Limits
from bicmine.readers.packing import Source, only_file, unpack

Line = tuple[int, bytes]

# In order of preference. Ids hold too few letters to tell one 8-bit code page from another.
_ENCODINGS = ["utf_32", "utf_16", "utf_8", "utf_16_le", "utf_16_be", "cp1252"]
_KEPT_CHUNKS = 12
_LONGEST_LINE = 1 << 26


def read_text(
    path: Path,
    *,
    name: str | None = None,
    encoding: str | None = None,
    limits: Limits | None = None,
) -> str:
    """The whole of a text file, with no byte-order mark and every line ended by a line feed."""
    return b"".join(open_text(path, name=name, encoding=encoding, limits=limits).blocks()).decode()


def open_text(
    path: Path,
    *,
    name: str | None = None,
    encoding: str | None = None,
    limits: Limits | None = None,
) -> "Text":
    return Text(only_file(unpack(path, name, limits)), encoding)


class Text:
    """A file that can be gone through many times. Only a small one is held in memory.

    `encoding` is final, and `unended_line` set if the last line has no line break, once the end
    has been reached.
    """

    def __init__(self, source: Source, encoding: str | None = None) -> None:
        self.source = source
        self.unended_line: bytes | None = None
        self._encoding = encoding
        first = list(islice(self._read(), _KEPT_CHUNKS))
        self._kept = first if len(first) < _KEPT_CHUNKS else None

    @property
    def encoding(self) -> str:
        return codecs.lookup(self._encoding or "utf-8").name

    def blocks(self) -> Iterator[bytes]:
        """Runs of whole lines."""
        return self._read() if self._kept is None else iter(self._kept)

    def lines(self, start: int = 1) -> Iterator[Line]:
        """The lines that are not empty, from line `start` on, each with its number."""
        first = 1
        for block in self.blocks():
            if not block.strip(b"\n"):
                first += len(block)
                continue
            lines = block.split(b"\n")
            for number, line in enumerate(lines, first):
                if line and number >= start:
                    yield number, line
            first += len(lines) - 1

    def _read(self) -> Iterator[bytes]:
        rest = b""
        for chunk in self._as_utf8():
            block = rest + chunk
            if b"\r" in block:  # one at the very end waits for its line feed
                block = block.replace(b"\r\n", b"\n")
                block = block[:-1].replace(b"\r", b"\n") + block[-1:]
            end = block.rfind(b"\n") + 1
            rest = block[end:]
            if len(rest) > _LONGEST_LINE:
                raise LimitError(
                    f"{self.source.name} has a line of over {_LONGEST_LINE >> 20} MB, which no "
                    "matrix within the limits has. Check that it is the right file"
                )
            if end:
                yield block[:end]
        if rest := rest.removesuffix(b"\x1a"):
            self.unended_line = None if rest.endswith(b"\r") else rest
            yield rest.removesuffix(b"\r") + b"\n"

    def _as_utf8(self) -> Iterator[bytes]:
        decoder = None
        try:
            for chunk in self.source.chunks():
                if self._encoding is None and (not chunk.isascii() or b"\0" in chunk):
                    self._encoding = self._detect_encoding(chunk)
                if self._encoding is None:
                    yield chunk
                    continue
                decoder = decoder or codecs.getincrementaldecoder(self._encoding)()
                if "\0" in (text := decoder.decode(chunk)):
                    raise self._not_text()
                yield text.replace("\ufeff", "").encode()
            if decoder:
                decoder.decode(b"", final=True)
        except UnicodeError:
            raise InputError(
                f"{self.source.name} is not {self.encoding} text throughout, or is cut off. "
                "Set encoding, or save it as UTF-8"
            ) from None

    def _detect_encoding(self, chunk: bytes) -> str:
        from charset_normalizer import from_bytes

        whole_lines = chunk if b"\0" in chunk else chunk[: chunk.rfind(b"\n") + 1 or None]
        matches = from_bytes(
            chunk if whole_lines.isascii() else whole_lines,
            cp_isolation=_ENCODINGS,
            threshold=1.0,
            preemptive_behaviour=False,
        )
        wide = b"\0" in chunk
        fitting = [e for match in matches for e in match.could_be_from_charset]
        if not (fitting := [e for e in fitting if e.startswith(("utf_16", "utf_32")) == wide]):
            raise self._not_text()
        return fitting[0] if wide else min(fitting, key=_ENCODINGS.index)

    def _not_text(self) -> InputError:
        return InputError(
            f"{self.source.name} is not text in UTF-8, UTF-16 or Windows-1252, nor another format "
            "that bicmine reads. Set encoding, or save it as tab-separated text"
        )
