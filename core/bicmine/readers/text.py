"""Text files, packed or not, as numbered lines of UTF-8."""

import codecs
from collections.abc import Iterator
from itertools import islice
from pathlib import Path

import numpy as np

from bicmine.errors import InputError, LimitError
from bicmine.readers.options import Limits
from bicmine.readers.packing import Source, only_file, unpack

Line = tuple[int, bytes]

# Ids hold too few letters to tell one 8-bit code page from another.
_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252"]
_MOST_EMPTY_LINES = 1 << 22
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
            lines = block.split(b"\n")
            for number, line in enumerate(lines, first):
                if line and number >= start:
                    yield number, line
            first += len(lines) - 1

    def _read(self) -> Iterator[bytes]:
        rest, n_empty = b"", 0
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
            if (n_empty := n_empty + _count_empty_lines(block)) > _MOST_EMPTY_LINES:
                raise LimitError(f"{self.source.name} has millions of empty lines. Delete them")
            if end:
                yield block[:end]
        if rest := rest.removesuffix(b"\x1a"):
            self.unended_line = None if rest.endswith(b"\r") else rest
            yield rest.removesuffix(b"\r") + b"\n"

    def _as_utf8(self) -> Iterator[bytes]:
        decoder = None
        try:
            for chunk in self.source.chunks():
                if self._encoding or not chunk.isascii():  # ASCII is UTF-8 as it stands
                    decoder = decoder or self._open_decoder(chunk)
                    chunk = decoder.decode(chunk).replace("\ufeff", "").encode()
                if b"\0" in chunk:
                    raise self._not_text()
                yield chunk
            if decoder:
                decoder.decode(b"", final=True)
        except UnicodeError:
            raise InputError(
                f"{self.source.name} is not {self.encoding} text throughout, or is cut off. "
                "Set encoding, or save it as UTF-8"
            ) from None

    def _open_decoder(self, chunk: bytes) -> codecs.IncrementalDecoder:
        if self._encoding is None:
            from charset_normalizer import from_bytes

            # Ids are not prose. With chunk_size=0 the library goes by what decodes, not by style.
            match = from_bytes(
                chunk, steps=1, chunk_size=0, cp_isolation=_ENCODINGS, preemptive_behaviour=False
            ).best()
            if match is None:
                raise self._not_text()
            self._encoding = match.encoding
        return codecs.getincrementaldecoder(self._encoding)()

    def _not_text(self) -> InputError:
        return InputError(
            f"{self.source.name} is not text in UTF-8, Windows-1252 or UTF-16 with a byte-order "
            "mark, nor another format that bicmine reads. Set encoding (such as utf-16-le), or "
            "save it as tab-separated text"
        )


def _count_empty_lines(block: bytes) -> int:
    ends = np.frombuffer(block, np.uint8) == ord("\n")
    return int(np.count_nonzero(ends[1:] & ends[:-1]))
