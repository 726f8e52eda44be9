"""Batches fit the free memory, and shrink when it runs out."""

import numpy as np
import pytest

from bicmine.ccs.backend import open_backend
from bicmine.ccs.gpu.device import GpuError
from bicmine.ccs.ordering import order_genes
from bicmine.ccs.selection import select
from bicmine.errors import InputError
from bicmine.parameters import CcsParameters
from tests.ccs import naive
from tests.ccs.cases import modules

VALUES = modules(np.random.default_rng(10), 101, 17)
ORDERED = order_genes(VALUES)
PARAMETERS = CcsParameters(base_genes=12, threshold=0.7, min_genes=4, min_samples=4, max_bscore=0.5)


@pytest.fixture(scope="module")
def expected():
    biclusters = naive.listed(naive.search(VALUES, PARAMETERS)[0])
    assert biclusters
    return biclusters


def found(backend):
    return naive.listed(select(backend, ORDERED, range(12), PARAMETERS).biclusters)


def test_batches_are_sized_to_the_free_memory(emulated, expected):
    backend = open_backend(ORDERED, "gpu")
    emulated.launches.clear()

    emulated.memory = emulated.used + 120_000

    assert found(backend) == expected
    assert emulated.refusals == 0
    assert emulated.launches["bound_pairs"] > 1
    assert emulated.launches["screen_seeds"] > 1


def test_batches_shrink_when_there_is_less_memory_than_there_seemed(emulated, expected):
    backend = open_backend(ORDERED, "gpu")
    matrix = emulated.used

    emulated.memory, emulated.claimed = matrix + 45_000, 2**30

    assert found(backend) == expected
    assert emulated.refusals > 10
    assert emulated.used == matrix


def test_a_real_device_shrinks_its_batches_too(real, expected):
    import cupy

    backend = open_backend(ORDERED, "gpu")
    with cupy.cuda.Device(real.index):
        pool = cupy.get_default_memory_pool()
        pool.free_all_blocks()
        limit = pool.get_limit()
        pool.set_limit(pool.total_bytes() + 120_000)
        try:
            assert found(backend) == expected
        finally:
            pool.set_limit(limit)


def test_no_room_for_one_base_gene_is_an_error_that_says_so(emulated):
    backend = open_backend(ORDERED, "gpu")

    emulated.memory = emulated.used + 1000

    with pytest.raises(GpuError, match="emulated GPU has too little free memory"):
        found(backend)


def test_a_matrix_that_does_not_fit_goes_to_the_processor_or_is_refused(emulated):
    assert open_backend(ORDERED, "auto").name == "gpu"

    emulated.memory = VALUES.nbytes

    assert open_backend(ORDERED, "auto").name == "cpu"
    with pytest.raises(InputError, match="too little free memory"):
        open_backend(ORDERED, "gpu")
