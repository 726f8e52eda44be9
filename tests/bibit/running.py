"""Searches that are under way on several ranks, for the tests and benchmarks that end them."""

import contextlib
import subprocess
import sys
from pathlib import Path

import psutil

from bicmine.ranks.processes import segments
from tests.programs import eventually

_PROGRAM = """
import sys
from tests.bibit.cases import endless_ones, job_of, run

def progress(stage, fraction):
    if fraction > 0:
        print(fraction, flush=True)

try:
    run(job_of(endless_ones(), 50), progress, ranks=2, scratch=sys.argv[1])
except BaseException as error:
    sys.exit(f"{type(error).__name__}: {error}")
"""


class EndlessSearch:
    """A program whose two ranks have reported progress. `started` is all that it has started."""

    def __init__(self, scratch):
        self.scratch, self._segments = Path(scratch), segments()
        self.program = subprocess.Popen(
            [sys.executable, "-c", _PROGRAM, scratch],
            cwd=Path(__file__).parents[2],
            stdout=subprocess.PIPE,
            stderr=subprocess.PIPE,
            text=True,
            start_new_session=True,
        )
        assert self.program.stdout.readline(), self.program.stderr.read()
        self.started = psutil.Process(self.program.pid).children(recursive=True)
        self.ranks = ranks_among(self.started)

    def wait_until_gone(self):
        """Wait until nothing is left of the job; return what the program said."""
        _, said = self.program.communicate(timeout=120)
        eventually(lambda: not any(map(is_alive, self.started)))
        eventually(lambda: segments() <= self._segments and not list(self.scratch.iterdir()))
        return said

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.program.kill()
        for process in filter(is_alive, self.started):
            process.kill()


def ranks_among(processes):
    ranks = []
    for process in processes:
        with contextlib.suppress(psutil.NoSuchProcess):
            if process.cmdline()[1:4] == ["-P", "-m", "bicmine.ranks"]:
                ranks.append(process)
    return ranks


def is_alive(process):
    with contextlib.suppress(psutil.NoSuchProcess):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE
    return False
