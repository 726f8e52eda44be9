"""The part of CuPy that the back end uses, on the processor, and stricter than CuPy itself.

New memory holds rubbish, host and device arrays do not mix, nothing runs unless the device has been
made current, and memory can run out.
"""

import weakref
from collections import Counter
from contextlib import contextmanager
from types import SimpleNamespace

import numpy as np


class OutOfMemoryError(MemoryError):
    pass


class Array:
    __array_ufunc__ = None

    def __init__(self, cupy, cells):
        self.cupy, self.cells = cupy, cells
        self.shape, self.size = cells.shape, cells.size

    def __array__(self, *_, **__):
        raise TypeError("a device array comes to the host only by get()")

    def __len__(self):
        return len(self.cells)

    def __getitem__(self, key):
        view = self.cells[key]
        assert np.may_share_memory(view, self.cells), "only slices are emulated"
        return Array(self.cupy, view)

    def __gt__(self, number):
        return self.cupy.asarray(self.cells > number)

    @property
    def T(self):
        return Array(self.cupy, self.cells.T)

    def reshape(self, *shape):
        return Array(self.cupy, self.cells.reshape(shape, copy=False))

    def get(self):
        assert self.cupy.is_current
        return self.cells.copy()


class Cupy:
    """A device with `memory` bytes, which claims to have `claimed` of them if that is set."""

    def __init__(self, compiled, index):
        self.compiled, self.index, self.is_current = compiled, index, False
        self.order = "shuffled"
        self.memory, self.claimed, self.used = 2**30, None, 0
        self.launches, self.refusals = Counter(), 0
        self.cuda = SimpleNamespace(
            Device=self._current,
            memory=SimpleNamespace(OutOfMemoryError=OutOfMemoryError),
            runtime=SimpleNamespace(memGetInfo=self._free_and_total),
        )

    @contextmanager
    def _current(self, index):
        assert index == self.index
        before, self.is_current = self.is_current, True
        try:
            yield
        finally:
            self.is_current = before

    def _free_and_total(self):
        total = self.claimed or self.memory
        return total - self.used, total

    def _release(self, size):
        self.used -= size

    def get_default_memory_pool(self):
        return SimpleNamespace(free_bytes=lambda: 0)

    def empty(self, shape, dtype):
        assert self.is_current
        cells = np.empty(shape, dtype)
        if self.used + cells.nbytes > self.memory:
            self.refusals += 1
            raise OutOfMemoryError
        self.used += cells.nbytes
        weakref.finalize(cells, self._release, cells.nbytes)
        cells.fill(np.nan if cells.dtype.kind == "f" else -(2**30))
        return Array(self, cells)

    def zeros(self, shape, dtype):
        return self.asarray(np.zeros(shape, dtype))

    def asarray(self, host):
        assert host.flags.c_contiguous, "CuPy would keep the order of the host's array"
        array = self.empty(host.shape, host.dtype)
        array.cells[...] = host
        return array

    def flatnonzero(self, array):
        return self.asarray(np.flatnonzero(array.cells))

    def dot(self, a, b, out):
        assert a.cells.dtype == b.cells.dtype == np.float64, "a float32 product may be TF32"
        np.dot(a.cells, b.cells, out=out.cells)

    def RawModule(self, code, options):
        return SimpleNamespace(get_function=self._function)

    def _function(self, kernel):
        def launch(grid, block, arguments):
            assert self.is_current
            assert isinstance(grid, tuple) and isinstance(arguments, tuple)
            self.launches[kernel] += 1
            self.compiled.launch(kernel, grid, *block, list(map(_passed, arguments)), self.order)

        return launch


def _passed(argument):
    """As CuPy passes it: a Python int has 64 bits, whatever the kernel expects."""
    if isinstance(argument, Array):
        return argument.cells
    assert np.isscalar(argument), "a host array was passed to a kernel"
    return np.array(argument)[()]
