"""The kernels give the same biclusters on other processors."""

import os
import subprocess
import sys
from pathlib import Path

from bicmine.ccs.ordering import order_genes
from bicmine.ccs.search import search
from bicmine.resources import Resources
from tests.ccs import naive
from tests.ccs.cases import hard_case

# Vectors as wide as AVX-512's, compiled for a plain processor with no fused multiply-add.
ELSEWHERE = """
import numba
numba.config.CPU_FEATURES = "+avx512f"
from bicmine.ccs.cpu.vectors import LANES
numba.config.CPU_FEATURES = ""
from tests.ccs.test_portable import biclusters
print(LANES, biclusters())
"""


def biclusters():
    cases = map(hard_case, range(200, 245))
    searches = (search(order_genes(v), p, Resources(threads=1)) for v, p in cases)
    return [naive.listed(searched.biclusters) for searched in searches]


def test_wider_vectors_on_a_plain_processor_change_nothing(tmp_path):
    environment = {**os.environ, "NUMBA_CPU_NAME": "generic", "NUMBA_CACHE_DIR": str(tmp_path)}

    printed = subprocess.check_output(
        [sys.executable, "-c", ELSEWHERE], env=environment, cwd=Path(__file__).parents[2], text=True
    )

    assert printed.strip() == f"16 {biclusters()}"
