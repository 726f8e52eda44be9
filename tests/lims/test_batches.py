import csv
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import text

from bicmine_store import leases
from bicmine_store.models import Bicluster, Job
from tests.lims.steps import (
    api_only,
    at_once,
    end_job,
    job_on,
    matrix,
    on_postgres,
    submit_batch,
    upload,
)
from tests.programs import eventually
from tests.services import expect


def events(api, webhook):
    log = api.items(f"/v1/webhooks/{webhook['id']}/deliveries")
    return [delivery["payload"]["type"] for delivery in reversed(log)]


def test_a_grid_runs_every_combination_on_every_dataset(lab, dataset):
    ids = [dataset["id"], upload(lab, matrix(1))["id"]]
    grid = {"threshold": [0.7, 0.9], "finish": ["none", "merge"]}
    request = {"dataset_ids": ids, "algorithm": "ccs", "parameters": {"base_genes": 5}}
    request |= {"grid": grid, "tags": ["sweep"], "external_reference": "B1"}
    assert expect(200, lab.post("/v1/batches/dry-run", json=request))["queues"] == {"cpu": 8}
    batch = expect(202, lab.post("/v1/batches", json=request))

    jobs = {job["id"]: job for job in lab.items("/v1/jobs", tag="sweep")}
    assert (batch["state"], batch["counts"]["queued"], len(jobs)) == ("queued", 8, 8)
    assert [
        (job["dataset_id"], *map(job["parameters"].get, ("threshold", "finish", "base_genes")))
        for job in map(jobs.get, batch["job_ids"])
    ] == [(d, t, f, 5) for d in ids for t in grid["threshold"] for f in grid["finish"]]


@on_postgres
@pytest.mark.parametrize(
    ("last", "status", "cause"),
    [
        ({"parameters": {"min_samples": 99}}, 422, "jobs.2: CCS needs"),
        ({"parameters": {"threshold": 2}}, 422, "jobs.2.parameters.threshold"),
        ({"dataset_id": "0" * 32}, 404, "jobs.2: this project has no dataset"),
    ],
)
def test_one_bad_job_refuses_the_whole_list(lab, dataset, last, status, cause):
    jobs = [job_on(dataset), job_on(dataset), job_on(dataset) | last]
    assert cause in expect(status, lab.post("/v1/batches", json={"jobs": jobs}))["detail"]
    assert lab.items("/v1/jobs") == lab.items("/v1/batches") == []


@on_postgres
@pytest.mark.parametrize(
    ("grid", "status", "cause"),
    [
        ({"threshold": [0.5, 2]}, 422, "threshold=2: threshold"),
        ({"treshold": [0.5]}, 422, "no such parameter"),
        ({"threshold": []}, 422, "grid.threshold"),
        ({"min_samples": [5, 99]}, 422, "dataset_ids.0, min_samples=99: CCS needs"),
        ({name: list(range(1000)) for name in "abcdef"}, 413, "more than 10,000 jobs"),
    ],
)
def test_one_bad_combination_refuses_the_whole_grid(lab, dataset, grid, status, cause):
    request = {"dataset_ids": [dataset["id"]], "algorithm": "ccs", "grid": grid}
    assert cause in expect(status, lab.post("/v1/batches", json=request))["detail"]
    assert lab.items("/v1/jobs") == lab.items("/v1/batches") == []


def test_retry_queues_only_the_failed_and_the_batch_ends_again(idle, lab, dataset, receiver):
    webhook = receiver.subscribe(lab, events=["batch.failed", "batch.succeeded"])
    batch = submit_batch(lab, dataset, 2)
    path, (good, bad) = f"/v1/batches/{batch['id']}", batch["job_ids"]
    expect(409, lab.post(f"{path}/retry"))
    end_job(idle, bad, "failed", error="out of memory")
    assert lab.json(path)["state"] == "running"
    end_job(idle, good, "succeeded")
    assert lab.json(path)["state"] == "failed"

    retried = expect(200, lab.post(f"{path}/retry"))
    assert (retried["state"], retried["finished_at"]) == ("running", None)
    [queued] = lab.items("/v1/jobs", state="queued")
    assert (queued["id"], queued["error"], queued["finished_at"]) == (bad, None, None)
    end_job(idle, bad, "succeeded")
    assert lab.json(path)["state"] == "succeeded"
    assert events(lab, webhook) == ["batch.failed", "batch.succeeded"]


def test_cancelling_spares_the_jobs_that_have_ended(idle, lab, dataset):
    batch = submit_batch(lab, dataset, 3)
    end_job(idle, batch["job_ids"][0], "succeeded")
    for _ in range(2):
        cancelled = expect(200, lab.post(f"/v1/batches/{batch['id']}/cancel"))
        assert cancelled["state"] == "cancelled"
        assert (cancelled["counts"]["succeeded"], cancelled["counts"]["cancelled"]) == (1, 2)


def test_last_jobs_that_end_at_once_end_their_batch_once(idle, lab, dataset, receiver):
    webhook = receiver.subscribe(lab, events=["batch.succeeded"])
    for _ in range(5):
        ids = submit_batch(lab, dataset, 3)["job_ids"]
        at_once(3, lambda number, ids=ids: end_job(idle, ids[number], "succeeded"))
    assert events(lab, webhook) == 5 * ["batch.succeeded"]


@pytest.mark.parametrize("what", ["batch", "dataset"])
def test_deleting_unfinished_jobs_says_that_they_ended(lab, dataset, receiver, what):
    webhook = receiver.subscribe(lab)
    batch = submit_batch(lab, dataset, 2)
    paths = {"batch": f"batches/{batch['id']}", "dataset": f"datasets/{dataset['id']}"}
    expect(204, lab.delete(f"/v1/{paths[what]}?delete_jobs=true"))
    assert lab.items("/v1/jobs") == []
    assert events(lab, webhook) == ["job.cancelled", "job.cancelled", "batch.cancelled"]


def test_single_jobs_do_not_wait_for_a_batch_of_a_thousand(new_site):
    with api_only(new_site("postgres")) as site, site.store.session() as session:
        busy, other = site.client(), site.client()
        dataset = upload(busy)
        submit_batch(busy, dataset, 1000)

        def next_job():
            job_id = leases.claim(session, ["cpu"]).job_id
            session.commit()
            return job_id

        assert session.get(Job, next_job()).batch_id
        singles = [other.submit(upload(other), "ccs")["id"], busy.submit(dataset, "ccs")["id"]]
        assert [next_job(), next_job()] == singles


def test_a_batch_runs_each_job_once_and_compares_them(live, receiver):
    api = live.client()
    receiver.subscribe(api)
    dataset = upload(api, name="=HYPERLINK(1)")
    grid = {"z_score": [0.5, 1.0], "min_samples": [2, 3, 4]}
    request = {"dataset_ids": [dataset["id"]], "algorithm": "bibit", "grid": grid}
    batch = expect(202, api.post("/v1/batches", json=request))
    path = f"/v1/batches/{batch['id']}"
    eventually(lambda: len(receiver.accepted) == 7, 400)

    assert [message["data"]["id"] for message in receiver.accepted] == [
        *batch["job_ids"],
        batch["id"],
    ]
    assert [job["attempts"] for job in api.items("/v1/jobs", state="succeeded")] == 6 * [1]
    comparison = api.json(f"{path}/comparison")
    first, job = comparison["rows"][0], api.json(f"/v1/jobs/{batch['job_ids'][0]}")
    top = api.json(f"/v1/jobs/{job['id']}/biclusters/1")
    assert comparison["varied"] == ["min_samples", "z_score"]
    assert first["parameters"] == {"z_score": 0.5, "min_samples": 2}
    assert (first["found"], first["top_genes"]) == (job["found"], len(top["genes"]))

    table = list(csv.DictReader(api.get(f"{path}/comparison.tsv").iter_lines(), delimiter="\t"))
    assert [int(row["found"]) for row in table] == [row["found"] for row in comparison["rows"]]
    assert (table[0]["z_score"], table[0]["dataset_name"]) == ("0.5", "'=HYPERLINK(1)")


@on_postgres
def test_deleting_a_batch_waits_for_a_result_that_is_being_stored(idle, lab, dataset):
    batch = submit_batch(lab, dataset, 2)
    job_id, waiting = batch["job_ids"][1], text("SELECT count(*) FROM pg_locks WHERE NOT granted")
    with ThreadPoolExecutor(1) as pool, idle.store.session() as worker:
        worker.add(Bicluster(job_id=job_id, rank=1, record={}))
        worker.flush()
        deletion = pool.submit(lab.delete, f"/v1/batches/{batch['id']}")
        eventually(lambda: worker.scalar(waiting))
        leases.end(worker, Job.id == job_id, "succeeded")
        worker.commit()
    expect(204, deletion.result())
