"""Messages between ranks. MPI's own waits spin on a core, so these sleep between looks."""

from __future__ import annotations

import random
import time
from array import array
from collections import deque
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from mpi4py.MPI import Intracomm, Request

_ITEM, _ASK, _GIVE, _DEAL = range(4)
_NAP = 0.001  # seconds


def wait_for(request: Request) -> None:
    while not request.Test():
        time.sleep(_NAP)


def receive(world: Intracomm, source: int) -> Any:
    while not (message := world.improbe(source, _ITEM)):
        time.sleep(_NAP)
    return message.recv()


class Exchange:
    """Work stealing, with no master: a rank with an empty queue asks another, chosen at random.

    The ranks keep adding up their tasks made and finished, which also gives the progress. When two
    sums in a row show the same number of each, no task is left, not even in transit.
    """

    def __init__(self, world: Intracomm, queue: deque[Any]) -> None:
        self._world, self._queue = world, queue
        self._random = random.Random(world.rank)
        self._asking = False
        self._sends: list[Request] = []
        self._sum: Request | None = None
        self._own, self._all = array("d", [0, 0, 0]), array("d", [0, 0, 0])
        self._finished_before = -1.0
        self.done = 0.0
        self.ended = False

    def deal(self) -> None:
        """Hand the queue's tasks round, starting with this rank, without waiting to be asked."""
        tasks, size = list(self._queue), self._world.size
        self._queue.clear()
        self._queue.extend(tasks[::size])
        others = [rank for rank in range(size) if rank != self._world.rank]
        self._random.shuffle(others)
        for turn, other in enumerate(others[: max(0, len(tasks) - 1)], 1):
            self._sends.append(self._world.isend(tasks[turn::size], other, _DEAL))

    def attend(self, made: int, finished: int, done: float) -> None:
        """Trade tasks and add up the counts, given this rank's own."""
        self._trade()
        if not self._queue and not self._asking:
            other = self._world.rank + self._random.randrange(1, self._world.size)
            self._sends.append(self._world.isend(self._world.rank, other % self._world.size, _ASK))
            self._asking = True
        if self._sum is None:
            self._own[:] = array("d", [made, finished, done])
            self._sum = self._world.Iallreduce(self._own, self._all)
        if self._sum.Test():
            all_made, all_finished, self.done = self._all
            if all_made == self._finished_before:
                self._end()
            self._sum, self._finished_before = None, all_finished

    def _trade(self) -> None:
        while message := self._world.improbe(tag=_DEAL):
            self._queue.extend(message.recv())
        while message := self._world.improbe(tag=_ASK):
            tasks = [self._queue.popleft() for _ in range((len(self._queue) + 1) // 2)]
            self._sends.append(self._world.isend(tasks, message.recv(), _GIVE))
        if message := self._world.improbe(tag=_GIVE):
            self._queue.extend(message.recv())
            self._asking = False
        self._sends = [send for send in self._sends if not send.Test()]

    def _end(self) -> None:
        """Go on answering until no rank waits for an answer, so that no message is left over."""
        barrier = None
        while barrier is None or not barrier.Test():
            self._trade()
            if barrier is None and not self._asking:
                barrier = self._world.Ibarrier()
            time.sleep(_NAP)
        for send in self._sends:
            wait_for(send)
        wait_for(self._world.Ibarrier())  # the next exchange's questions must not reach this one
        self.ended = True
