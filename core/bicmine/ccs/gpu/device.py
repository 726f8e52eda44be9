"""Find this process's GPU by asking the driver, without importing CuPy."""

import ctypes
import os
from dataclasses import dataclass
from importlib.util import find_spec

# A rank's number among those on its machine, as the launchers give it. The one-machine launcher
# gives only its number among all, which serves as well where a machine's ranks are consecutive.
# Slurm's comes last, because a launcher inside a batch job hands the script's 0 to every rank.
_LOCAL_RANK = ("MPI_LOCALRANKID", "OMPI_COMM_WORLD_LOCAL_RANK", "PMI_RANK", "SLURM_LOCALID")


class GpuError(RuntimeError):
    """There is no GPU, or it cannot be trusted. The message says why."""


@dataclass(frozen=True)
class Device:
    index: int
    name: str


def find_device() -> Device:
    """The GPU to use, or a `GpuError`. The ranks on a machine take its GPUs in turn."""
    if os.environ.get("CUDA_VISIBLE_DEVICES") == "":
        raise GpuError("CUDA_VISIBLE_DEVICES is empty, which hides every GPU")
    if find_spec("cupy") is None:
        raise GpuError("CuPy is not installed: install bicmine[cuda12] or bicmine[cuda13]")
    try:
        driver = ctypes.CDLL("libcuda.so.1")
    except OSError:
        raise GpuError("no NVIDIA driver is installed") from None

    def ask(function: str, *arguments: object) -> None:
        if status := getattr(driver, function)(*arguments):
            text = ctypes.c_char_p()
            driver.cuGetErrorString(status, ctypes.byref(text))
            reason = text.value.decode() if text.value else f"error {status}"
            raise GpuError(f"the NVIDIA driver says: {reason}")

    count, handle, name = ctypes.c_int(), ctypes.c_int(), ctypes.create_string_buffer(256)
    ask("cuInit", 0)
    ask("cuDeviceGetCount", ctypes.byref(count))
    rank = next((int(os.environ[key]) for key in _LOCAL_RANK if key in os.environ), 0)
    index = rank % max(count.value, 1)
    ask("cuDeviceGet", ctypes.byref(handle), index)
    ask("cuDeviceGetName", name, len(name), handle)
    return Device(index, name.value.decode())
