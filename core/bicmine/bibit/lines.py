"""BiBit's biclusters as lines of text, straight from the bit matrix.

A result can name hundreds of millions of genes. Each name is stored with its comma and copied as a
whole block, and the next name overwrites the excess.
"""

from collections.abc import Iterator, Sequence
from concurrent.futures import ThreadPoolExecutor
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bicmine.bibit.blocks import BLOCK_BITS, ONE, ZERO, load, lowest, popcount, step, store
from bicmine.bibit.representatives import derive_genes
from bicmine.biclusters import Biclusters, DerivedGenes
from bicmine.bitsets import Bits
from bicmine.kernels import kernel

Text = NDArray[np.uint8]

_CHUNK = 1 << 20  # bytes
_BLOCK = BLOCK_BITS // 8
_DIGIT_0, _SEMICOLON, _NEWLINE = b"0;\n"


class Names(NamedTuple):
    """Name i, with its comma, is `text[starts[i]:starts[i + 1]]`."""

    text: Text
    starts: NDArray[np.int64]

    @classmethod
    def of(cls, ids: Sequence[str]) -> "Names":
        """No id may hold a comma."""
        text = np.frombuffer(",".join([*ids, " " * _BLOCK]).encode(), np.uint8)
        return cls(text, np.concatenate([[0], np.flatnonzero(text == ord(",")) + 1]))


def lines(biclusters: Biclusters, layer: int, genes: Names, samples: Names) -> Iterator[bytes]:
    """`n_genes;n_samples;gene,gene;sample,sample` for each bicluster of a layer, in rank order."""
    derived = biclusters.genes
    assert isinstance(derived, DerivedGenes)
    text = np.empty(_CHUNK + len(genes.text) + len(samples.text), np.uint8)
    sets, layers = _read_only(biclusters.samples), _read_only(derived.layer)
    columns = _read_only(derived.columns)

    def chunk(start: int) -> tuple[int, bytes]:
        count, end = _fill(text, sets[start:], layers[start:], layer, columns, genes, samples)
        return start + count, text[:end].tobytes()

    with ThreadPoolExecutor(1) as ahead:  # the next chunk is made while the caller writes this one
        done, coming = 0, ahead.submit(chunk, 0)
        while done < len(biclusters):
            done, ready = coming.result()
            coming = ahead.submit(chunk, done)
            yield ready


def _read_only(array: NDArray[Any]) -> NDArray[Any]:
    """A stored result's arrays are read-only, and would otherwise need a kernel of their own."""
    view = np.asarray(array).view()
    view.flags.writeable = False
    return view


@step()
def _put_size(text: Text, end: int, members: Bits) -> int:
    size, power = 0, 1
    for word in members:
        size += popcount(word)
    while power * 10 <= size:
        power *= 10
    while power:
        text[end] = _DIGIT_0 + size // power % 10
        end, power = end + 1, power // 10
    text[end] = _SEMICOLON
    return end + 1


@step()
def _put_names(text: Text, end: int, members: Bits, names: Names, last: int) -> int:
    for word in range(len(members)):
        left = members[word]
        while left:
            member = np.uint64(64 * word + lowest(left))
            left &= left - ONE
            start = names.starts[member]
            length, copied = names.starts[member + ONE] - start, _BLOCK
            store(text, end, load(names.text, start))
            while copied < length:
                store(text, end + copied, load(names.text, start + copied))
                copied += _BLOCK
            end += length
    text[end - 1] = last
    return end


@kernel()
def _fill(
    text: Text,
    sets: Bits,
    layers: NDArray[np.int16],
    layer: int,
    columns: Bits,
    genes: Names,
    samples: Names,
) -> tuple[int, int]:
    """Write lines until a chunk is full. Return the biclusters passed, and the bytes written."""
    members, place, end = np.empty(columns.shape[2], np.uint64), 0, ZERO
    while place < len(sets) and end < _CHUNK:
        if layers[place] == layer:
            derive_genes(columns[layer], sets[place], members)
            end = _put_size(text, _put_size(text, end, members), sets[place])
            end = _put_names(text, end, members, genes, _SEMICOLON)
            end = _put_names(text, end, sets[place], samples, _NEWLINE)
        place += 1
    return place, end
