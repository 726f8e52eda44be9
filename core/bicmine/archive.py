"""The stored form of matrices, libraries and results: an .npz file that opens in constant time.

`numpy.load` reads it. It is not compressed and each array is aligned, so `read_archive` can map the
arrays instead of copying them. Equal contents give equal bytes, so files can be named by hash.
"""

import mmap
import struct
import zipfile
from collections.abc import Mapping
from math import prod
from pathlib import Path
from typing import Any, BinaryIO

import numpy as np
import orjson
from numpy.typing import NDArray

from bicmine.errors import InputError

FORMAT_VERSION = 1

Arrays = Mapping[str, NDArray[Any]]

_FACTS = "facts.json"
_ALIGNMENT = 64
_LOCAL_HEADER = struct.Struct("<26xHH")  # ends with the lengths of the name and the extra field
_ZIP64_EXTRA_SIZE = 20
_PADDING_FIELD = struct.Struct("<HH")
_PADDING_ID = 0xD935


def write_archive(path: Path, facts: Mapping[str, Any], arrays: Arrays) -> None:
    """Write `facts` as JSON, beside the arrays."""
    with path.open("wb") as file, zipfile.ZipFile(file, "w") as archive:
        document = orjson.dumps({"format_version": FORMAT_VERSION, **facts})
        archive.writestr(zipfile.ZipInfo(_FACTS), document)
        for name, array in arrays.items():
            member = zipfile.ZipInfo(f"{name}.npy")
            header = _LOCAL_HEADER.size + len(member.filename.encode()) + _ZIP64_EXTRA_SIZE
            padding = -(file.tell() + header + _PADDING_FIELD.size) % _ALIGNMENT
            member.extra = _PADDING_FIELD.pack(_PADDING_ID, padding) + bytes(padding)
            with archive.open(member, "w", force_zip64=True) as stream:
                np.save(stream, np.ascontiguousarray(array), allow_pickle=False)


def read_archive(path: Path) -> tuple[dict[str, Any], dict[str, NDArray[Any]]]:
    """Return the facts and the arrays. Writing to an array does not reach the file."""
    with path.open("rb") as file, zipfile.ZipFile(file) as archive:
        facts = orjson.loads(archive.read(_FACTS))
        if facts.pop("format_version") > FORMAT_VERSION:
            raise InputError(f"{path.name} was written by a newer bicmine: upgrade to open it")
        pages = mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY)
        members = [member for member in archive.infolist() if member.filename != _FACTS]
        return facts, {m.filename.removesuffix(".npy"): _map_array(file, pages, m) for m in members}


def _map_array(file: BinaryIO, pages: mmap.mmap, member: zipfile.ZipInfo) -> NDArray[Any]:
    lengths = _LOCAL_HEADER.unpack_from(pages, member.header_offset)
    file.seek(member.header_offset + _LOCAL_HEADER.size + sum(lengths))
    np.lib.format.read_magic(file)
    shape, _, dtype = np.lib.format.read_array_header_1_0(file)
    return np.frombuffer(pages, dtype, prod(shape), file.tell()).reshape(shape)


def under(prefix: str, arrays: Arrays) -> dict[str, NDArray[Any]]:
    """Name a part's arrays within a larger archive."""
    return {f"{prefix}/{name}": array for name, array in arrays.items()}


def within(prefix: str, arrays: Arrays) -> dict[str, NDArray[Any]]:
    """The inverse of `under`."""
    start = f"{prefix}/"
    return {name[len(start) :]: array for name, array in arrays.items() if name.startswith(start)}
