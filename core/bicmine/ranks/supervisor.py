"""The program that runs a launcher, and clears up after it: `supervisor FOLDER COMMAND…`.

It has a session of its own, so it outlives a job that is killed with its whole process group. It
sees that its input has closed, ends the ranks, and removes what they left.
"""

import contextlib
import os
import select
import shutil
import signal
import subprocess
import sys
import time
from pathlib import Path

from bicmine.ranks.processes import end_with_parent, mapped_segments, segments

_GRACE = 1.5  # seconds for a launcher to pass on the request to end


def supervise(folder: Path, command: list[str]) -> None:
    signal.signal(signal.SIGTERM, lambda *_: sys.exit(1))
    before = segments()
    launcher = subprocess.Popen(
        command, stdin=subprocess.DEVNULL, process_group=0, preexec_fn=end_with_parent
    )
    try:
        while launcher.poll() is None and not _job_is_gone(0.01):
            pass
    finally:
        _end(launcher)
        if not (folder / "outcome").exists():
            _remove_orphans(segments() - before)
    os.close(1)  # the job reads to the end of our output, and then takes its files
    os.close(2)
    _job_is_gone(None)
    shutil.rmtree(folder, ignore_errors=True)


def _job_is_gone(seconds: float | None) -> bool:
    return bool(select.select([sys.stdin], [], [], seconds)[0])


def _end(launcher: subprocess.Popen[bytes]) -> None:
    with contextlib.suppress(ProcessLookupError, subprocess.TimeoutExpired):
        os.killpg(launcher.pid, signal.SIGTERM)
        launcher.wait(_GRACE)
    with contextlib.suppress(ProcessLookupError):
        os.killpg(launcher.pid, signal.SIGKILL)
    launcher.wait()


def _remove_orphans(suspects: set[Path]) -> None:
    """Ranks unlink their segments once MPI has started, but may have been killed before that."""
    for _ in range(10):
        if not suspects:
            return
        time.sleep(0.1)  # a dying rank keeps its maps for a moment
        in_use = set().union(*map(mapped_segments, Path("/proc").glob("[0-9]*")))
        for orphan in suspects - in_use:
            with contextlib.suppress(OSError):
                orphan.unlink()
        suspects &= in_use


if __name__ == "__main__":
    supervise(Path(sys.argv[1]), sys.argv[2:])
