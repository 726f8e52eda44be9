"""What biclusters mean, through REST: libraries, phenotypes, networks, figures and exports."""

import io
import json
import zipfile
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from pathlib import Path
from xml.etree import ElementTree

import openpyxl
import pytest
from scipy.stats import hypergeom

from bicmine.exports import FORMATS
from bicmine.result import FIRST_TESTED
from bicmine.synthetic import generate
from tests.conftest import SETUPS
from tests.services import Api, expect

AWKWARD = ["=1+1", "<script>", "SEPT2"]
TERM = "<b>=first</b>"
QUICK = {"permutations": 0}
OBO = """format-version: 1.2

[Term]
id: GO:0000001
name: growth
namespace: biological_process

[Term]
id: GO:0000002
name: budding
namespace: biological_process
is_a: GO:0000001

[Term]
id: GO:0000003
name: sleep
namespace: biological_process
"""


@dataclass
class Study:
    """Files in which the first planted bicluster has awkward ids, a term and a phenotype."""

    folder: Path
    genes: list[str]
    members: list[list[str]]
    samples: list[str]

    def files(self, **names):
        return {field: (name, (self.folder / name).read_bytes()) for field, name in names.items()}

    def dataset(self, api, **beside):
        return expect(201, api.post("/v1/datasets", files=self.files(file="m.tsv", **beside)))

    def library(self, api, name="sets.gmt", **fields):
        beside = {"ontology": "go.obo"} if name == "go.gaf" else {}
        files = self.files(file=name, **beside)
        return expect(201, api.post("/v1/libraries", files=files, data=fields))


@pytest.fixture(scope="module")
def study(tmp_path_factory):
    folder, planted = tmp_path_factory.mktemp("study"), generate(biclusters=2, bicluster_genes=25)
    genes, samples = planted.matrix.genes, planted.matrix.samples
    for gene, name in zip(planted.truth[0].genes, AWKWARD, strict=False):
        genes[gene] = name
    samples[planted.truth[0].samples[0]] = "=2+2"
    members = [[genes[gene] for gene in block.genes] for block in planted.truth]
    inside = [samples[sample] for sample in planted.truth[0].samples]
    rest = [gene for gene in genes if gene not in members[0] + members[1]]

    def annotation(gene, term):
        return ["DB", f"id-{gene}", gene, "", term, "ref", "IDA", "", "P", *[""] * 8]

    tables = {
        "m.tsv": [["gene", *samples]]
        + [[g, *(f"{v:.4f}" for v in row)] for g, row in zip(genes, planted.values, strict=True)],
        "sheet.tsv": [["sample", "lineage", "age"]]
        + [[s, "<T>" if s in inside else "B", str(20 + i % 7)] for i, s in enumerate(samples)],
        "sets.gmt": [[TERM, "", *members[0]], ["second", "", *members[1]], ["rest", "", *rest]],
        "mice.gmt": [["murine", "", *(f"Mm.{number}" for number in range(40))]],
        "go.gaf": [["!gaf-version: 2.2"]]
        + [annotation(gene, "GO:0000002") for gene in members[0]]
        + [annotation(gene, "GO:0000003") for gene in members[1] + rest],
    }
    for name, rows in tables.items():
        (folder / name).write_text("".join("\t".join(row) + "\n" for row in rows))
    (folder / "go.obo").write_text(OBO)
    return Study(folder, genes, members, inside)


@dataclass
class Done:
    """A CCS job with a library and a sample sheet, and its bicluster with the awkward ids."""

    api: Api
    path: str
    first: dict

    @property
    def first_path(self):
        return f"{self.path}/biclusters/{self.first['rank']}"

    def fetch(self, path, **query):
        response = self.api.get(path, params=query)
        assert response.status_code == 200, response.text
        return response


@pytest.fixture(scope="module", params=SETUPS)
def done(request, serving, study):
    with serving(request.param).client() as api:
        dataset = study.dataset(api, sample_sheet="sheet.tsv")
        job = api.run(dataset, "ccs", [study.library(api)["id"]], **QUICK)
        [first] = api.items(f"/v1/jobs/{job['id']}/biclusters", gene="=1+1")
        yield Done(api, f"/v1/jobs/{job['id']}", first)


# Figures and exports come from the result's file, whichever the database.
on_one_setup = pytest.mark.parametrize("done", ["embedded"], indirect=True)


def test_a_bicluster_has_its_terms_and_its_phenotype(done, study):
    first, [term, *_] = done.first, done.first["enrichment"]
    assert first["leading_terms"] == [TERM]
    assert first["phenotype"] == "lineage: <T>"
    assert set(term["genes"]) == set(study.members[0])
    expected = hypergeom.sf(term["overlap"] - 1, len(study.genes), 25, first["n_genes"])
    assert term["p_value"] == pytest.approx(expected, rel=1e-9, abs=0)

    assert done.api.json(done.first_path) == first
    assert done.api.items(f"{done.first_path}/enrichment", limit=1) == first["enrichment"]
    summary = done.api.json(f"{done.path}/enrichment")
    assert {"rank": first["rank"], "terms": [TERM]} in summary["leading_terms"]
    assert summary["libraries"][0]["matched"]["exact"] == len(study.genes)
    assert summary["warnings"] == []


def test_filters_find_it_in_its_job_and_in_its_project_only(done, serving, request):
    for query in ({"gene": "<SCRIPT>"}, {"term": TERM}, {"text": "<T>"}):
        assert done.api.items(f"{done.path}/biclusters", **query) == [done.first]
        [found] = done.api.items("/v1/biclusters", **query)
        assert found == done.first | {"job_id": done.path.rpartition("/")[2]}
    assert done.first in done.api.items(f"{done.path}/biclusters", sample="=2+2")
    assert done.api.items(f"{done.path}/biclusters", gene="=1+1", term="second") == []
    with serving(request.node.callspec.params["done"]).client() as stranger:
        assert stranger.items("/v1/biclusters", gene="=1+1") == []


def test_default_libraries_apply_to_later_jobs_of_their_project(site, api, study):
    dataset, go = study.dataset(api), study.library(api, "go.gaf", default=True)
    job = api.run(dataset, "ccs", **QUICK)
    assert job["library_ids"] == [go["id"]]
    [first] = api.items(f"/v1/jobs/{job['id']}/biclusters", term="GO:0000001")
    assert set(first["leading_terms"]) == {"growth (GO:0000001)", "budding (GO:0000002)"}

    def libraries_of_next_job(client, on, **fields):
        job = {"dataset_id": on["id"], "algorithm": "ccs", **fields}
        return client.post("/v1/jobs/dry-run", json=job)

    with site.client() as stranger:
        own = study.dataset(stranger)
        assert expect(200, libraries_of_next_job(stranger, own))["library_ids"] == []
        expect(404, libraries_of_next_job(stranger, own, library_ids=[go["id"]]))
    expect(200, api.patch(f"/v1/libraries/{go['id']}", json={"default": False}))
    assert expect(200, libraries_of_next_job(api, dataset))["library_ids"] == []
    expect(204, api.delete(f"/v1/libraries/{go['id']}"))
    assert api.json(f"/v1/jobs/{job['id']}/biclusters/{first['rank']}") == first


def test_a_finished_job_takes_libraries_and_a_sheet_as_if_it_had_run_with_them(done, study):
    api = done.api
    dataset, sets = study.dataset(api), {"library_ids": [study.library(api)["id"]]}
    path = f"/v1/jobs/{api.run(dataset, 'ccs', **QUICK)['id']}"
    sheet = study.files(file="sheet.tsv")
    expect(200, api.put(f"/v1/datasets/{dataset['id']}/sample-sheet", files=sheet))
    for _ in range(2):
        summary = expect(200, api.post(f"{path}/enrichment", json=sets))
        for part in ("enrichment", "biclusters", "export"):
            assert api.json(f"{path}/{part}") == api.json(f"{done.path}/{part}")
    assert summary == api.json(f"{path}/enrichment")

    mice = {"library_ids": [study.library(api, "mice.gmt")["id"]]}
    summary = expect(200, api.post(f"{path}/enrichment", json=mice))
    assert [library["enriched_share"] for library in summary["libraries"]] == [1, None]
    assert api.json(path)["warnings"] == summary["warnings"] != []
    expect(204, api.delete(path))


def test_libraries_that_are_applied_at_once_are_all_kept(api, study):
    path = f"/v1/jobs/{api.run(study.dataset(api), 'ccs', **QUICK)['id']}"
    ids = [study.library(api, name)["id"] for name in ("sets.gmt", "go.gaf", "mice.gmt")]

    def apply(library_id):
        return expect(200, api.post(f"{path}/enrichment", json={"library_ids": [library_id]}))

    with ThreadPoolExecutor(3) as pool:
        list(pool.map(apply, ids))
    document = api.json(f"{path}/export")
    assert len(document["libraries"]) == 3
    assert api.json(path)["library_ids"] == ids
    assert api.items(f"{path}/biclusters") == document["biclusters"]


def test_a_late_bibit_bicluster_is_tested_on_request(api, study):
    dataset = study.dataset(api, sample_sheet="sheet.tsv")
    job = api.run(dataset, "bibit", [study.library(api)["id"]], max_biclusters=FIRST_TESTED + 100)
    path = f"/v1/jobs/{job['id']}/biclusters"
    listed = next(b for b in api.items(path, limit=1000) if not b["tested"])
    assert listed["rank"] > FIRST_TESTED
    assert listed["enrichment"] == listed["phenotypes"] == []

    full = api.json(f"{path}/{listed['rank']}")
    assert full["tested"] and full["phenotypes"]
    assert full["genes"] == listed["genes"]
    assert sum(term["overlap"] for term in full["enrichment"]) == listed["n_genes"]
    assert api.items(f"{path}/{listed['rank']}/enrichment") == full["enrichment"]


@pytest.mark.parametrize("site", ["embedded"], indirect=True)
@on_one_setup
def test_the_export_is_the_document_that_the_command_writes(done, site, study):
    inputs = "--library", study.folder / "sets.gmt", "--sample-sheet", study.folder / "sheet.tsv"
    out = study.folder / "result.json"
    site.command("run", "ccs", study.folder / "m.tsv", *inputs, "--permutations", 0, "--out", out)
    assert done.fetch(f"{done.path}/export", format="json").content == out.read_bytes()


@on_one_setup
def test_a_network_is_the_same_as_json_and_as_graphml(done):
    path, other = f"{done.first_path}/network", 3 - done.first["rank"]
    inside, outside = done.api.json(path), done.api.json(path, over="outside")
    assert inside["nodes"] == outside["nodes"]
    assert len(inside["edges"]) >= 25 * 24 / 2 > 10 * len(outside["edges"])
    assert len(done.api.json(path, other=other)["nodes"]) >= 50

    graph = ElementTree.fromstring(done.fetch(path, format="graphml").content)
    assert len(graph.findall(".//{*}edge")) == len(inside["edges"])
    assert set(AWKWARD) <= {node.get("id") for node in graph.iterfind(".//{*}node")}
    expect(404, done.api.get(path, params={"other": 999}))
    expect(422, done.api.get(path, params={"over": "other"}))


@on_one_setup
def test_figures_show_ids_as_text_when_drawn_at_once(done):
    shown = {
        f"{done.first_path}/heatmap.svg": "<script>",
        f"{done.first_path}/profiles.svg": "icluster",
        f"{done.first_path}/enrichment.svg": TERM,
        f"{done.first_path}/network.svg?over=inside": "icluster",
        f"{done.path}/overview.svg": TERM,
    }
    with ThreadPoolExecutor(len(shown)) as pool:
        for text, answer in zip(shown.values(), pool.map(done.api.get, shown), strict=True):
            assert answer.headers["content-type"] == "image/svg+xml"
            figure = ElementTree.fromstring(answer.content)
            assert text in "".join(figure.itertext())
            assert figure.find(".//{*}script") is None
    assert done.fetch(f"{done.first_path}/enrichment.png").content.startswith(b"\x89PNG")
    assert done.fetch(f"{done.first_path}/enrichment.pdf").content.startswith(b"%PDF")


@on_one_setup
def test_every_export_keeps_ids_as_text(done):
    expect(422, done.api.get(f"{done.path}/export", params={"format": "parbibit"}))
    exported = {}
    for name in FORMATS.keys() - {"parbibit"}:
        answer = done.fetch(f"{done.path}/export", format=name)
        assert answer.headers["content-disposition"].endswith(f'{FORMATS[name].suffix}"')
        exported[name] = answer.content

    assert set(AWKWARD) <= set(exported["gmt"].decode().split())
    for name in ("tsv", "enrichment", "all_terms", "phenotypes"):
        rows = [line.split("\t") for line in exported[name].decode().splitlines()]
        assert len(rows) > 1
        assert not any(cell.startswith("=") for row in rows for cell in row)
    workbook = openpyxl.load_workbook(io.BytesIO(exported["xlsx"]))
    cells = [cell for sheet in workbook for row in sheet.rows for cell in row]
    assert {*AWKWARD, "=2+2"} <= {cell.value for cell in cells if cell.data_type == "s"}
    assert not any(cell.data_type == "f" for cell in cells)
    with zipfile.ZipFile(io.BytesIO(exported["zip"])) as bundle:
        assert bundle.read("result.json") == exported["json"]
        assert json.loads(bundle.read("manifest.json"))["input"]["name"] == "m.tsv"
