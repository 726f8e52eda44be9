"""The ranks of one job, as each of them sees it."""

from __future__ import annotations

import time
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from dataclasses import dataclass
from typing import TYPE_CHECKING, Generic, NamedTuple, TypeVar

from bicmine.ranks.messages import Exchange, receive, wait_for
from bicmine.resources import Progress, Resources

if TYPE_CHECKING:
    from mpi4py.MPI import Intracomm

Task = TypeVar("Task")
Outcome = TypeVar("Outcome")

_POLL = 0.004  # seconds between two looks for messages


class Step(NamedTuple, Generic[Task, Outcome]):
    """What a task gave, the tasks that it leaves to do, and the share of all work that it did."""

    outcome: Outcome
    more: Sequence[Task]
    done: float


@dataclass(frozen=True)
class Team:
    """Every rank must make the same calls in the same order. A rank alone has no `world`."""

    resources: Resources
    progress: Progress
    world: Intracomm | None = None

    @property
    def rank(self) -> int:
        return self.world.rank if self.world else 0

    @property
    def size(self) -> int:
        return self.world.size if self.world else 1

    def map(
        self, work: Callable[[Task], Outcome], tasks: Sequence[Task], stage: str
    ) -> list[Outcome]:
        """On rank 0, `work(task)` for each task, in order. The other ranks get an empty list."""

        def numbered(index: int) -> Step[int, tuple[int, Outcome]]:
            return Step((index, work(tasks[index])), (), 1 / len(tasks))

        own = list(self.spread(numbered, range(len(tasks)), stage))
        outcomes = dict(pair for pairs in self.collect([own]) for pair in pairs)
        return [outcomes[index] for index in sorted(outcomes)]

    def spread(
        self, work: Callable[[Task], Step[Task, Outcome]], tasks: Sequence[Task], stage: str
    ) -> Iterator[Outcome]:
        """Yield the outcomes that fall to this rank, in no set order. All pass the same `tasks`.

        A rank takes its newest task first, which keeps its queue short. It deals out what its first
        task leaves, so that all soon have work, and one that runs out takes half of another's.
        `work` runs on threads, while this one attends to the messages.
        """
        queue = deque(reversed(tasks[self.rank :: self.size]))
        exchange = Exchange(self.world, queue) if self.world else None
        running: set[Future[Step[Task, Outcome]]] = set()
        made, finished, done = len(queue), 0, 0.0
        pool = ThreadPoolExecutor(self.resources.threads)
        try:
            while not exchange.ended if exchange else finished < made:
                while queue and len(running) <= self.resources.threads:
                    running.add(pool.submit(work, queue.pop()))
                if not running:
                    time.sleep(_POLL / 2)
                ended, running = wait(running, _POLL if exchange else None, FIRST_COMPLETED)
                for future in ended:
                    step = future.result()
                    queue.extend(step.more)
                    if exchange and step.more and not finished:
                        exchange.deal()
                    made, finished, done = made + len(step.more), finished + 1, done + step.done
                    yield step.outcome
                if exchange:
                    exchange.attend(made, finished, done)
                self.progress(stage, min(1.0, exchange.done if exchange else done))
        finally:
            pool.shutdown(cancel_futures=True)

    def collect(self, items: Iterable[Outcome]) -> Iterator[Outcome]:
        """On rank 0, yield every rank's items, rank by rank, with only one in transit from each."""
        if self.world and self.rank:
            for item in items:
                wait_for(self.world.issend([item], 0))
            wait_for(self.world.issend([], 0))
            return
        yield from items
        for rank in range(1, self.size):
            assert self.world
            while message := receive(self.world, rank):
                yield message[0]
