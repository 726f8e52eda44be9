"""The kernels compile for real devices, and the emulation notices what would fail on one."""

import numpy as np
import pytest
from cupy_backends.cuda.libs import nvrtc

from bicmine.ccs.gpu import program
from tests.gpu.emulation.compiled import ORDERS, KernelFault, kernels_in

# What CuPy adds to the options of a RawModule.
CUPY_OPTIONS = "-ftz=true", "--device-as-default-execution-space"

FAULTY = """
extern "C" __global__ void kernel(int fault, int* out) {
    __shared__ int cells[64];
    const int own = threadIdx.x, place = blockIdx.x * 64 + own;
    if (fault != 1) cells[own] = own;
    if (fault != 2) __syncthreads();
    const int other = cells[63 - own];
    if (fault != 3) __syncthreads();
    cells[own] = 0;
    if (fault == 4 && own == 40) return;
    if (fault == 5 && own >= 32) return;
    out[fault == 6 ? place + 1 : fault == 7 ? own : place] = other + __ballot_sync(~0u, own == 1);
    __syncthreads();
}
"""


@pytest.mark.parametrize("architecture", ["sm_80", "sm_90"])
def test_every_kernel_compiles_without_a_warning(architecture):
    compiled = nvrtc.createProgram(program.source(), "kernels.cu", (), ())
    try:
        nvrtc.compileProgram(compiled, (*program.OPTIONS, *CUPY_OPTIONS, f"-arch={architecture}"))
    finally:
        assert nvrtc.getProgramLog(compiled) == ""

    kernels = kernels_in(program.source())
    assert len(kernels) == program.source().count("__global__") > 0
    for kernel in kernels:
        assert f".text.{kernel}\0".encode() in nvrtc.getCUBIN(compiled)


@pytest.fixture
def launch(compile_for_cpu):
    def run(fault, order):
        out = np.zeros(128, np.int32)
        compile_for_cpu(FAULTY, "faulty", watched=True).launch(
            "kernel", (2,), 64, [fault, out], order
        )
        return out

    return run


@pytest.mark.parametrize("order", ORDERS)
def test_the_emulation_runs_barriers_and_ballots(launch, order):
    assert (
        launch(np.int32(0), order).tolist() == [63 - own + 2 * (own < 32) for own in range(64)] * 2
    )


@pytest.mark.parametrize(
    ("fault", "message"),
    [
        (1, "unwritten shared memory"),
        (2, "unwritten shared memory"),
        (3, "a race on shared memory"),
        (4, "threads diverge"),
        (5, "threads diverge"),
        (6, "out of bounds"),
        (7, "a race on device memory"),
    ],
)
def test_the_emulation_notices_a_planted_fault_in_any_order(launch, fault, message):
    for order in ORDERS:
        with pytest.raises(KernelFault, match=message):
            launch(np.int32(fault), order)


def test_the_emulation_refuses_an_argument_of_another_width(launch):
    with pytest.raises(AssertionError, match="kernel"):
        launch(np.int64(0), "forwards")
