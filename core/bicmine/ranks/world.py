"""Ranks that a launcher has started: rank 0 runs the program, and the others wait for its jobs."""

from __future__ import annotations

import os
import socket
import sys
import traceback
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING, Any, TypeVar

from bicmine.errors import InputError
from bicmine.ranks.messages import wait_for
from bicmine.ranks.processes import end_with_parent, mapped_segments
from bicmine.ranks.team import Team
from bicmine.resources import Progress, Resources, available_cores, no_progress

if TYPE_CHECKING:
    from mpi4py.MPI import Intracomm

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")

_SIZE_VARIABLES = ("PMI_SIZE", "OMPI_COMM_WORLD_SIZE", "SLURM_STEP_NUM_TASKS")

_world: Intracomm | None = None


def is_joined() -> bool:
    return _world is not None


def _print_error(error: BaseException) -> None:
    if isinstance(error, InputError):
        print(f"Error: {error}", file=sys.stderr)
    else:
        traceback.print_exception(error)


_report: Callable[[BaseException], None] = _print_error


@contextmanager
def joined(
    size: int | None = None, report: Callable[[BaseException], None] = _print_error
) -> Iterator[None]:
    """Under `mpiexec` or `srun`, only rank 0 enters the block, and its jobs use every rank.

    The other ranks exit when it leaves. With no launcher, this does nothing. `size` is the number
    of ranks to expect, and `report` gets an error that is about to end them all.
    """
    global _world, _report
    size = size or next((int(os.environ[v]) for v in _SIZE_VARIABLES if v in os.environ), 1)
    if size == 1:
        yield
        return
    world, _report = _start_mpi(size), report
    if world.rank:
        with _all_fail_together(world):
            while order := _broadcast(world, None):
                work, job, resources = order
                _take_part(world, work, job, resources, no_progress)
        raise SystemExit(0)
    _world = world
    try:
        yield
    finally:
        _world = None
        _broadcast(world, None)


def lead(
    work: Callable[[Team, Job], Outcome], job: Job, resources: Resources, progress: Progress
) -> Outcome:
    """On rank 0, inside `joined`: do a job with all the ranks."""
    assert _world
    with _all_fail_together(_world):
        _broadcast(_world, (work, job, resources))
        return _take_part(_world, work, job, resources, progress)


def _start_mpi(size: int) -> Intracomm:
    end_with_parent()
    import mpi4py

    mpi4py.rc.thread_level = "serialized"
    from mpi4py import MPI

    world = MPI.COMM_WORLD
    if world.size != size:
        raise InputError(
            f"the launcher started {size} ranks, but MPI sees {world.size}: the launcher and "
            "mpi4py must use the same MPI (with srun, try --mpi=pmi2)"
        )
    wait_for(world.Ibarrier())
    # All have mapped their shared memory. With no name, it goes when they do, however they end.
    for segment in mapped_segments(Path("/proc/self")):
        segment.unlink(missing_ok=True)
    return world


def _broadcast(world: Intracomm, order: Any) -> Any:
    from mpi4py.util import pkl5  # has no limit of 2 GB

    wait_for(world.Ibarrier())
    return pkl5.Intracomm(world).bcast(order)


def _take_part(
    world: Intracomm,
    work: Callable[[Team, Job], Outcome],
    job: Job,
    resources: Resources,
    progress: Progress,
) -> Outcome:
    if "threads" not in resources.model_fields_set:  # ranks that share cores divide them
        cores = socket.gethostname(), os.sched_getaffinity(0)
        threads = max(1, available_cores() // world.allgather(cores).count(cores))
        resources = resources.model_copy(update={"threads": threads})
    return work(Team(resources, progress, world), job)


@contextmanager
def _all_fail_together(world: Intracomm) -> Iterator[None]:
    """The other ranks would wait for ever for one that has failed."""
    try:
        yield
    except BaseException as error:
        try:
            _report(error)
            sys.stderr.flush()
        finally:
            world.Abort(1)
            os._exit(1)  # under some launchers Abort only asks for the end, and returns
