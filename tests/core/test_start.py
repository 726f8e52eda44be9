import subprocess
import sys

import pytest

import bicmine

PROGRAM = """
import sys, bicmine
print(getattr(bicmine, sys.argv[1])(sys.argv[2]).found, "numba.np.arraymath" in sys.modules)
"""


@pytest.mark.parametrize("algorithm", ["ccs", "bibit"])
def test_a_fresh_process_runs_cached_kernels_without_the_compilers_imports(tmp_path, algorithm):
    bicmine.generate(genes=100, samples=60, biclusters=2).save(matrix := tmp_path / "m.tsv")
    found = getattr(bicmine, algorithm)(matrix).found
    said = subprocess.check_output([sys.executable, "-c", PROGRAM, algorithm, matrix], text=True)
    assert found
    assert said.split() == [str(found), "False"]
