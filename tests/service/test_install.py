"""The distribution works outside the checkout."""

import json
import os
import site as python_site
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).parents[2]
UV = Path(sys.executable).with_name("uv")


def test_a_wheel_runs_a_job_and_serves(new_site, small_matrix, tmp_path):
    def run(*command):
        subprocess.run(command, check=True, cwd=tmp_path, capture_output=True)

    run(UV, "build", "--wheel", "--out-dir", tmp_path, ROOT)
    run(sys.executable, "-m", "venv", "--without-pip", "venv")
    python, bicmine = tmp_path / "venv/bin/python", tmp_path / "venv/bin/bicmine"
    run(UV, "pip", "install", "--python", python, "--no-deps", *tmp_path.glob("*.whl"))
    # The dependencies are borrowed. A plain path does not bring the editable install along.
    [packages] = tmp_path.glob("venv/lib/*/site-packages")
    (packages / "borrowed.pth").write_text("\n".join(python_site.getsitepackages()))

    def files(folder):
        found = (Path(root, name) for root, _, names in os.walk(folder) for name in names)
        return {path.relative_to(folder) for path in found if path.suffix != ".pyc"}

    for package in ROOT.glob("*/bicmine*/py.typed"):
        assert files(package.parent) <= files(packages / package.parent.name)

    run(bicmine, "run", "bibit", small_matrix, "--out", "result.json")
    found = json.loads((tmp_path / "result.json").read_text())["found"]
    site = new_site("embedded")
    site.listen(program=[bicmine])
    api = site.client()
    assert api.run(api.upload(small_matrix), "bibit")["found"] == found > 0
