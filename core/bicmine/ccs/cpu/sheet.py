"""A sheet: some genes as float32 unit vectors on some samples, so that r is a dot product.

Six genes at a time are tested against a block of others, which keeps the arithmetic units busy.
A result within the float32 margin of the cutoff is decided again in float64.
"""

import math
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from bicmine.ccs.correlation import MAX_CANCELLATION
from bicmine.ccs.cpu.exact import correlation, write_unit
from bicmine.ccs.cpu.genes import Genes
from bicmine.ccs.cpu.vectors import (
    BLOCK,
    LANES,
    ONE,
    aligned_zeros,
    first_bits,
    load,
    lowest_bit,
    repeat,
    store,
    store_columns,
    where_positive,
)
from bicmine.kernels import kernel

GROUP = 6


class Sheet(NamedTuple):
    """A gene's place on the sheet is its slot. A set of slots has a word for each block."""

    genes: NDArray[np.int32]
    """The gene in each slot."""
    units: NDArray[np.float32]
    """Flat [block, sample, lane]."""
    live: NDArray[np.uint64]
    """The slots to test."""
    group: NDArray[np.int64]
    """The slots to test them against."""
    linked: NDArray[np.uint64]
    """[block, place in the group]: the slots found to be correlated."""
    starts: NDArray[np.int64]
    """Where each sample of the matrix goes in a block."""
    squares: NDArray[np.int64]
    """The first column of each register's width of columns that holds one of the samples."""


def blank_sheet(genes: Genes, slots: int) -> Sheet:
    blocks, columns = slots // BLOCK + 2, genes.rows.shape[1]
    return Sheet(
        genes=np.zeros(blocks * BLOCK, np.int32),
        units=aligned_zeros(blocks * BLOCK * columns),
        live=np.empty(blocks, np.uint64),
        group=np.empty(GROUP, np.int64),
        linked=np.empty((blocks, GROUP), np.uint64),
        starts=np.empty(columns, np.int64),
        squares=np.empty(columns, np.int64),
    )


@kernel(_nrt=False)
def fill(genes: Genes, sheet: Sheet, samples: NDArray[np.uint32], first: int, slots: int) -> int:
    """Write the units of the first `slots` slots, from block `first` on, and make them live.

    Returns the number of blocks. Unwanted samples are written just past their block.
    """
    n, units, starts = len(samples), sheet.units, sheet.starts
    for column in range(len(starts)):
        starts[column] = n * BLOCK
    squares, last = 0, -1
    for s in range(n):
        starts[samples[s]] = s * BLOCK
        sheet.squares[squares] = column = samples[s] // LANES * LANES
        squares, last = squares + (column != last), column
    blocks = (slots + BLOCK - 1) // BLOCK
    for block in range(first, blocks):
        own = units[block * n * BLOCK :]
        lanes = min(BLOCK, slots - block * BLOCK)
        for lane in range(0, lanes, LANES):
            target, listed = own[lane:], sheet.genes[block * BLOCK + lane :]
            for column in sheet.squares[:squares]:
                store_columns(target, starts, genes.rows, listed, column)
        sheet.live[block] = first_bits(lanes)
        unsound = ~_normalise(own, n) & sheet.live[block]
        while unsound:
            lane = lowest_bit(unsound)
            unsound &= unsound - ONE
            write_unit(genes.values[sheet.genes[block * BLOCK + lane]], samples, own, lane, BLOCK)
    return blocks


@kernel(_nrt=False, forceinline=True)
def _normalise(block: NDArray[np.float32], n: int) -> Any:
    """Centre and scale a block. Returns the lanes where float32 was accurate enough for that."""
    total = squares = repeat(0, BLOCK)
    for s in range(n):
        total += load(block, s * BLOCK, BLOCK)
    mean = total / n
    for s in range(n):
        y = load(block, s * BLOCK, BLOCK) - mean
        squares += y * y
    scale = where_positive(squares, repeat(1, BLOCK) / math.sqrt(squares))
    for s in range(n):
        store(block, s * BLOCK, (load(block, s * BLOCK, BLOCK) - mean) * scale)
    return squares * (MAX_CANCELLATION**2 - 1) > total * mean


@kernel(_nrt=False)
def link(
    genes: Genes, sheet: Sheet, samples: NDArray[np.uint32], first: int, stop: int, cutoff: float
) -> None:
    """Fill `sheet.linked` for the blocks from `first` to `stop`. It is exact for live slots."""
    n, units, group = len(samples), sheet.units, sheet.group
    high, low = cutoff + genes.margins[n], cutoff - genes.margins[n]
    a, b, c = units[_at(group[0], n) :], units[_at(group[1], n) :], units[_at(group[2], n) :]
    d, e, f = units[_at(group[3], n) :], units[_at(group[4], n) :], units[_at(group[5], n) :]
    for block in range(first, stop):
        linked = sheet.linked[block]
        ra = rb = rc = rd = re = rf = repeat(0, BLOCK)
        for s in range(n):
            at = np.uint64(s * BLOCK)
            y = load(units, (block * n + s) * BLOCK, BLOCK)
            ra, rb, rc = ra + y * a[at], rb + y * b[at], rc + y * c[at]
            rd, re, rf = rd + y * d[at], re + y * e[at], rf + y * f[at]
        doubtful = (
            _judge(ra, high, low, linked, 0)
            | _judge(rb, high, low, linked, 1)
            | _judge(rc, high, low, linked, 2)
            | _judge(rd, high, low, linked, 3)
            | _judge(re, high, low, linked, 4)
            | _judge(rf, high, low, linked, 5)
        ) & sheet.live[block]
        while doubtful:
            lane = lowest_bit(doubtful)
            doubtful &= doubtful - ONE
            other = genes.values[sheet.genes[block * BLOCK + lane]]
            for place in range(GROUP):
                bit = ONE << np.uint64(lane)
                if not linked[place] & bit:
                    x = genes.values[sheet.genes[group[place]]]
                    linked[place] |= bit * np.uint64(abs(correlation(x, other, samples)) > cutoff)


@kernel(_nrt=False, forceinline=True)
def _at(slot: int, n: int) -> int:
    """Where a slot's first sample is."""
    return slot // BLOCK * BLOCK * n + slot % BLOCK


@kernel(_nrt=False, forceinline=True)
def _judge(r: Any, high: float, low: float, linked: NDArray[np.uint64], place: int) -> Any:
    """Note the lanes that are surely correlated, and return those in doubt."""
    linked[place] = sure = abs(r) > high
    return (abs(r) > low) ^ sure
