"""From an upload to its biclusters, with real workers, on both set-ups."""

import json

import pytest

from tests.programs import eventually
from tests.services import expect, write_matrix

ENDLESS = {"permutations": 10_000, "max_fdr": 1e-12}  # no rate gets clearly under it


@pytest.fixture(scope="module")
def large_matrix(tmp_path_factory):
    return write_matrix(tmp_path_factory.mktemp("large") / "large.tsv", genes=3000)


@pytest.mark.parametrize("algorithm", ["ccs", "bibit"])
def test_rest_gives_the_document_that_the_command_writes(
    site, api, small_matrix, tmp_path, algorithm
):
    job = api.run(api.upload(small_matrix), algorithm)
    site.command("run", algorithm, small_matrix, "--out", tmp_path / "result.json")
    document = json.loads((tmp_path / "result.json").read_text())

    assert job["found"] == document["found"] > 0
    assert job["stages"] == document["stages"]
    assert api.json(f"/v1/jobs/{job['id']}/export", format="json") == document
    listed = api.items(f"/v1/jobs/{job['id']}/biclusters", limit=max(3, job["found"] // 3))
    assert listed == document["biclusters"]


def test_biclusters_can_be_filtered_and_sorted(api, small_matrix):
    path = f"/v1/jobs/{api.run(api.upload(small_matrix), 'bibit', z_score=1.5)['id']}/biclusters"
    every = api.items(path, limit=1000)
    gene, sample = every[0]["genes"][0], every[0]["samples"][0]

    both = [b for b in every if gene in b["genes"] and sample in b["samples"]]
    assert api.items(path, gene=gene, sample=sample, limit=7) == both
    assert len(both) < len(every)
    assert api.items(path, gene="no such gene") == []
    sizes = [b["n_samples"] for b in api.items(path, sort="-n_samples", limit=1000)]
    assert sizes == sorted((b["n_samples"] for b in every), reverse=True)
    assert api.json(f"{path}/2")["genes"] == every[1]["genes"]
    expect(404, api.get(f"{path}/{len(every) + 1}"))
    expect(404, api.get(f"{path}/0"))


def test_a_running_job_shows_progress_and_can_be_cancelled(api, large_matrix, small_matrix):
    job = api.submit(api.upload(large_matrix), "ccs", **ENDLESS)
    path = f"/v1/jobs/{job['id']}"
    eventually(lambda: api.json(path)["progress"]["fraction"] > 0, 400)
    waiting = api.submit(api.upload(small_matrix), "ccs")

    assert expect(200, api.post(f"/v1/jobs/{waiting['id']}/cancel"))["state"] == "cancelled"
    assert "no result" in expect(409, api.get(f"{path}/biclusters"))["detail"]
    expect(200, api.post(f"{path}/cancel"))
    assert api.wait(job)["state"] == "cancelled"

    finished = api.run(api.upload(small_matrix), "ccs")
    expect(409, api.post(f"/v1/jobs/{finished['id']}/cancel"))


def test_a_dataset_with_jobs_is_deleted_only_with_them(site, api, tmp_path):
    def files():
        return set(site.store.files.root.glob("*"))

    before = files()
    dataset = api.upload(write_matrix(tmp_path / "own.tsv", random_seed=77))
    job = api.run(dataset, "bibit")
    added = files() - before
    assert len(added) >= 2

    expect(409, api.delete(f"/v1/datasets/{dataset['id']}"))
    expect(204, api.delete(f"/v1/datasets/{dataset['id']}?delete_jobs=true"))
    expect(404, api.get(f"/v1/jobs/{job['id']}"))
    assert api.items("/v1/datasets") == []
    assert not added & files()


def test_an_empty_result_is_a_success_that_explains_itself(api, tmp_path):
    job = api.run(api.upload(write_matrix(tmp_path / "noise.tsv", biclusters=0)), "ccs")
    assert job["found"] == 0
    assert job["details"]["explanation"]
    assert job["stages"][-1]["count"] == 0
    assert api.items(f"/v1/jobs/{job['id']}/biclusters") == []


def test_a_job_waits_with_a_reason_until_a_worker_serves_its_queue(new_site, small_matrix):
    site = new_site("embedded")
    site.listen("api")
    api = site.client()
    job = api.submit(api.upload(small_matrix), "bibit")
    assert "--queues mpi" in job["waiting_reason"]

    site.start("worker", "--queues", "mpi")
    assert api.wait(job, "succeeded")["waiting_reason"] is None
