"""Labels, upload-and-submit, dry runs and long polls."""

import json
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import event

from tests.lims.steps import MATRIX, end_job, job_on, matrix, on_postgres, submit_batch, upload
from tests.programs import eventually
from tests.services import expect


@pytest.mark.parametrize("kind", ["datasets", "jobs", "batches"])
def test_tags_and_references_filter_lists(lab, dataset, kind):
    def make(**labels):
        return {
            "datasets": lambda: upload(lab, **labels),
            "jobs": lambda: expect(202, lab.post("/v1/jobs", json=job_on(dataset, **labels))),
            "batches": lambda: submit_batch(lab, dataset, 1, **labels),
        }[kind]()["id"]

    def found(**query):
        return [item["id"] for item in lab.items(f"/v1/{kind}", limit=1, **query)]

    both, one = make(tags=["a", "b"], external_reference="R%1"), make(tags=["a"])
    assert found(tag="a") == [one, both]
    assert found(tag=["a", "b"]) == found(external_reference="R%1") == [both]
    assert found(external_reference="R%") == []


def test_relabelling_a_dataset_changes_only_what_is_given(lab):
    path = f"/v1/datasets/{upload(lab, tags=['old'], external_reference='R1')['id']}"
    expect(200, lab.patch(path, json={"tags": ["new"]}))
    changed = lab.json(path)
    assert [changed[f] for f in ("name", "tags", "external_reference")] == ["m.tsv", ["new"], "R1"]


def send(api, text, job, **fields):
    data = {"job": json.dumps(job), **fields}
    return api.post("/v1/jobs/upload", files={"file": ("m.tsv", text)}, data=data)


def test_one_request_uploads_and_submits(lab):
    template = {"algorithm": "bibit", "parameters": {"z_score": 2}}
    job = expect(202, send(lab, MATRIX, template, tags=["t"], external_reference="R1"))

    [dataset] = lab.items("/v1/datasets", tag="t", external_reference="R1")
    assert lab.items("/v1/jobs", tag="t", external_reference="R1") == [job]
    assert (job["dataset_id"], job["parameters"]["z_score"]) == (dataset["id"], 2)


@on_postgres
def test_form_fields_that_are_left_empty_take_their_defaults(lab):
    blanks = dict.fromkeys(("tags", "name", "header_line", "ignore_columns", "sample_sheet"), "")
    expect(202, send(lab, MATRIX, {"algorithm": "ccs"}, **blanks))
    [dataset] = lab.items("/v1/datasets")
    assert (dataset["name"], dataset["tags"], dataset["source"]["options"]) == ("m.tsv", [], {})


def test_a_refused_job_keeps_no_upload(lab):
    assert "has 6" in expect(422, send(lab, matrix(samples=6), {"algorithm": "ccs"}))["detail"]
    misspelt = {"algorithm": "ccs", "parameters": {"treshold": 1}}
    assert "job.parameters.treshold" in expect(422, send(lab, MATRIX, misspelt))["detail"]
    assert lab.items("/v1/datasets") == []


@on_postgres
def test_a_dry_run_checks_and_estimates_but_queues_nothing(lab, dataset):
    plan = expect(200, lab.post("/v1/jobs/dry-run", json=job_on(dataset)))
    assert (plan["queue"], plan["queue_is_served"]) == ("cpu", False)
    assert (plan["parameters"]["threshold"], plan["estimate"]["n_genes"]) == (0.8, 24)

    expect(422, lab.post("/v1/jobs/dry-run", json=job_on(dataset, parameters={"min_genes": 25})))
    expect(422, lab.post("/v1/jobs?dry_run=true", json=job_on(dataset)))
    assert lab.items("/v1/jobs") == []


def test_a_dry_run_of_a_short_bibit_search_foretells_its_count(live):
    api = live.client()
    dataset = upload(api)
    plan = expect(200, api.post("/v1/jobs/dry-run", json=job_on(dataset, algorithm="bibit")))
    assert plan["estimate"]["biclusters"] == api.run(dataset, "bibit")["found"] > 0


def test_a_long_poll_that_runs_out_of_time_shows_the_job_as_it_is(lab, dataset):
    job = lab.submit(dataset, "ccs")
    answer = lab.get(f"/v1/jobs/{job['id']}", params={"wait": 0.2})
    assert expect(200, answer)["state"] == "queued"
    assert answer.elapsed.total_seconds() >= 0.2


@on_postgres
def test_more_long_polls_than_threads_or_connections_wait_together(idle, lab, dataset):
    batch = submit_batch(lab, dataset, 1)
    paths = 30 * [f"/v1/jobs/{batch['job_ids'][0]}", f"/v1/batches/{batch['id']}"]
    arrivals = []

    def count_key_checks(connection, cursor, statement, *_):
        if "FROM keys" in statement:
            arrivals.append(statement)

    event.listen(idle.store.engine, "after_cursor_execute", count_key_checks)
    with ThreadPoolExecutor(len(paths)) as pool:
        polls = [pool.submit(lab.json, path, wait=60) for path in paths]
        eventually(lambda: len(arrivals) >= len(paths))
        lab.json("/v1/project")
        assert not any(poll.done() for poll in polls)
        end_job(idle, batch["job_ids"][0], "failed", error="no")
        assert {poll.result()["state"] for poll in polls} == {"failed"}
    event.remove(idle.store.engine, "after_cursor_execute", count_key_checks)
