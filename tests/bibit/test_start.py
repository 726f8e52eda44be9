import subprocess
import sys

import numpy as np

import bicmine
from tests.bibit.cases import random_ones

PROGRAM = """
import sys, numpy, bicmine
print(bicmine.bibit(numpy.load(sys.argv[1])).found, "numba.np.arraymath" in sys.modules)
"""


def test_a_fresh_process_runs_cached_kernels_without_the_compilers_imports(tmp_path):
    ones = random_ones(100, 20, 0.3)
    np.save(tmp_path / "ones.npy", ones)
    found = bicmine.bibit(ones).found
    said = subprocess.check_output(
        [sys.executable, "-c", PROGRAM, tmp_path / "ones.npy"], text=True
    )
    assert said.split() == [str(found), "False"]
