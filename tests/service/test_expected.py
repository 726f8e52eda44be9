"""REST and `bicmine run` give the biclusters of the authors' programs, from the public files."""

import gzip
import json
from itertools import count, groupby

import pytest
from click.testing import CliRunner

from bicmine.result import Result
from bicmine_cli.main import main
from tests.bibit.test_expected import expected_cases, summary
from tests.ccs.test_expected import MATRICES, PLAIN, members
from tests.shared import shared


@pytest.fixture(params=["rest", "command"])
def run(request, tmp_path):
    """Runs a job through one interface, and returns the file of its result."""
    names = (tmp_path / str(number) for number in count())

    def through_rest(algorithm, path, parameters, format="json"):
        api, out = request.getfixturevalue("serving")("postgres").client(), next(names)
        job = api.run(api.upload(path), algorithm, **parameters)
        out.write_bytes(api.get(f"/v1/jobs/{job['id']}/export?format={format}").content)
        return out

    def through_the_command(algorithm, path, parameters, format="json"):
        given = parameters | {"out": next(names), "format": format}
        options = [f"--{name.replace('_', '-')}={value}" for name, value in given.items()]
        done = CliRunner().invoke(main, ["run", algorithm, str(path), *options])
        assert done.exit_code == 0, done.output
        return given["out"]

    return through_rest if request.param == "rest" else through_the_command


def biclusters(path):
    return json.loads(path.read_text())["biclusters"]


@pytest.mark.parametrize("name", MATRICES)
def test_the_plain_search(run, name):
    expected = json.loads(gzip.decompress(shared(f"expected/ccs_{name}.json.gz").read_bytes()))
    file, parameters = MATRICES[name]
    found = biclusters(run("ccs", shared(f"data/expression/{file}"), PLAIN | parameters))

    assert list(map(members, found)) == list(map(members, expected))
    assert [b["bscore"] for b in found] == pytest.approx([b["bscore"] for b in expected], abs=1e-6)


def test_the_merge(run):
    for case in json.loads(shared("expected/ccs_merged.json").read_text()):
        parameters = {"finish": "merge", "permutations": 0, "merge_overlap": case["merge_overlap"]}
        found = biclusters(run("ccs", shared(f"data/{case['file']}"), parameters))
        assert list(map(members, found)) == list(map(members, case["biclusters"]))


def test_bibit(run):
    """Through the stored form: as JSON, these results hold a hundred million gene ids."""
    for (file, parameters), levels in groupby(
        expected_cases(), lambda case: (case["file"], case["parameters"])
    ):
        unlimited = parameters | {"max_biclusters": 10**7}
        result = Result.load(run("bibit", shared(f"data/{file}"), unlimited, "npz"))
        for case in levels:
            assert summary(result, case.get("level", 1)).items() <= case.items()
