"""The public files, and the reading options, through REST."""

import pytest

from tests.readers.examples import saved, zipped
from tests.readers.public_files import FIRST_CELLS, MISSING, SHAPES
from tests.shared import shared

pytestmark = pytest.mark.parametrize("site", ["embedded"], indirect=True)


@pytest.mark.parametrize("relative", SHAPES)
def test_a_public_file_is_reported_as_it_is_known_to_be(relative, api, tmp_path):
    path = shared(f"data/{relative}")
    if path.is_dir():
        files = {file.name: file.read_bytes() for file in path.iterdir()}
        path = saved(tmp_path, zipped(files), path.name)
    dataset = api.upload(path)
    assert (dataset["n_genes"], dataset["n_samples"]) == SHAPES[relative]
    corner = dataset["report"]["corner"]
    if path.name in FIRST_CELLS:
        gene, sample, value = FIRST_CELLS[path.name]
        assert (corner["genes"][0], corner["samples"][0].rpartition("/")[2]) == (gene, sample)
        assert corner["values"][0][0] == pytest.approx(value)
    if path.name in MISSING:
        assert dataset["report"]["missing_cells"] == MISSING[path.name]


def test_a_public_series_without_a_table_is_refused(api):
    content = shared("data/formats/GSE99709_series_matrix.txt.gz").read_bytes()
    answer = api.post("/v1/datasets", files={"file": ("series.gz", content)})
    assert (answer.status_code, "RNA-seq" in answer.text) == (422, True)


def test_options_and_a_sample_sheet_travel_with_the_file(api):
    files = {
        "file": ("m.txt", "id\tx\tg1\tg2\n01\t9\t1,046\tn.d.\n02\t9\t2,500\t3\n".encode("utf-16")),
        "sample_sheet": ("sheet.csv", b"id,group\n02,ill\n03,well\n"),
    }
    options = {
        "samples_in_rows": "true",
        "decimal": "comma",
        "ignore_columns": ["x"],
        "missing_values": ["n.d."],
    }
    dataset = api.post("/v1/datasets", files=files, data=options).json()
    assert dataset["report"]["corner"] == {
        "genes": ["g1", "g2"],
        "samples": ["01", "02"],
        "values": [[1.046, 2.5], [None, 3]],
    }
    assert dataset["sample_sheet"] == {
        "categories": {"group": [None, "ill"]},
        "numbers": {},
        "only_in_sheet": ["03"],
        "only_in_matrix": ["01"],
    }
