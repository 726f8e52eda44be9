"""Finding the device, through a stand-in for the driver's library."""

import os
import subprocess
import sys
from pathlib import Path

import pytest

DRIVER = """
#include <cstdio>
#include <cstdlib>
extern "C" {
int cuInit(unsigned) { return getenv("BROKEN") ? 100 : 0; }
int cuGetErrorString(int, const char** text) { return *text = "no CUDA-capable device", 0; }
int cuDeviceGetCount(int* count) { return *count = 3, 0; }
int cuDeviceGet(int* device, int index) { return *device = 10 + index, 0; }
int cuDeviceGetName(char* name, int size, int device) {
    return snprintf(name, size, "card %d", device), 0;
}
}
"""
# One write, so that the ranks' lines do not mingle.
ASK = """
import os, sys
from bicmine.ccs.gpu.device import GpuError, find_device
try:
    answer = find_device().name
except GpuError as error:
    answer = error
os.write(1, f"{answer}\\n".encode())
assert "cupy" not in sys.modules
"""


@pytest.fixture(scope="module")
def ask(build_folder):
    command = ["g++", "-shared", "-fPIC", "-xc++", "-", "-o", build_folder / "libcuda.so.1"]
    subprocess.run(command, input=DRIVER, text=True, check=True)
    inherited = {name: os.environ[name] for name in ("PATH", "PYTHONPATH") if name in os.environ}

    def answers(*launcher, **variables):
        environment = inherited | variables | {"LD_LIBRARY_PATH": str(build_folder)}
        said = subprocess.check_output([*launcher, sys.executable, "-c", ASK], env=environment)
        return sorted(said.decode().splitlines())

    return answers


@pytest.mark.parametrize(
    ("variables", "answer"),
    [
        ({}, "card 10"),
        ({"MPI_LOCALRANKID": "1", "PMI_RANK": "5"}, "card 11"),
        ({"OMPI_COMM_WORLD_LOCAL_RANK": "5"}, "card 12"),
        ({"SLURM_LOCALID": "1"}, "card 11"),
        ({"CUDA_VISIBLE_DEVICES": ""}, "CUDA_VISIBLE_DEVICES is empty, which hides every GPU"),
        ({"BROKEN": "1"}, "the NVIDIA driver says: no CUDA-capable device"),
    ],
)
def test_a_process_gets_its_ranks_device_or_the_reason_for_none(ask, variables, answer):
    assert ask(**variables) == [answer]


def test_the_ranks_of_one_machine_take_different_devices_even_in_a_batch_job(ask):
    launcher = Path(sys.executable).with_name("mpiexec.gforker")
    if not launcher.exists():
        pytest.skip("the mpich wheel is not installed")

    assert ask(launcher, "-n", "3", SLURM_LOCALID="0") == ["card 10", "card 11", "card 12"]
