"""Launch kernels on one device, in batches that fit its memory."""

from collections.abc import Callable
from typing import Any, TypeAlias, TypeVar

import cupy
import numpy as np
from numpy.typing import DTypeLike, NDArray

from bicmine.ccs.gpu import program
from bicmine.ccs.gpu.device import Device, GpuError

Array: TypeAlias = Any
"""A CuPy array."""
Outcome = TypeVar("Outcome")

# Larger batches would not keep the device any busier.
_MOST_BYTES = 2**31


def upload(array: NDArray[Any], dtype: DTypeLike) -> Array:
    return cupy.asarray(np.ascontiguousarray(array, dtype))


def blocks(items: int, per_block: int = program.BLOCK) -> int:
    return -(-items // per_block)


class Runtime:
    """Work goes to the device's default stream, so it runs in the order that it was given."""

    def __init__(self, device: Device) -> None:
        self.device = device
        self._module = cupy.RawModule(code=program.source(), options=program.OPTIONS)

    def launch(self, kernel: str, grid: tuple[int, ...], *arguments: Array | int | float) -> None:
        """An `int` or a `float` is passed as C's int or double, and an array as its address."""
        typed = tuple(np.int32(a) if isinstance(a, int) else a for a in arguments)
        self._module.get_function(kernel)(grid, (program.BLOCK,), typed)

    def in_batches(
        self, work: Callable[[slice], Outcome], count: int, bytes_each: int
    ) -> list[Outcome]:
        """Call `work` on the device for consecutive slices of `count` items.

        A batch takes half of the free memory at most. If it runs out all the same, as when another
        process takes some, it is halved and tried again.
        """
        outcomes, start = [], 0
        with cupy.cuda.Device(self.device.index):
            free = cupy.cuda.runtime.memGetInfo()[0] + cupy.get_default_memory_pool().free_bytes()
            size = max(min(free // 2, _MOST_BYTES) // bytes_each, 1)
            while start < count:
                size = min(size, count - start)
                try:
                    outcomes.append(work(slice(start, start + size)))
                    start += size
                except cupy.cuda.memory.OutOfMemoryError:
                    size //= 2
                if not size:
                    raise self.too_small()
        return outcomes

    def too_small(self) -> GpuError:
        return GpuError(f"{self.device.name} has too little free memory for this matrix")
