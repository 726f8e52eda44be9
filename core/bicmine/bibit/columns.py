"""The plan by columns: go depth first through the closed sets of samples, as LCM does.

A *branch* is the patterns that have all its `held` samples and none of its `barred` ones; other
samples are open. It is stored as one row of words: held, barred, and its share of the job. Dividing
a branch by its open samples gives branches with no pattern in common, so each pattern has one
owner, and threads and ranks need never compare theirs.
"""

import numpy as np
from numpy.typing import NDArray

from bicmine.bibit.blocks import (
    NONE,
    ONE,
    lowest,
    step,
)
from bicmine.bibit.table import Table, count_on
from bicmine.bitsets import Bits

WHOLE_SHARE = 1 << 60
MAX_DIVISION = 128

Tallies = NDArray[np.int64]
"""For each open sample, the branch's genes that are on there, times 2³², plus the sample."""


def whole_branch(n_samples: int) -> Bits:
    """A list of one branch, which has every pattern."""
    width = -(-n_samples // 64)
    branches = np.zeros((1, 2 * width + 1), np.uint64)
    branches[0, -2:] = 2**64 - 2 ** (n_samples - 64 * (width - 1)), WHOLE_SHARE
    return branches


@step()
def is_closed(table: Table, genes: Bits, barred: Bits) -> bool:
    """False if all the genes share a barred sample, as every pair of them then does."""
    first, last = 0, table.stride - 1
    while not genes[first]:
        first += 1
    while not genes[last]:
        last -= 1
    one, another = 64 * first + lowest(genes[first]), 64 * last + lowest(genes[last])
    for word in range(len(barred)):
        suspects = table.rows[one, word] & table.rows[another, word] & barred[word]
        while suspects:
            start = (64 * word + lowest(suspects)) * table.stride
            suspects &= suspects - ONE
            for at in range(first, last + 1):
                if genes[at] & ~table.columns[start + at]:
                    break
            else:
                return False
    return True


@step()
def tally_open_samples(
    table: Table, genes: Bits, size: int, held: Bits, barred: Bits, min_genes: int, tallies: Tallies
) -> int:
    """Hold the samples that all genes have, bar those that too few have, and tally the rest."""
    count = 0
    for word in range(len(held)):
        left = ~(held[word] | barred[word])
        full = rare = NONE
        while left:
            sample = 64 * word + lowest(left)
            bit = left & ~(left - ONE)
            left ^= bit
            on = count_on(table, genes, sample)
            full |= bit if on == size else NONE
            rare |= bit if on < min_genes else NONE
            tallies[count] = on << 32 | sample
            count += (on >= min_genes) & (on < size)
        held[word] |= full
        barred[word] |= rare
    return count


@step()
def bring_rarest_forward(tallies: Tallies, place: int, count: int) -> int:
    """Move the rarest of the samples from `place` on to `place`; return its number of genes."""
    rarest = place
    for other in range(place + 1, count):
        if tallies[other] < tallies[rarest]:
            rarest = other
    tallies[place], tallies[rarest] = tallies[rarest], tallies[place]
    return tallies[place] >> 32  # type: ignore[no-any-return]


@step()
def divide(branch: Bits, size: int, tallies: Tallies, count: int, stack: Bits, top: int) -> None:
    """Push `count` + 1 branches: one for each sample, which bars those before it, and the rest."""
    width = len(branch) // 2
    for turn in range(count + 1):
        part = top + count - turn
        for word in range(len(branch)):
            stack[part, word] = branch[word]
        if turn < count:
            sample = tallies[turn] & 0xFFFFFFFF
            bit = ONE << np.uint64(sample & 63)
            stack[part, sample >> 6] |= bit
            branch[width + (sample >> 6)] |= bit
            on = (tallies[turn] >> 32) / size
            stack[part, -1] = np.uint64(branch[-1] * on * on)
            branch[-1] -= stack[part, -1]
