"""The README's and the tutorial's examples run as typed, and the manual's links lead somewhere."""

import json
import os
import re
import subprocess
import sys
from pathlib import Path

from docs import write_parameters
from tests.programs import program
from tests.shared import shared

ROOT = Path(__file__).parents[2]


def blocks(page, language):
    return re.findall(rf"^```{language}\n(.*?)^```", (ROOT / page).read_text(), re.M | re.S)


def run(interpreter, script, folder, environment):
    path = {"PATH": f"{Path(sys.executable).parent}:{os.environ['PATH']}", "no_proxy": "*"}
    done = subprocess.run(
        [*interpreter, script], cwd=folder, env=environment | path, capture_output=True, text=True
    )
    assert done.returncode == 0, done.stderr
    return done.stdout


def test_the_readme_takes_a_matrix_to_its_biclusters(serving, tmp_path):
    program("curl")
    site = serving("embedded")
    environment = site.environment | {"URL": site.url}
    *_, curl, command = blocks("README.md", "sh")
    assert len(json.loads(run(["bash", "-ec"], curl, tmp_path, environment))["items"]) == 4
    run(["bash", "-ec"], command, tmp_path, environment)
    run([sys.executable, "-c"], *blocks("README.md", "python"), tmp_path, environment)
    assert {"result.xlsx", "heatmap.pdf"} <= {path.name for path in tmp_path.iterdir()}


def test_the_tutorial_takes_a_geo_file_to_a_figure(tmp_path):
    (tmp_path / "GDS589.soft.gz").symlink_to(shared("data/expression/GDS589.soft.gz"))
    (tmp_path / "ReactomePathways.gmt").symlink_to(shared("data/genesets/ReactomePathways.gmt"))
    run(["bash", "-ec"], "".join(blocks("docs/tutorial.md", "sh")), tmp_path, dict(os.environ))
    assert (tmp_path / "heatmap.pdf").read_bytes().startswith(b"%PDF")


def test_the_table_of_parameters_is_current():
    assert write_parameters.PAGE.read_text() == write_parameters.page(), "run `make docs`"


def test_links_lead_to_pages_and_headings_that_exist():
    for page in (*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")):
        for file, anchor in re.findall(r"\]\((?!http)([^)#]*)#?([^)]*)\)", page.read_text()):
            target = page.parent / (file or page.name)
            assert target.exists(), f"{page.name}: {file}"
            if anchor:
                headings = re.findall(r"^#+ (.*)", target.read_text().lower(), re.M)
                assert anchor in [re.sub(r"[^\w -]", "", h).replace(" ", "-") for h in headings]
