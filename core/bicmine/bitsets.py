"""Sets of genes or samples as rows of 64-bit words: member i is bit i % 64 of word i // 64."""

import numpy as np
from numpy.typing import NDArray

Bits = NDArray[np.uint64]


def pack(mask: NDArray[np.bool_]) -> Bits:
    """Pack the last axis, padding with zeros."""
    packed = np.packbits(mask, axis=-1, bitorder="little")
    words = np.zeros((*mask.shape[:-1], -(-mask.shape[-1] // 64) * 8), np.uint8)
    words[..., : packed.shape[-1]] = packed
    return words.view(np.uint64)


def unpack(bits: Bits, size: int | None = None) -> NDArray[np.bool_]:
    """The inverse of `pack`. Without `size`, the padding stays."""
    octets = np.ascontiguousarray(bits).view(np.uint8)
    return np.unpackbits(octets, axis=-1, count=size, bitorder="little").view(np.bool_)


def members(bits: Bits) -> NDArray[np.intp]:
    """The members of one set, rising."""
    return np.flatnonzero(unpack(bits))


def sizes(bits: Bits) -> NDArray[np.int64]:
    """The size of each set."""
    counts: NDArray[np.int64] = np.bitwise_count(bits).sum(axis=-1, dtype=np.int64)
    return counts


def contains(bits: Bits, member: int) -> NDArray[np.bool_]:
    """Which of the sets hold `member`."""
    found: NDArray[np.bool_] = bits[..., member // 64] & np.uint64(1 << member % 64) != 0
    return found
