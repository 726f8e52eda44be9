"""Run the planner's kernel over every layer, on threads and ranks."""

import threading
from collections.abc import Iterator
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bicmine import bitsets
from bicmine.bibit import planner
from bicmine.bibit.binarise import Layer
from bicmine.bibit.columns import WHOLE_SHARE, whole_branch
from bicmine.bibit.costs import PATIENCE
from bicmine.bibit.pairs import first_equal_rows, room_for_patterns
from bicmine.bibit.ranking import HEAD, Ranking, Records, sort_records
from bicmine.bibit.table import Table, tabulate
from bicmine.bitsets import Bits
from bicmine.ranks.launch import run_on_ranks
from bicmine.ranks.team import Step, Team
from bicmine.resources import Progress, Resources

_TURN = 1e7  # work between two visits to the scheduler
_SMALLEST_GRAIN, _LARGEST_GRAIN = 2e6, 2e7
_MOST_PATTERNS = 1 << 20
_PIECES = 4
_MESSAGE_BYTES = 1 << 23


@dataclass(frozen=True, eq=False)
class Search:
    """`plan` is `auto`, unless a test or a benchmark wants only `pairs` or only `columns`."""

    layers: list[Layer]
    min_samples: int
    limit: int
    plan: str = "auto"


class Piece(NamedTuple):
    """Branches of one layer: what a thread takes at a time, and what a rank hands over."""

    layer: int
    branches: Bits


class Turn(NamedTuple):
    layer: int
    records: Records
    counts: NDArray[np.int64]


@dataclass(frozen=True, eq=False)
class Outcome:
    """`counts[rank]` is indexed by the planner's names, such as `PATTERNS`."""

    records: Records
    found: list[int]
    counts: NDArray[np.int64]


def search(job: Search, resources: Resources, progress: Progress) -> Outcome:
    """The first `job.limit` biclusters in rank order, and the number that each layer has."""
    return run_on_ranks(_search_as_rank, job, resources, progress)


class Searcher:
    """One rank's tables, and each of its threads' room for patterns."""

    def __init__(self, job: Search, resources: Resources, ranks: int) -> None:
        self.job = job
        self.width = job.layers[0].rows.shape[1]
        self.ranking = Ranking(self.width, job.limit, resources.memory // 2, resources.scratch)
        self._tables = [_arrange(layer.rows, job.min_samples) for layer in job.layers]
        self._workers = ranks * resources.threads
        pairs = max(table.distinct for table in self._tables) ** 2
        # A pattern needs its words, four slots at most, and four records while they are sorted.
        pattern_bytes = 8 * self.width + 16 + 4 * 8 * (HEAD + self.width)
        affordable = resources.memory // 2 // resources.threads // pattern_bytes
        self._room = max(1, min(_MOST_PATTERNS, pairs, affordable))
        # More workers need smaller pieces to end together, and then each holds fewer patterns.
        grain = min(pairs / self._workers / 4, _LARGEST_GRAIN / self._workers**0.5)
        self._grain = max(_SMALLEST_GRAIN, grain)
        self._own = threading.local()
        self.take_turn(self.first_pieces()[0], -1.0)  # does nothing but load the kernel

    def first_pieces(self) -> list[Piece]:
        layers = enumerate(self.job.layers)
        return [Piece(index, whole_branch(layer.n_samples)) for index, layer in layers]

    def take_turn(self, piece: Piece, work: float) -> tuple[Turn, Bits]:
        """Do about so much work. Return what was found, not yet sorted, and the branches left."""
        own, job = self._own, self.job
        if not hasattr(own, "patterns"):
            own.patterns = room_for_patterns(self._room, self.width)
            own.records = planner.room_for_records(own.patterns)
        orders = planner.Orders(
            layer=piece.layer,
            min_genes=job.layers[piece.layer].min_genes,
            min_samples=job.min_samples,
            min_area=self.ranking.min_area,
            patience=PATIENCE[job.plan],
            grain=self._grain,
            turn=work,
        )
        written, left, counts = planner.search_branches(
            self._tables[piece.layer], piece.branches.copy(), orders, own.patterns, own.records
        )
        return Turn(piece.layer, own.records[:written].copy(), counts), left

    def advance(self, piece: Piece) -> Step[Piece, Turn]:
        share = int(piece.branches[:, -1].sum())
        # The first division is shared out at once, so that even a short job uses every thread.
        at_once = share == WHOLE_SHARE and len(piece.branches) == 1 and self._workers > 1
        turn, left = self.take_turn(piece, 0.0 if at_once else _TURN)
        count = min(len(left), _PIECES * (self._workers if at_once else 1))
        more = [Piece(piece.layer, left[i::count].copy()) for i in range(count)]
        done = (share - int(left[:, -1].sum())) / WHOLE_SHARE / len(self.job.layers)
        return Step(turn._replace(records=sort_records(turn.records)), more, done)


def _arrange(rows: Bits, min_samples: int) -> Table:
    """Leave out the genes that no bicluster can hold, and put repeated rows last."""
    rows = rows.compress(bitsets.sizes(rows) >= min_samples, axis=0)
    firsts = first_equal_rows(rows, np.zeros(2 << len(rows).bit_length(), np.uint32))
    copies = np.bincount(firsts, minlength=len(rows))
    groups = [np.flatnonzero(group) for group in (copies > 1, copies == 1, copies == 0)]
    ordered = rows.take(np.concatenate(groups), axis=0)
    return tabulate(ordered, len(groups[0]), len(groups[0]) + len(groups[1]))


def _search_as_rank(team: Team, job: Search) -> Outcome:
    searcher = Searcher(job, team.resources, team.size)
    ranking = searcher.ranking
    found = np.zeros(len(job.layers), np.int64)
    counts = np.zeros(planner.MOST_PATTERNS + 1, np.int64)
    for turn in team.spread(searcher.advance, searcher.first_pieces(), "search"):
        ranking.add(turn.records)
        found[turn.layer] += turn.counts[planner.FOUND]
        counts[:-1] += turn.counts[:-1]
        counts[-1] = max(counts[-1], turn.counts[planner.MOST_PATTERNS])
    for run in team.collect(_in_messages(ranking.records()) if team.rank else ()):
        ranking.add(run)
    totals = list(team.collect([(found, counts)]))
    found_in_all = np.sum([found for found, _ in totals], axis=0)
    return Outcome(ranking.records(), found_in_all.tolist(), np.array([c for _, c in totals]))


def _in_messages(records: Records) -> Iterator[Records]:
    step = max(1, _MESSAGE_BYTES // (8 * records.shape[1]))
    return (records[start : start + step] for start in range(0, len(records), step))
