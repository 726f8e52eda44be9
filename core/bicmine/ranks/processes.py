"""What keeps a killed job from leaving processes or shared memory behind, on Linux."""

import ctypes
import re
import signal
from pathlib import Path

_PR_SET_PDEATHSIG = 1
_SHARED_MEMORY = Path("/dev/shm")
_SEGMENT = "mpich_"


def end_with_parent() -> None:
    """Have the kernel kill this process when its parent dies."""
    ctypes.CDLL(None).prctl(_PR_SET_PDEATHSIG, signal.SIGKILL)


def segments() -> set[Path]:
    """The files of shared memory that MPICH makes, and removes only when a job ends well."""
    return set(_SHARED_MEMORY.glob(f"{_SEGMENT}*"))


def mapped_segments(process: Path) -> set[Path]:
    """Those that a process uses, given its folder in /proc."""
    try:
        maps = (process / "maps").read_text(errors="replace")
    except OSError:  # it has ended, or is another user's
        return set()
    return set(map(Path, re.findall(rf"{_SHARED_MEMORY}/{_SEGMENT}\S+", maps)))
