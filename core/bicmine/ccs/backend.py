"""What the search asks of a back end: seeds, a screen, and growth.

A back end may work in any precision, but where rounding could matter it must decide as float64
does (`correlation.cutoff`). It knows nothing of selection or of ties.
"""

from typing import Literal, Protocol

import numpy as np
from numpy.typing import NDArray

from bicmine.ccs.gpu.check import self_check
from bicmine.ccs.gpu.device import GpuError
from bicmine.ccs.ordering import Ordered
from bicmine.ccs.seeds import Seeds
from bicmine.errors import InputError


class Screened(Protocol):
    """Some seeds, each with the genes that might join it. `which` indexes those seeds."""

    @property
    def bounds(self) -> NDArray[np.int64]:
        """For each seed, a size that its bicluster cannot exceed. The pair itself counts."""

    def grow(
        self, which: NDArray[np.intp], need: NDArray[np.int64], limit: NDArray[np.float64]
    ) -> tuple[NDArray[np.int64], NDArray[np.int64]]:
        """Steps 3 and 4: each seed's number of genes, and of pairs correlated on the other samples.

        A seed may be given up once it is sure to have fewer than `need` genes, or once it has
        `need` genes and is sure to have a BScore above `limit`. It then reports the genes it had
        so far and -1 pairs. A negative limit asks only whether `need` is reached.
        No seed is grown twice.
        """

    def members(self, which: NDArray[np.intp]) -> list[NDArray[np.intp]]:
        """The genes, rising, of seeds that were grown and not given up."""


class Backend(Protocol):
    """One matrix, made ready for searching."""

    name: str
    device: str | None
    bases_at_once: int
    """How many base genes to ask for in one call of `seeds`."""
    seeds_at_once: int
    """The most seeds that one call of `screen` may be given."""
    threaded: bool
    """Whether several threads should call it at once."""

    def seeds(self, bases: range, threshold: float, min_samples: int) -> Seeds:
        """The seeds of these base genes."""

    def screen(self, seeds: Seeds, threshold: float) -> Screened:
        """Rule out most of the genes that are not correlated with both genes of a seed."""


def open_backend(ordered: Ordered, choice: Literal["auto", "cpu", "gpu"]) -> Backend:
    """`auto` is the GPU if there is one that passes its check and can hold the matrix."""
    if choice != "cpu":
        try:
            device = self_check()
            from bicmine.ccs.gpu.backend import GpuBackend

            return GpuBackend(ordered, device)
        except GpuError as error:
            if choice == "gpu":
                raise InputError(
                    f"backend=gpu needs a GPU, but {error}. Use auto or cpu, which give the same "
                    "biclusters"
                ) from error
    from bicmine.ccs.cpu.backend import CpuBackend

    return CpuBackend(ordered)
