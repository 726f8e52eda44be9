"""The real driver and kernels give the slow reference's answers."""

import pytest

from bicmine.ccs.gpu.backend import GpuBackend
from bicmine.ccs.ordering import order_genes
from bicmine.ccs.selection import select
from tests.ccs import naive
from tests.ccs.cases import hard_case


def biclusters(backend, ordered, parameters):
    bases = range(min(parameters.base_genes, len(ordered.values)))
    return naive.listed(select(backend, ordered, bases, parameters).biclusters)


@pytest.mark.parametrize("number", range(18))
def test_hard_cases_give_the_references_biclusters(gpu, number):
    values, parameters = hard_case(number)
    ordered = order_genes(values)

    found = biclusters(GpuBackend(ordered, gpu), ordered, parameters)

    assert found == naive.listed(naive.search(values, parameters)[0])
