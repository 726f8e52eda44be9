"""Run the GPU tests and, if they pass, the benchmark: `PYTHONPATH=core python -m tests.gpu`."""

import subprocess
import sys
from pathlib import Path

from benchmarks import gpu

arguments = gpu.parse_arguments()
if failed := subprocess.call([sys.executable, "-m", "pytest", "-q", Path(__file__).parent]):
    sys.exit(failed)
gpu.main(arguments)
