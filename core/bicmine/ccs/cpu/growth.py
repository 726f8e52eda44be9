"""Steps 3 and 4 on the processor.

A member strikes out the later candidates that are not correlated with it, so the first candidate
left is always the next member, and members plus candidates bound the final size. The order in which
members strike does not matter. So a window of candidates is settled first, and of its members the
ones that struck out most go first over the rest, which ends a hopeless growth in a few passes.

Pairs that are correlated on the other samples are counted as members join. Against the bound on the
size they give a floor for the BScore, which ends most growths that are large enough but unspecific.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bicmine.ccs.cpu.genes import Genes
from bicmine.ccs.cpu.seeding import list_samples
from bicmine.ccs.cpu.sheet import GROUP, Sheet, blank_sheet, fill, link
from bicmine.ccs.cpu.vectors import BLOCK, ONE, TILE, ZERO, count_bits, first_bits, lowest_bit
from bicmine.kernels import kernel

_WINDOW = 192 // BLOCK
_MEMBERS_BETWEEN_COUNTS = 8


class Room(NamedTuple):
    """Working space for one growth at a time."""

    sheet: Sheet
    outside: Sheet
    """The members, in the order they joined, on the other samples."""
    samples: NDArray[np.uint32]
    in_order: NDArray[np.uint64]
    """The candidates as a set of genes. It is empty between growths."""
    slots: NDArray[np.int64]
    """Where the window's members are on the sheet."""
    strikes: NDArray[np.int64]
    """How many of the window's candidates each of them is not correlated with."""


def make_room(genes: Genes, candidates: int) -> Room:
    return Room(
        sheet=blank_sheet(genes, candidates + 2),
        outside=blank_sheet(genes, candidates + 2),
        samples=np.empty(genes.values.shape[1] + 1, np.uint32),
        in_order=np.zeros(len(genes.values) // 64 + 1, np.uint64),
        slots=np.empty(_WINDOW * BLOCK, np.int64),
        strikes=np.empty(_WINDOW * BLOCK, np.int64),
    )


@kernel(_nrt=False)
def grow_seeds(
    genes: Genes,
    room: Room,
    base: NDArray[np.int32],
    partner: NDArray[np.int32],
    rule: NDArray[np.int32],
    candidates: NDArray[np.uint64],
    cutoff: float,
    which: NDArray[np.intp],
    need: NDArray[np.int64],
    limit: NDArray[np.float64],
    sizes: NDArray[np.int64],
    pairs: NDArray[np.int64],
) -> None:
    """`Screened.grow`. A seed that is not given up has its candidates replaced by its members."""
    for turn in range(len(which)):
        seed = which[turn]
        n = list_samples(genes.signs, base[seed], partner[seed], rule[seed], room.samples)
        _untile(candidates[seed], genes.tiled, room.in_order)
        slots = _list_candidates(base[seed], partner[seed], room.in_order, room.sheet.genes)
        sizes[turn], pairs[turn] = grow(genes, room, n, slots, need[turn], limit[turn], cutoff)
        if pairs[turn] >= 0:
            for tile in range(candidates.shape[1]):
                candidates[seed, tile] = 0
            for gene in room.outside.genes[: sizes[turn]]:
                candidates[seed, gene // TILE] |= ONE << np.uint64(gene % TILE)


@kernel(_nrt=False, forceinline=True)
def _untile(
    candidates: NDArray[np.uint64], tiled: NDArray[np.int32], in_order: NDArray[np.uint64]
) -> None:
    for tile in range(len(candidates)):
        bits = candidates[tile]
        while bits:
            gene = np.uint64(tiled[np.uint64(tile * TILE + lowest_bit(bits))])
            in_order[gene >> np.uint64(6)] |= ONE << (gene & np.uint64(63))
            bits &= bits - ONE


@kernel(_nrt=False, forceinline=True)
def _list_candidates(
    base: int, partner: int, candidates: NDArray[np.uint64], listed: NDArray[np.int32]
) -> int:
    listed[0], listed[1], count = base, partner, 2
    for word in range(len(candidates)):
        bits, candidates[word] = candidates[word], 0
        while bits:
            listed[np.uint64(count)] = gene = word * 64 + lowest_bit(bits)
            count += (gene != base) & (gene != partner)
            bits &= bits - ONE
    return count


@kernel(_nrt=False, forceinline=True)
def _list_others(samples: NDArray[np.uint32], n: int, n_samples: int) -> None:
    """Follow the first n samples with all the others."""
    inside = 0
    for sample in range(n_samples):
        samples[n + sample - inside] = sample
        inside += (inside < n) & (samples[inside] == sample)


@kernel(_nrt=False)
def grow(
    genes: Genes, room: Room, n: int, slots: int, need: int, limit: float, cutoff: float
) -> tuple[int, int]:
    """Steps 3 and 4 for the genes on the sheet: the size and the pairs of `Screened.grow`."""
    sheet, live, linked = room.sheet, room.sheet.live, room.sheet.linked
    samples, members = room.samples[:n], room.outside.genes
    first = size = counted = pairs = ZERO
    blocks, left = (slots + BLOCK - 1) // BLOCK, slots
    filled = fill(genes, sheet, samples, first, min(slots, _WINDOW * BLOCK))
    while first < blocks:
        rest = min(first + _WINDOW, blocks)

        joined, head = 0, first
        while size + left >= need and _next_group(sheet, head, rest):
            head = sheet.group[0] // BLOCK
            start = first if rest < blocks else head
            link(genes, sheet, samples, start, rest, cutoff)
            for place in range(GROUP):
                slot = sheet.group[place]
                bit = ONE << np.uint64(slot % BLOCK)
                if live[slot // BLOCK] & bit:
                    live[slot // BLOCK] ^= bit
                    members[size], room.slots[joined] = sheet.genes[slot], slot
                    strikes = 0
                    for block in range(start, rest):
                        strikes += BLOCK - count_bits(linked[block, place])
                        left -= count_bits(live[block] & ~linked[block, place])
                        live[block] &= linked[block, place]
                    room.strikes[joined] = strikes
                    size, joined, left = size + 1, joined + 1, left - 1
            if size >= need and size - counted >= _MEMBERS_BETWEEN_COUNTS:
                pairs = _count_pairs(genes, room, n, pairs, counted, size, left, limit, cutoff)
                counted = size
                if pairs < 0:
                    return size, -1

        for struck in range(0, joined, GROUP):
            if not left or size + left < need:
                break
            # Closing the gaps costs about as much as forty members' strikes.
            gaps = (blocks - rest) * BLOCK - left
            if filled == blocks and gaps * (joined - struck) > 40 * max(left, BLOCK):
                slots = _close_gaps(sheet, rest, blocks)
                filled = blocks = fill(genes, sheet, samples, rest, slots)
            _harshest_group(room, joined)
            # The sheet is filled only as far as the growth stays hopeful.
            for start in range(rest, blocks, _WINDOW):
                stop = min(start + _WINDOW, blocks)
                if stop > filled:
                    filled = fill(genes, sheet, samples, start, min(slots, stop * BLOCK))
                link(genes, sheet, samples, start, stop, cutoff)
                left -= _strike(sheet, start, stop)
                if size + left < need:
                    break

        if not left or size + left < need:
            break
        first = rest
    if size < need:
        return size, -1
    return size, _count_pairs(genes, room, n, pairs, counted, size, left, limit, cutoff)


@kernel(_nrt=False, forceinline=True)
def _strike(sheet: Sheet, first: int, stop: int) -> int:
    """Strike out the live slots that are not linked to the whole group, and count them."""
    count = 0
    for block in range(first, stop):
        kept = sheet.live[block]
        for place in range(GROUP):
            kept &= sheet.linked[block, place]
        count += count_bits(sheet.live[block] ^ kept)
        sheet.live[block] = kept
    return count


@kernel(_nrt=False, forceinline=True)
def _next_group(sheet: Sheet, first: int, stop: int) -> bool:
    """Take the first live slots as the group, repeating the last if need be. False if none."""
    count = 0
    for block in range(first, stop):
        bits = sheet.live[block]
        while bits and count < GROUP:
            sheet.group[count] = block * BLOCK + lowest_bit(bits)
            bits &= bits - ONE
            count += 1
    for place in range(max(count, 1), GROUP):
        sheet.group[place] = sheet.group[place - 1]
    return count > 0


@kernel(_nrt=False, forceinline=True)
def _harshest_group(room: Room, joined: int) -> None:
    """Take as the group those of the window's members with most strikes that have not yet been."""
    for place in range(GROUP):
        most = -1
        for member in range(joined):
            most = max(most, room.strikes[member] * 1024 + member)
        harshest = max(most, 0) % 1024
        room.sheet.group[place], room.strikes[harshest] = room.slots[harshest], -1


@kernel(_nrt=False, forceinline=True)
def _close_gaps(sheet: Sheet, first: int, stop: int) -> int:
    """Move the live genes of these blocks to their front, and return the slot after the last."""
    slots = first * BLOCK
    for block in range(first, stop):
        bits = sheet.live[block]
        while bits:
            sheet.genes[slots] = sheet.genes[block * BLOCK + lowest_bit(bits)]
            bits &= bits - ONE
            slots += 1
    return slots


@kernel(_nrt=False)
def _count_pairs(
    genes: Genes,
    room: Room,
    n: int,
    pairs: int,
    counted: int,
    size: int,
    left: int,
    limit: float,
    cutoff: float,
) -> int:
    """Step 4: add the pairs that the members after the first `counted` have on the other samples.

    Returns -1 once the BScore would pass the limit even if all the candidates `left` joined.
    """
    if limit < 0:
        return -1
    if not counted:
        _list_others(room.samples, n, genes.values.shape[1])
    sheet, others, filled = room.outside, room.samples[n:-1], counted
    for first in range(counted, size, GROUP):
        stop = min(first + GROUP, size)
        blocks = (stop + BLOCK - 1) // BLOCK
        if stop > filled:
            fill(genes, sheet, others, filled // BLOCK, min(blocks * BLOCK, size))
            filled = blocks * BLOCK
        for place in range(GROUP):
            sheet.group[place] = min(first + place, stop - 1)
        link(genes, sheet, others, ZERO, blocks, cutoff)
        for block in range(blocks):
            for slot in range(first, stop):
                earlier = first_bits(min(max(slot - block * BLOCK, 0), BLOCK))
                pairs += count_bits(sheet.linked[block, slot - first] & earlier)
        if pairs / ((size + left) * (size + left - 1) // 2) > limit:
            return -1
    return pairs
