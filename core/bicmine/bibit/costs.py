"""What each plan would cost on a branch, and so which to use.

Work is counted in units of a nanosecond or two. It steers the plan, and never the answer.
"""

import numpy as np

from bicmine.bibit.blocks import NONE, ONE, ZERO, step
from bicmine.bibit.columns import MAX_DIVISION, Tallies, bring_rarest_forward
from bicmine.bibit.table import Table, count_on, sieve
from bicmine.bitsets import Bits

PATIENCE = {"pairs": 0.0, "auto": 0.3, "columns": np.inf}
"""For each plan, what a division may cost, as a share of the work of the branch's pairs."""

_EVEN_BITS = 5.0  # a division that splits the pairs this well gets the whole patience
_NEARLY = 0.85  # of min_genes: where one descent comes this close, others get through


@step()
def narrowing_work(size: float, width: int) -> float:
    return 200 + width * (300 + 2.5 * size)


@step()
def gene_work(size: float, width: int) -> float:
    """To find one gene's partners."""
    return min(width, 4) * (8 + size / 400)


@step()
def pair_work(width: int) -> float:
    return 3.0 + 1.5 * width


@step()
def pattern_work(size: float, width: int) -> float:
    return min(width, 8) * (8 + size / 300)


@step()
def columns_are_cheaper(
    table: Table, genes: Bits, spare: Bits, tallies: Tallies, pairs: float, work: float, least: int
) -> bool:
    """Whether columns alone would finish a branch within `work`, judged by one descent.

    The descent adds each open sample that leaves `least` genes, and takes every set of as many
    samples to be like its own.
    """
    width, n_open = table.rows.shape[1], len(tallies)
    source, sets, depth = genes, 1.0, 0
    for tally in tallies:
        sample = tally & 0xFFFFFFFF
        size = count_on(table, source, sample)
        if size >= _NEARLY * least:
            sets, depth = sets * (n_open - depth) / (depth + 1), depth + 1
            seeking = size * gene_work(size, width) / (1 + pairs / sets)
            work -= sets * (200 + n_open * (1 + size / 500) + seeking / 2)
            if work < 0:
                return False
            bit = ONE << np.uint64(sample & 63)
            sieve(table, sample >> 6, bit, NONE, source, spare, ZERO, table.stride)
            source = spare
    return True


@step()
def plan_division(
    tallies: Tallies, size: int, paired: int, work: float, patience: float, width: int
) -> int:
    """By how many samples to divide a branch, or 0 if its pairs, at `work`, are the better plan."""
    n_open, certain = len(tallies), work == np.inf
    rest, count, cost, bits = 1.0, ZERO, 0.0, 0.0
    while count < min(n_open, MAX_DIVISION) and (rest > 0.1 or patience == np.inf):
        on = bring_rarest_forward(tallies, count, n_open)
        share = rest * (on / size) ** 2
        rest, bits, count = rest - share, bits - share * np.log2(share + 1e-300), count + 1
        cost += narrowing_work(on, width) + on * paired / size * gene_work(on, width)
        if not certain and cost > work * patience:
            return 0
    # An uneven division must be repeated many times before it has split the pairs.
    evenness = min(1.0, (bits - rest * np.log2(rest + 1e-300)) / _EVEN_BITS) ** 2
    return count if certain or cost <= work * patience * evenness else 0
