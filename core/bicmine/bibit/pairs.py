"""The plan by pairs: AND each two genes, drop repeated patterns, and count each pattern's genes.

Pairs are not tried one by one. A gene's partners are those that are off wherever it is on in a
barred sample, and a few ANDs of columns find them among 512 genes at a time. Each pattern of the
branch comes from such a pair, and each such pair gives a pattern of the branch.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bicmine.bibit.blocks import ALL, LANES, NONE, ONE, ZERO, lowest, padded_words, popcount, step
from bicmine.bibit.table import Table, first_genes, sieve
from bicmine.bitsets import Bits
from bicmine.kernels import kernel

_MIXER = np.uint64(0x9E3779B97F4A7C15)
_HALF = np.uint64(32)


class Patterns(NamedTuple):
    """A hash set. A slot holds a place in `samples`, plus one; 0 is an empty slot."""

    samples: Bits
    slots: NDArray[np.uint32]


def room_for_patterns(count: int, width: int) -> Patterns:
    slots = np.empty(1 << max(6, (2 * count).bit_length()), np.uint32)
    return Patterns(np.empty((count + 1, width), np.uint64), slots)


@step()
def _slot_of(patterns: Patterns, place: int, key: np.uint64, mask: np.uint64) -> np.uint64:
    """The slot that holds a pattern equal to the one at `place`, or the empty one for it."""
    samples, slots = patterns
    slot = (key >> _HALF) & mask
    while slots[slot]:
        other = np.uint64(slots[slot]) - ONE
        for word in range(samples.shape[1]):
            if samples[other, word] != samples[np.uint64(place), word]:
                break
        else:
            break
        slot = (slot + ONE) & mask
    return slot


@step()
def _mix(key: np.uint64, word: np.uint64) -> np.uint64:
    key ^= word
    return (key ^ (key >> _HALF)) * _MIXER


@step()
def _key_of(samples: Bits, place: int) -> np.uint64:
    key = NONE
    for word in range(samples.shape[1]):
        key = _mix(key, samples[place, word])
    return key


@step()
def _reindex(patterns: Patterns, count: int, expected: int) -> np.uint64:
    """Use enough slots for `expected` patterns, but no more, so that they stay in the cache."""
    size = 64
    while size < 4 * expected and size < len(patterns.slots):
        size *= 2
    for slot in range(size):
        patterns.slots[slot] = 0
    mask = np.uint64(size - 1)
    for place in range(count):
        patterns.slots[_slot_of(patterns, place, _key_of(patterns.samples, place), mask)] = (
            place + 1
        )
    return mask


@kernel()
def first_equal_rows(rows: Bits, slots: NDArray[np.uint32]) -> NDArray[np.int64]:
    """For each row, the first that equals it. `slots` is empty, and a power of two long."""
    patterns, mask = Patterns(rows, slots), np.uint64(len(slots) - 1)
    firsts = np.empty(len(rows), np.int64)
    for place in range(len(rows)):
        slot = _slot_of(patterns, place, _key_of(rows, place), mask)
        if not slots[slot]:
            slots[slot] = place + 1
        firsts[place] = slots[slot] - 1
    return firsts


@step()
def pairable(table: Table, genes: Bits, unpaired: Bits) -> int:
    """Put in `unpaired` the genes that repeat no earlier one, and count them."""
    count = 0
    for at in range(padded_words(table.distinct)):
        unpaired[at] = genes[at] & first_genes(table.distinct, at)
        count += popcount(unpaired[at])
    return count


@step()
def partners_of(
    table: Table, gene: int, barred: Bits, unpaired: Bits, partners: Bits, start: int
) -> int:
    """Put in `partners` the unpaired genes that share no barred sample with `gene`; count them."""
    end, count = padded_words(table.distinct), 0
    for word in range(len(barred)):
        samples = table.rows[gene, word] & barred[word]
        if samples or not word:
            source = partners if word else unpaired
            count = sieve(table, word, samples, ALL, source, partners, start, end)
            if not count:
                break
    return count


@step()
def sample_partners(
    table: Table, barred: Bits, unpaired: Bits, partners: Bits, tries: int, any_will_do: bool
) -> float:
    """The mean number of partners of some evenly spread genes. `unpaired` must not be empty."""
    words, count = (table.distinct + 63) // 64, 0
    for turn in range(tries):
        place = (2 * turn + 1) * table.distinct // (2 * tries)
        at = place // 64
        left = unpaired[at] & ~first_genes(place, at)
        while not left:
            at = at + 1 if at + 1 < words else 0
            left = unpaired[at]
        gene = 64 * at + lowest(left)
        count += partners_of(table, gene, barred, unpaired, partners, ZERO)
        if gene >= table.twins and partners[at] & (left ^ (left - ONE)) & left:
            itself = True
            for word in range(len(barred)):
                itself &= not table.rows[gene, word] & barred[word]
            count -= itself
        if count and any_will_do:
            break
    return count / tries


@step()
def make_patterns(
    table: Table,
    barred: Bits,
    unpaired: Bits,
    partners: Bits,
    patterns: Patterns,
    min_samples: int,
    any_will_do: bool,
) -> tuple[int, int]:
    """Collect the distinct patterns. Return their number (-1 if they do not fit) and the pairs'."""
    rows, (samples, slots) = table.rows, patterns
    words, count, pairs = (table.distinct + 63) // 64, ZERO, 0
    mask = _reindex(patterns, count, count)
    for at in range(words):
        while unpaired[at]:
            gene = 64 * at + lowest(unpaired[at])
            rest = unpaired[at] & (unpaired[at] - ONE)
            if gene >= table.twins:
                unpaired[at] = rest
            more = partners_of(table, gene, barred, unpaired, partners, at - at % LANES)
            unpaired[at] = rest
            if not more:
                continue
            pairs += more
            if 3 * (count + more) > np.int64(mask) and np.int64(mask) + 1 < len(slots):
                mask = _reindex(patterns, count, 2 * (count + more))
            for partner_at in range(at, words):
                left = partners[partner_at]
                while left:
                    partner = np.uint64(64 * partner_at + lowest(left))
                    left &= left - ONE
                    key, ones = NONE, 0
                    for word in range(rows.shape[1]):
                        shared = rows[np.uint64(gene), word] & rows[partner, word]
                        samples[np.uint64(count), word] = shared
                        ones += popcount(shared)
                        key = _mix(key, shared)
                    if ones < min_samples:
                        continue
                    slot = _slot_of(patterns, count, key, mask)
                    if not slots[slot]:
                        count += 1
                        slots[slot] = count
                        if any_will_do:
                            return 1, pairs
                        if count == len(samples):
                            return -1, pairs
    return count, pairs


@step()
def complete(
    table: Table, pattern: Bits, held: Bits, genes: Bits, size: int, spare: Bits, min_genes: int
) -> int:
    """How many of the `size` genes contain the pattern; exact unless fewer than `min_genes`."""
    source = genes
    for word in range(len(held)):
        samples = pattern[word] & ~held[word]
        if samples:
            size = sieve(table, word, samples, NONE, source, spare, ZERO, table.stride)
            source = spare
            if size < min_genes or size == 2:  # the pair that made the pattern always stays
                break
    return size
