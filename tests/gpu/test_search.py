"""The real driver and kernels give the slow reference's answers."""

import numpy as np
import pytest

from bicmine.ccs.gpu.backend import GpuBackend
from bicmine.ccs.ordering import order_genes
from bicmine.ccs.search import search
from bicmine.parameters import CcsParameters
from bicmine.resources import Resources
from tests.ccs import naive
from tests.ccs.cases import TWISTS, hard_case, modules
from tests.gpu.emulation.compiled import ORDERS


def on_gpu(values, parameters):
    searched = search(
        order_genes(values), parameters.model_copy(update={"backend": "gpu"}), Resources()
    )
    assert searched.backend == "gpu"
    return naive.listed(searched.biclusters)


def reference(values, parameters):
    return naive.listed(naive.search(values, parameters)[0])


@pytest.mark.parametrize("number", range(2 * len(TWISTS)))
def test_hard_cases_give_the_references_biclusters(gpu, number):
    case = hard_case(number)

    assert on_gpu(*case) == reference(*case)


@pytest.mark.parametrize("n_samples", [201, 1031])
def test_there_is_no_limit_on_samples(gpu, n_samples):
    values = modules(np.random.default_rng(n_samples), 37, n_samples)
    parameters = CcsParameters(base_genes=3, threshold=0.6, min_genes=4, max_bscore=1)
    expected = reference(values, parameters)

    assert expected
    assert on_gpu(values, parameters) == expected


@pytest.mark.parametrize("select", ["largest", "most_specific"])
def test_seeds_screened_in_several_lots_give_the_same_biclusters(gpu, select, monkeypatch):
    values = modules(np.random.default_rng(1), 131, 40)
    parameters = CcsParameters(base_genes=4, min_genes=4, max_bscore=0.5, select=select)
    expected = reference(values, parameters)

    monkeypatch.setattr(GpuBackend, "seeds_at_once", 7)

    assert expected
    assert on_gpu(values, parameters) == expected


def test_a_matrix_with_no_seed_gives_nothing(gpu):
    values = np.random.default_rng(0).standard_normal((5, 40))

    assert on_gpu(values, CcsParameters(threshold=0.999, min_genes=2)) == []


@pytest.mark.parametrize("order", ORDERS)
def test_the_order_of_threads_changes_nothing(emulated, order):
    values = modules(np.random.default_rng(7), 161, 45)
    parameters = CcsParameters(base_genes=2, threshold=0.6, max_bscore=0.9)
    expected = reference(values, parameters)

    emulated.order = order

    assert max(len(genes) for _, genes, _, _ in expected) > 32
    assert on_gpu(values, parameters) == expected
