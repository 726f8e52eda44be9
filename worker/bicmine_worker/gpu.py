"""Check the GPU before taking its jobs, in a process of its own: a worker never starts CUDA."""

import subprocess
import sys

from bicmine.ccs.gpu.device import GpuError, find_device

_CHECK = "from bicmine.ccs.gpu.check import self_check; self_check()"


def checked_gpu() -> str:
    """The name of a GPU that gives the processor's answer on a known case, or a `GpuError`."""
    device = find_device()
    check = subprocess.run([sys.executable, "-P", "-c", _CHECK], capture_output=True, text=True)
    if check.returncode:
        last_line = check.stderr.strip().rpartition("\n")[2]
        raise GpuError(f"{device.name} failed its check: {last_line or check.returncode}")
    return device.name
