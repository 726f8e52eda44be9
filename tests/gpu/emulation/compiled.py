"""CUDA C, compiled by g++ against cuda.h and launched on the processor."""

import ctypes
import re
import subprocess
from functools import cache
from pathlib import Path

import numpy as np

ORDERS = "forwards", "backwards", "shuffled"

_HERE = Path(__file__).parent
# As on the device, nothing is fused unless the kernel asks.
_FLAGS = "-std=c++17", "-fPIC", "-march=native", "-ffp-contract=off", "-U_FORTIFY_SOURCE"


class KernelFault(Exception):
    """A race, an access out of bounds, or threads that do not meet at a barrier."""


def kernels_in(source):
    return re.findall(r"__global__ void (?:__launch_bounds__\(.*?\) )?(\w+)", source)


def _gxx(*arguments):
    subprocess.run(["g++", *_FLAGS, f"-I{_HERE}", *arguments], check=True)


@cache
def _support(folder):
    objects = [folder / "threads.o", folder / "watch.o"]
    for target in objects:
        _gxx("-O2", "-fno-semantic-interposition", "-c", _HERE / f"{target.stem}.cpp", "-o", target)
    return objects


class Compiled:
    """If `watched`, each access to memory is checked, which is slow."""

    def __init__(self, source, folder, name, watched):
        self.watched = watched
        self.kernels = kernels_in(source)
        code, compiled, library = (folder / f"{name}.{end}" for end in ("cpp", "o", "so"))
        exports = "".join(f"EXPORT({kernel})\n" for kernel in self.kernels)
        code.write_text(f'#include "cuda.h"\n{source}\n{exports}')
        options = ("-O1", "-fsanitize=thread") if watched else ("-O2", "-fno-math-errno")
        _gxx(*options, "-c", code, "-o", compiled)
        _gxx("-shared", "-Wl,-Bsymbolic", compiled, *_support(folder), "-o", library)
        # PyDLL keeps the GIL, so there is one launch at a time.
        self._library = ctypes.PyDLL(str(library))
        self._library.launch.restype = ctypes.c_char_p

    def launch(self, kernel, grid, threads, arguments, order):
        """`arguments` are numpy arrays and scalars, of exactly the kernel's types."""
        library = self._library
        signature = getattr(library, f"signature_{kernel}")
        signature.restype = ctypes.c_char_p
        given = [f"{a.dtype}{'*' * isinstance(a, np.ndarray)}" for a in arguments]
        assert given == signature().decode().split(), kernel
        across, down = (*grid, 1)[:2]
        assert 0 < across < 2**31 and 0 < down < 2**16, f"CUDA refuses a grid of {grid}"

        arrays = [a for a in arguments if isinstance(a, np.ndarray)]
        assert all(array.flags.c_contiguous for array in arrays), kernel
        cells = [np.array(a.ctypes.data if isinstance(a, np.ndarray) else a) for a in arguments]
        if self.watched:
            starts, sizes = _words(a.ctypes.data for a in arrays), _words(a.nbytes for a in arrays)
            library.watch_arrays(len(arrays), starts, sizes)
        entry, addresses = getattr(library, f"call_{kernel}"), _words(c.ctypes.data for c in cells)
        fault = library.launch(entry, addresses, across, down, threads, ORDERS.index(order))
        library.stop_watching()
        if fault:
            raise KernelFault(f"{kernel}: {fault.decode()}")


def _words(numbers):
    numbers = list(numbers)
    return (ctypes.c_size_t * len(numbers))(*numbers)
