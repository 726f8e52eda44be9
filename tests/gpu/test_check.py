"""A GPU is used only if it gives the processor's answer."""

from importlib import import_module

import pytest

from bicmine.ccs.backend import open_backend
from bicmine.ccs.gpu.check import known_case, self_check
from bicmine.ccs.gpu.device import GpuError
from bicmine.ccs.ordering import order_genes
from bicmine.errors import InputError

ORDERED = order_genes(known_case())


@pytest.fixture
def emulated(emulated, monkeypatch):
    """The emulation, which has yet to pass its check."""
    monkeypatch.setattr(import_module("bicmine.ccs.backend"), "self_check", self_check)
    self_check.cache_clear()
    yield emulated
    self_check.cache_clear()


def test_a_sound_device_passes_and_is_chosen(gpu):
    backend = open_backend(ORDERED, "auto")

    assert self_check() == gpu
    assert (backend.name, backend.device) == ("gpu", gpu.name)
    assert open_backend(ORDERED, "cpu").name == "cpu"


def test_the_check_runs_every_kernel(emulated):
    self_check()

    assert set(emulated.launches) == set(emulated.compiled.kernels)


def test_a_device_that_miscounts_pairs_is_not_used(emulated, monkeypatch):
    launch = emulated.compiled.launch

    def faulty(kernel, grid, threads, arguments, order):
        launch(kernel, grid, threads, arguments, order)
        if kernel == "grow_seeds":
            pairs = arguments[-1][:, 1]
            pairs -= pairs > 0

    monkeypatch.setattr(emulated.compiled, "launch", faulty)

    with pytest.raises(GpuError, match="does not give the processor's answer"):
        self_check()
    assert open_backend(ORDERED, "auto").name == "cpu"


def test_a_missing_cuda_library_is_named(emulated, monkeypatch):
    def no_cublas(*_, **__):
        raise ImportError("libcublas.so.13: cannot open shared object file")

    monkeypatch.setattr(emulated, "dot", no_cublas)

    with pytest.raises(InputError, match="CuPy cannot run on emulated GPU: libcublas"):
        open_backend(ORDERED, "gpu")
    assert open_backend(ORDERED, "auto").name == "cpu"
