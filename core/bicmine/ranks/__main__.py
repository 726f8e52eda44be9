"""The program of each rank that `run_on_ranks` starts: `python -m bicmine.ranks FOLDER RANKS`."""

import gc
import os
import signal
import sys
import threading
import time
import traceback
from pathlib import Path

from bicmine.ranks import world
from bicmine.ranks.launch import PROGRESS_LINE, put, take
from bicmine.ranks.processes import end_with_parent
from bicmine.ranks.team import Team

_REPORT_EVERY = 0.05  # seconds


def main(folder: Path, size: int) -> None:
    end_with_parent()
    signal.signal(signal.SIGINT, signal.SIG_DFL)  # a launcher's way to end us is no error of ours
    if not folder.is_dir():
        sys.exit(f"{os.uname().nodename} cannot see {folder}: all hosts must share that folder")
    threading.Thread(target=_end_with_folder, args=(folder,), daemon=True).start()
    last_stage, last_time = "", 0.0

    def progress(stage: str, fraction: float) -> None:
        nonlocal last_stage, last_time
        if (
            stage != last_stage
            or fraction > 1 - 1e-9
            or time.monotonic() > last_time + _REPORT_EVERY
        ):
            last_stage, last_time = stage, time.monotonic()
            print(f"{PROGRESS_LINE}{stage}\t{fraction}", flush=True)

    def report(error: BaseException) -> None:
        trace = "".join(traceback.format_exception(error))
        print(trace, file=sys.stderr)  # in case the error cannot be pickled
        error.add_note(f"in an MPI rank:\n{trace}")
        put(folder / "error", error)

    gc.disable()  # imports leave no garbage, and need not be searched for it, now or at exit
    work, job, resources = take(folder / "job")  # on every rank, so that all import at once
    gc.freeze()
    gc.enable()
    with world.joined(size, report):
        if size == 1:
            put(folder / "outcome", work(Team(resources, progress), job))
        else:
            put(folder / "outcome", world.lead(work, job, resources, progress))


def _end_with_folder(folder: Path) -> None:
    """The folder goes with the job. This ends a rank on a host that the launcher failed to tell."""
    while folder.is_dir():
        time.sleep(0.5)
    os._exit(1)


if __name__ == "__main__":
    main(Path(sys.argv[1]), int(sys.argv[2]))
