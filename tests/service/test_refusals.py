"""Bad input gets a problem document that names the cause, and leaves nothing behind."""

import httpx
import pytest

from tests.services import expect, write_matrix


def test_a_bad_cell_is_named_and_nothing_is_kept(site, api):
    text = "gene\tS1\tS2\tS3\n" + "".join(f"g{i}\t1.5\t{i}\t2\n" for i in range(30))
    upload = {"file": ("bad.tsv", text + "last\t1\tn.d.\t3\n")}
    problem = expect(422, api.post("/v1/datasets", files=upload))

    assert (problem["line"], problem["column"]) == (32, "S2")
    assert "n.d." in problem["detail"]
    assert api.items("/v1/datasets") == []
    assert not list(site.store.settings.home.rglob("bad.tsv"))


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"algorithm": "plaid"}, "plaid"),
        ({"parameters": {"treshold": 0.7}}, "parameters.treshold: there is no such field"),
        ({"parameters": {"threshold": 1.5}}, "parameters.threshold"),
        ({"parameters": {"min_samples": 99}}, "at least 102 samples"),
        ({"parameters": {"backend": "gpu"}}, "no worker with a GPU"),
        ({"parameters": {"hosts": ["elsewhere"]}}, "no such field"),
        ({"algorithm": "bibit", "parameters": {"cutoff": 1, "z_score": 1}}, "give one"),
    ],
)
@pytest.mark.parametrize("site", ["postgres"], indirect=True)
def test_a_job_that_cannot_succeed_is_refused_when_submitted(api, small_matrix, change, cause):
    job = {"dataset_id": api.upload(small_matrix)["id"], "algorithm": "ccs"} | change
    assert cause in expect(422, api.post("/v1/jobs", json=job))["detail"]
    assert api.items("/v1/jobs") == []


def test_six_samples_are_too_few_for_ccs(api, tmp_path):
    dataset = api.upload(write_matrix(tmp_path / "six.tsv", samples=6))
    refusal = api.post("/v1/jobs", json={"dataset_id": dataset["id"], "algorithm": "ccs"})
    assert "the matrix has 6" in expect(422, refusal)["detail"]


def test_large_values_with_negative_ones_are_refused_when_submitted(api, tmp_path):
    rows = [["gene", *range(20)], *([f"g{i}", *range(-5 - i, 1995 - i, 100)] for i in range(20))]
    (tmp_path / "m.tsv").write_text("".join("\t".join(map(str, row)) + "\n" for row in rows))
    job = {"dataset_id": api.upload(tmp_path / "m.tsv")["id"], "algorithm": "ccs"}
    assert "transform" in expect(422, api.post("/v1/jobs", json=job))["detail"]


def test_broken_json_is_a_problem_document(api):
    refusal = api.post("/v1/jobs", content="{", headers={"Content-Type": "application/json"})
    assert "not valid JSON" in expect(422, refusal)["detail"]


def test_a_key_sees_only_its_project(site, api, small_matrix):
    dataset = api.upload(small_matrix)
    job = api.run(dataset, "bibit")
    stranger = site.client()

    expect(401, httpx.get(f"{site.url}/v1/jobs/{job['id']}", trust_env=False))
    expect(401, api.get("/v1/jobs", headers={"Authorization": "Bearer bm_wrong"}))
    expect(404, stranger.get(f"/v1/jobs/{job['id']}/export"))
    expect(404, stranger.post("/v1/jobs", json={"dataset_id": dataset["id"], "algorithm": "ccs"}))
    assert stranger.items("/v1/datasets") == stranger.items("/v1/biclusters") == []


def test_the_command_prints_a_key_that_is_stored_only_as_a_hash(site):
    key = site.command("keys", "create", "a lab").stdout.removesuffix("\n")
    answer = httpx.get(
        f"{site.url}/v1/jobs", headers={"Authorization": f"Bearer {key}"}, trust_env=False
    )
    expect(200, answer)
    with site.store.engine.connect() as connection:
        assert key not in str(connection.exec_driver_sql("SELECT * FROM keys").all())
