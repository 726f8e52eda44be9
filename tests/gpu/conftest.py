"""Each test that takes `gpu` runs on the emulated device, and on a real one if there is one."""

import os
import shutil
from functools import cache
from importlib import import_module

import pytest

from bicmine.ccs import backend
from bicmine.ccs.gpu import check, program
from bicmine.ccs.gpu.device import Device, GpuError, find_device
from tests.gpu.emulation.arrays import Cupy
from tests.gpu.emulation.compiled import Compiled

# Not the first device, so that work sent to the default one is noticed.
EMULATED = Device(1, "emulated GPU")


@pytest.fixture(scope="session")
def build_folder(tmp_path_factory):
    if not shutil.which("g++"):
        (pytest.fail if os.environ.get("CI") else pytest.skip)("the emulation needs g++")
    return tmp_path_factory.mktemp("kernels")


@pytest.fixture(scope="session")
def compile_for_cpu(build_folder):
    return cache(lambda source, name, watched: Compiled(source, build_folder, name, watched))


@pytest.fixture
def emulated(monkeypatch, compile_for_cpu):
    """Puts the emulation in CuPy's place, and returns it."""
    cupy = Cupy(compile_for_cpu(program.source(), "plain", watched=False), EMULATED.index)
    for module in ("backend", "genes", "runtime", "seeding"):
        monkeypatch.setattr(import_module(f"bicmine.ccs.gpu.{module}"), "cupy", cupy)
    monkeypatch.setattr(check, "find_device", lambda: EMULATED)
    # Only test_check.py pays for the check.
    monkeypatch.setattr(backend, "self_check", lambda: EMULATED)
    return cupy


@pytest.fixture
def real():
    try:
        return find_device()
    except GpuError as error:
        pytest.skip(f"no GPU: {error}")


@pytest.fixture(params=["emulated", "real"])
def gpu(request):
    """The `Device` to search on."""
    request.getfixturevalue(request.param)
    return check.find_device()


@pytest.fixture
def watched(emulated, compile_for_cpu):
    """The emulation, with every access to memory checked."""
    emulated.compiled = compile_for_cpu(program.source(), "watched", watched=True)
    return emulated
