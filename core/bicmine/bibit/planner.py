"""Search branches, choosing a plan for each from a sample of its pairs.

Dividing a branch by columns never adds a pair, and drops all those whose pattern is too rare, but
each part has a cost of its own. So a branch is divided while that cost is small beside the work of
its pairs, or if columns alone would soon finish it, and is otherwise finished by pairs. A wrong
pick of columns lasts for one division. A wrong pick of pairs is abandoned when the patterns outgrow
their room.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bicmine.bibit.blocks import LANES, ZERO, aligned_words, padded_words, popcount, step
from bicmine.bibit.columns import (
    divide,
    is_closed,
    tally_open_samples,
)
from bicmine.bibit.costs import (
    columns_are_cheaper,
    gene_work,
    narrowing_work,
    pair_work,
    pattern_work,
    plan_division,
)
from bicmine.bibit.pairs import Patterns, complete, make_patterns, pairable, sample_partners
from bicmine.bibit.ranking import HEAD, Records, write_record
from bicmine.bibit.table import Table, narrow, select
from bicmine.bitsets import Bits
from bicmine.kernels import kernel

FOUND, WORK_BY_COLUMNS, WORK_BY_PAIRS, PATTERNS, ABANDONED, MOST_PATTERNS = range(6)


class Orders(NamedTuple):
    """`grain` is the most work to do by pairs in one piece. `turn` is the work before a pause."""

    layer: int
    min_genes: int
    min_samples: int
    min_area: int
    patience: float
    grain: float
    turn: float


@step()
def _ones(samples: Bits) -> int:
    count = 0
    for word in samples:
        count += popcount(word)
    return count


@kernel()
def search_branches(
    whole: Table, branches: Bits, orders: Orders, patterns: Patterns, records: Records
) -> tuple[int, Bits, NDArray[np.int64]]:
    """Search for one turn. Return the number of records, the branches left, and the counts.

    `records` needs twice the room of `patterns`.
    """
    width = whole.rows.shape[1]
    genes, unpaired = aligned_words(whole.stride), aligned_words(whole.stride)
    spare, tallies = aligned_words(whole.stride), np.empty(64 * width, np.int64)
    branch = np.empty(2 * width + 1, np.uint64)
    held, barred = branch[:width], branch[width:-1]
    counts = np.zeros(MOST_PATTERNS + 1, np.int64)
    stack, top, written = branches, len(branches), ZERO
    # Each narrower table serves the branches above a height of the stack.
    tables, heights, table = [whole], [ZERO], whole
    by_columns = by_pairs = overtime = 0.0

    while top and written <= len(records) - len(patterns.samples):
        while top <= heights[-1]:
            heights.pop()
            tables.pop()
            table = tables[-1]
        # A pause throws the narrower tables away, so it waits until they have paid their way.
        if by_columns + by_pairs > orders.turn + (overtime if len(tables) > 1 else 0):
            break
        top -= 1
        for word in range(len(branch)):
            branch[word] = stack[top, word]

        size = select(table, held, genes)
        column_work = 1.5 + 0.06 * table.stride
        by_columns += 100 + column_work * (64 * width - _ones(barred))
        if size < orders.min_genes or not is_closed(table, genes, barred):
            continue
        n_open = tally_open_samples(table, genes, size, held, barred, orders.min_genes, tallies)
        if _ones(held) + n_open < orders.min_samples:
            continue

        paired = pairable(table, genes, unpaired)
        tries, settled = min(32, 3 + paired // 128), n_open == 0
        pairs = paired / 2 * sample_partners(table, barred, unpaired, spare, tries, settled)
        by_columns += (1 if settled else tries) * 2 * gene_work(64 * table.stride, width)
        if settled and pairs:
            counts[FOUND] += 1
            written += write_record(records, written, held, size, orders.layer, orders.min_area)
            continue
        open_samples = tallies[:n_open]
        work = pairs * (pair_work(width) + pattern_work(size, width) / 2)
        by_columns_alone = orders.patience == np.inf or (
            orders.patience > 0
            and not settled
            and columns_are_cheaper(
                table, genes, spare, open_samples, pairs, work, orders.min_genes
            )
        )
        if by_columns_alone or work > orders.grain:
            work = np.inf
        parts = plan_division(open_samples, size, paired, work, orders.patience, width)

        uses = parts * (n_open / 2 + 20) if parts else 4 * (paired + pairs)
        saving = uses * 0.5 * (table.stride - padded_words(size)) / LANES
        if saving > narrowing_work(size, width):
            by_columns += narrowing_work(size, width)
            if len(tables) == 1:
                overtime = 30 * narrowing_work(size, width)
            table = narrow(table, genes, size, barred, orders.min_samples)
            tables.append(table)
            heights.append(top)
            if len(table.rows) < orders.min_genes:
                continue
            if len(table.rows) < size:  # the tallies are out of date
                top += 1
                continue
            select(table, held, genes)
            pairable(table, genes, unpaired)

        if not parts:
            made, tried = make_patterns(
                table, barred, unpaired, spare, patterns, orders.min_samples, settled
            )
            by_pairs += tried * pair_work(width) + max(made, 0) * pattern_work(size, width)
            if settled:
                by_columns += paired * gene_work(size, width)
            else:
                by_pairs += paired * gene_work(size, width)
            for place in range(made):
                pattern = patterns.samples[place]
                n_genes = complete(table, pattern, held, genes, size, spare, orders.min_genes)
                if n_genes >= orders.min_genes:
                    counts[FOUND] += 1
                    written += write_record(
                        records, written, pattern, n_genes, orders.layer, orders.min_area
                    )
            kept = made if made >= 0 else len(patterns.samples)
            counts[PATTERNS] += kept
            counts[MOST_PATTERNS] = max(counts[MOST_PATTERNS], kept)
            if made >= 0:
                continue
            counts[ABANDONED] += 1
            parts = plan_division(open_samples, size, paired, np.inf, orders.patience, width)

        if top + parts >= len(stack):
            stack = _taller(stack, top, 2 * (top + parts))
        divide(branch, size, tallies, parts, stack, top)
        top += parts + 1

    counts[WORK_BY_COLUMNS], counts[WORK_BY_PAIRS] = by_columns, by_pairs
    return written, stack[:top], counts


@step(allocates=True)
def _taller(stack: Bits, top: int, height: int) -> Bits:
    taller = np.empty((height, stack.shape[1]), np.uint64)
    for place in range(top):
        for word in range(stack.shape[1]):
            taller[place, word] = stack[place, word]
    return taller


def room_for_records(patterns: Patterns) -> Records:
    count, width = patterns.samples.shape
    return np.empty((2 * count, HEAD + width), np.uint64)
