"""A binary matrix held both by rows and by columns, as both plans need it."""

from typing import NamedTuple

import numpy as np

from bicmine.bibit.blocks import (
    ALL,
    BLOCK_BITS,
    LANES,
    NONE,
    ONE,
    ZERO,
    add,
    aligned_words,
    both,
    differ,
    lane_counts,
    load,
    lowest,
    padded_words,
    popcount,
    shift_down,
    shift_up,
    splat,
    step,
    store,
    total,
)
from bicmine.bitsets import Bits
from bicmine.kernels import kernel


class Table(NamedTuple):
    """`rows[gene]` is a set of samples. Sample s's genes start at `columns[s * stride]`.

    Only the first `distinct` rows are paired; the rest repeat them, and are only counted. The first
    `twins` rows are those that have a repeat, and so are patterns themselves.
    """

    rows: Bits
    columns: Bits
    stride: int
    twins: int
    distinct: int


@kernel()
def tabulate(rows: Bits, twins: int, distinct: int) -> Table:
    """Add the columns, by transposing eight squares of 64 × 64 bits at a time."""
    size, width = rows.shape
    stride = padded_words(size)
    columns = aligned_words(64 * width * stride)
    squares = aligned_words(BLOCK_BITS)
    for at in range(0, stride, LANES):
        for word in range(width):
            for line in range(64):
                store(squares, line * LANES, splat(NONE))
            for gene in range(min(BLOCK_BITS, size - 64 * at)):
                squares[(gene & 63) * LANES + (gene >> 6)] = rows[64 * at + gene, word]
            _transpose(squares)
            for line in range(64):
                store(columns, (64 * word + line) * stride + at, load(squares, line * LANES))
    return Table(rows, columns, stride, twins, distinct)


@step()
def _transpose(squares: Bits) -> None:
    """Swap the off-diagonal quarters of each square, then of each quarter, and so on."""
    half, low = 32, ALL >> np.uint64(32)
    while half:
        shift, mask = splat(np.uint64(half)), splat(low)
        for pair in range(32):
            line = (pair + (pair & -half)) * LANES
            upper, lower = load(squares, line), load(squares, line + half * LANES)
            change = both(differ(shift_down(upper, shift), lower), mask)
            store(squares, line, differ(upper, shift_up(change, shift)))
            store(squares, line + half * LANES, differ(lower, change))
        half >>= 1
        low ^= low << np.uint64(half)


@step(allocates=True)
def narrow(table: Table, genes: Bits, size: int, barred: Bits, min_samples: int) -> Table:
    """The table of `size` genes, less those with too few ones outside the barred samples."""
    width = table.rows.shape[1]
    rows = np.empty((size, width), np.uint64)
    kept = twins = distinct = 0
    for at in range(table.stride):
        left = genes[at]
        while left:
            gene = 64 * at + lowest(left)
            left &= left - ONE
            ones = 0
            for word in range(width):
                rows[kept, word] = table.rows[gene, word]
                ones += popcount(table.rows[gene, word] & ~barred[word])
                if ones < 0:  # never; a second exit keeps this short loop from being vectorised
                    break
            enough = ones >= min_samples
            kept += enough
            twins += enough & (gene < table.twins)
            distinct += enough & (gene < table.distinct)
    return tabulate(rows[:kept], twins, distinct)


@step()
def sieve(
    table: Table,
    word: int,
    samples: np.uint64,
    flip: np.uint64,
    source: Bits,
    genes: Bits,
    start: int,
    end: int,
) -> int:
    """Put in `genes` those of `source` that are on in all `samples`, or in none if `flip` is ALL.

    `samples` is the sample set's `word`th word. Words `start` to `end` are done, and counted.
    """
    counts, flips = splat(NONE), splat(flip)
    for at in range(start, end, LANES):
        block, left = load(source, at), samples
        while left:
            column = load(table.columns, (64 * word + lowest(left)) * table.stride + at)
            block = both(block, differ(column, flips))
            left &= left - ONE
        store(genes, at, block)
        counts = add(counts, lane_counts(block))
    return np.int64(total(counts))  # type: ignore[return-value]


@step()
def count_on(table: Table, genes: Bits, sample: int) -> int:
    """How many of the genes are on in the sample."""
    counts = splat(NONE)
    for at in range(0, table.stride, LANES):
        column = load(table.columns, sample * table.stride + at)
        counts = add(counts, lane_counts(both(load(genes, at), column)))
    return np.int64(total(counts))  # type: ignore[return-value]


@step()
def first_genes(count: int, at: int) -> np.uint64:
    """Word `at` of the set of the first `count` genes."""
    bits = count - 64 * at
    return ALL if bits >= 64 else (ONE << np.uint64(max(bits, 0))) - ONE


@step()
def select(table: Table, held: Bits, genes: Bits) -> int:
    """Put in `genes` those that are on in all the held samples, and count them."""
    size = len(table.rows)
    for at in range(table.stride):
        genes[at] = first_genes(len(table.rows), at)
    for word in range(len(held)):
        if held[word]:
            size = sieve(table, word, held[word], NONE, genes, genes, ZERO, table.stride)
    return size
