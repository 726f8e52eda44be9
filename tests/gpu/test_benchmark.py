"""The benchmark runs, and the command for a machine with a GPU needs few packages."""

import os
import subprocess
import sys
from argparse import Namespace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks import gpu as benchmark
from tests.ccs.cases import modules

ROOT = Path(__file__).parents[2]
# Anything else that is installed is hidden. The first line is what docs/gpu.md names.
ONLY_THE_NAMED_PACKAGES = """
import sys
from importlib.metadata import packages_distributions

allowed = {
    "numpy", "scipy", "pandas", "numba", "cupy", "pytest", "pydantic", "orjson",
    "dateutil", "six", "llvmlite", "cupy_backends", "cupyx", "cuda", "nvidia", "_pytest", "py",
    "pluggy", "iniconfig", "packaging", "pygments", "pydantic_core", "annotated_types",
    "typing_extensions", "typing_inspection", "bicmine", "tests", "benchmarks",
}
parts = {"bicmine_api", "bicmine_cli", "bicmine_store", "bicmine_worker"}
allowed |= {*sys.modules, *sys.stdlib_module_names}
for name in {*packages_distributions(), *parts} - allowed:
    sys.modules[name] = None

import pytest, bicmine.ccs.gpu.backend
sys.exit(pytest.main(["-q", "tests/gpu", "--collect-only"]))
"""


def test_the_benchmark_prints_its_tables(emulated, monkeypatch, tmp_path, capsys):
    values = modules(np.random.default_rng(11), 40, 40)
    pd.DataFrame(values).rename(index=str).to_csv(tmp_path / "small.tsv", sep="\t")
    peer = tmp_path / "peer"
    peer.write_text('#!/bin/sh\nwc -l < "$6" > "$8"\ncp "$8" "$0.lines"\n')
    peer.chmod(0o755)
    monkeypatch.setattr(benchmark, "MATRICES", {"ALL": (tmp_path / "small.tsv", {"base_genes": 2})})
    monkeypatch.setattr(benchmark, "find_device", lambda: None)
    monkeypatch.setattr(benchmark, "self_check", lambda: Namespace(name="emulated GPU"))

    benchmark.main(Namespace(peer=peer, peer_genes=30))

    printed = capsys.readouterr().out
    assert "| ALL | 40 × 40 |" in printed
    assert "| ALL | 30 × 40 |" in printed
    assert (tmp_path / "peer.lines").read_text().strip() == "31"


def test_the_tests_and_the_benchmark_import_only_core_and_the_named_packages():
    environment = os.environ | {"PYTHONPATH": "core", "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}

    subprocess.run(
        [sys.executable, "-c", ONLY_THE_NAMED_PACKAGES], cwd=ROOT, env=environment, check=True
    )
