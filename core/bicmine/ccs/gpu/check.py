"""Trust a GPU only after it has given the processor's answer on a small case."""

from __future__ import annotations

from functools import cache
from typing import TYPE_CHECKING

import numpy as np
from numpy.typing import NDArray

from bicmine.ccs.gpu.device import Device, GpuError, find_device
from bicmine.ccs.ordering import Ordered, order_genes
from bicmine.parameters import CcsParameters

if TYPE_CHECKING:
    from bicmine.ccs.backend import Backend

_BASES = range(2)
_PARAMETERS = CcsParameters(max_bscore=0.5)


@cache
def self_check() -> Device:
    """This process's GPU, once every kernel has run on it and agreed; or else a `GpuError`."""
    device = find_device()
    from bicmine.ccs.cpu.backend import CpuBackend

    ordered = order_genes(known_case())
    try:
        from bicmine.ccs.gpu.backend import GpuBackend

        answer = _answer(GpuBackend(ordered, device), ordered)
    except Exception as error:  # CuPy, its loader, NVRTC and cuBLAS each have errors of their own
        raise GpuError(f"CuPy cannot run on {device.name}: {error}") from error
    if answer != _answer(CpuBackend(ordered), ordered):
        raise GpuError(f"{device.name} does not give the processor's answer on a known case")
    return device


def known_case() -> NDArray[np.float64]:
    """A module that takes several windows to grow, and has a BScore above 0.

    Some of its genes sit on an offset at which only float64 can tell their values apart.
    """
    random = np.random.default_rng(0)
    values = random.standard_normal((150, 170))
    profile = random.uniform(2, 6, 30)
    values[:100, :30] = profile + 0.45 * values[:100, :30]
    values[:100, 30:] = 0.2 * values[:100, 30:] - 1
    values[:20, 30:] = values[0, 30:] + 0.01 * random.standard_normal((20, 140))
    values[90:100, :30] += 1e9
    return values


def _answer(backend: Backend, ordered: Ordered) -> list[object]:
    from bicmine.ccs.selection import select

    selected = select(backend, ordered, _BASES, _PARAMETERS)
    seeds = backend.seeds(_BASES, _PARAMETERS.threshold, _PARAMETERS.min_samples)
    return [
        [(b.base, b.genes.tolist(), b.samples.tolist(), b.bscore) for b in selected.biclusters],
        [column.tolist() for column in (seeds.base, seeds.partner, seeds.rule, seeds.n_samples)],
    ]
