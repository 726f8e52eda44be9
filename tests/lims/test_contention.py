"""Long work and simultaneous changes: no job is run again, no answer breaks, no writer waits."""

import sqlite3
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing
from pathlib import Path

import pytest

import bicmine
from bicmine.source import Reading
from bicmine_api import gate
from bicmine_api.downloads import endpoints as downloads
from bicmine_store import jobs, leases, libraries, results
from bicmine_store.errors import NotFoundError
from bicmine_store.models import Job
from tests.lims.steps import MATRIX, job_on, upload
from tests.programs import eventually
from tests.services import expect

on_sqlite = pytest.mark.parametrize("idle", ["embedded"], indirect=True)

SETS = "set\t\t" + "\t".join(f"g{i}" for i in range(12)) + "\n"


def in_transaction(site, work, *arguments):
    with site.store.session() as session:
        answer = work(session, *arguments)
        session.commit()
    return answer


def start(site, lab, dataset):
    """Claim a new job, on a queue of its own: the idle site has other tests' jobs too."""
    job = expect(202, lab.post("/v1/jobs", json=job_on(dataset, algorithm="bibit")))
    in_transaction(site, lambda s: setattr(s.get_one(Job, job["id"]), "queue", job["id"]))
    return in_transaction(site, leases.claim, [job["id"]])


@pytest.fixture
def finish(idle, lab, dataset, tmp_path):
    """Makes a job that has a result, and gives its id."""
    (tmp_path / "m.tsv").write_text(MATRIX)
    result = bicmine.bibit(tmp_path / "m.tsv")

    def finished():
        lease = start(idle, lab, dataset)
        with idle.store.files.scratch() as folder:
            # Only this job refers to its file.
            result.source["name"] = lease.job_id
            result.store(folder / "result.npz")
            assert in_transaction(idle, results.accept, lease, folder / "result.npz")
        return lease.job_id

    return finished


def enrich(lab, job_id):
    library = expect(201, lab.post("/v1/libraries", files={"file": ("sets.gmt", SETS)}))
    body = {"library_ids": [library["id"]]}
    return expect(200, lab.post(f"/v1/jobs/{job_id}/enrichment", json=body))


def other_writer(site):
    path = site.store.settings.home / "bicmine.sqlite"
    return closing(sqlite3.connect(path, timeout=0, isolation_level=None))


@on_sqlite
def test_a_long_write_costs_no_live_worker_its_job(idle, lab, dataset, configure):
    configure(lease_seconds=1e-3)
    live, dead = start(idle, lab, dataset), start(idle, lab, dataset)
    with ThreadPoolExecutor(2) as pool, other_writer(idle) as writer:
        writer.execute("BEGIN IMMEDIATE")
        renewal = pool.submit(in_transaction, idle, leases.renew, live, "search", 0.5)
        time.sleep(0.4)  # by now the renewal tries the lock seldom, and a newcomer would be first
        sweep = pool.submit(in_transaction, idle, leases.sweep)
        time.sleep(0.02)
        writer.execute("COMMIT")
        assert renewal.result()
        sweep.result()
    assert lab.json(f"/v1/jobs/{live.job_id}")["state"] == "running"
    assert lab.json(f"/v1/jobs/{dead.job_id}")["state"] == "queued"
    expect(204, lab.delete(f"/v1/datasets/{dataset['id']}?delete_jobs=true"))


@pytest.fixture
def writes_during(idle, monkeypatch):
    """Another connection writes whenever a function is called, and fails if it would wait."""

    def during(module, name):
        real, written = getattr(module, name), []

        def while_another_writes(*arguments, **keywords):
            with other_writer(idle) as writer:
                written.append(writer.execute("UPDATE site SET secret = secret").rowcount)
            return real(*arguments, **keywords)

        monkeypatch.setattr(module, name, while_another_writes)
        return written

    return during


@on_sqlite
def test_others_can_write_while_a_library_is_applied(lab, finish, writes_during):
    written = writes_during(results, "enrich")
    enrich(lab, finish())
    assert written == [1]


@on_sqlite
def test_others_can_write_while_uploads_are_read(lab, writes_during):
    matrices, sets = writes_during(Reading, "read"), writes_during(libraries, "read_library")
    files, job = {"file": ("m.tsv", MATRIX)}, {"job": '{"algorithm": "ccs"}'}
    once = {"Idempotency-Key": "1"}
    expect(202, lab.post("/v1/jobs/upload", files=files, data=job, headers=once))
    page = lab.post("/datasets", files=files | {"gene_sets": ("sets.gmt", SETS)})
    assert page.status_code == 303
    assert (matrices, sets) == ([1, 1], [1])
    assert len(lab.items("/v1/libraries")) == 1


@on_sqlite
def test_a_deleted_result_is_not_kept_mapped(idle, lab, finish):
    job_id, maps = finish(), Path("/proc/self/maps")  # the idle site's API is in this process
    digest = in_transaction(idle, lambda session: session.get_one(Job, job_id).result_file)
    lab.json(f"/v1/jobs/{job_id}/biclusters/1")
    assert digest in maps.read_text()
    expect(204, lab.delete(f"/v1/jobs/{job_id}"))
    assert digest not in maps.read_text()


def test_a_reader_follows_a_job_that_has_just_changed_or_gone(idle, lab, finish):
    changed, deleted = finish(), finish()
    with idle.store.session(only_reads=True) as session:
        stale = [session.get_one(Job, job_id) for job_id in (changed, deleted)]
        enrich(lab, changed)
        expect(204, lab.delete(f"/v1/jobs/{deleted}"))
        assert len(results.load(session, stale[0]).enrichments) == 1
        with pytest.raises(NotFoundError, match="just deleted"):
            results.load(session, stale[1])


def test_a_search_of_a_project_opens_only_so_many_jobs_for_a_page(lab, finish, monkeypatch):
    ids = [finish() for _ in range(3)]
    gene = lab.json(f"/v1/jobs/{ids[0]}/biclusters/1")["genes"][0]
    whole = lab.json("/v1/biclusters", gene=gene, limit=1000)
    assert {found["job_id"] for found in whole["items"]} == set(ids)

    monkeypatch.setattr(results, "_JOBS_SEARCHED_AT_ONCE", 2)
    assert lab.json("/v1/biclusters", gene="none") == {"items": [], "next_cursor": f"{ids[0]}-0"}
    assert lab.items("/v1/biclusters", gene=gene, limit=1000) == whole["items"]


@on_sqlite
@pytest.mark.parametrize(("highest", "readings"), [(9, 0), (500, 1)])
def test_a_grid_prepares_its_matrix_at_most_once(lab, monkeypatch, highest, readings):
    real, prepared = jobs.prepare, []
    monkeypatch.setattr(jobs, "prepare", lambda *given: prepared.append(real(*given)))
    dataset = upload(lab, MATRIX + "\t".join(["odd", "-1", str(highest), *"8" * 14]) + "\n")
    grid = {"dataset_ids": [dataset["id"]], "algorithm": "ccs", "grid": {"min_genes": [3, 4, 5]}}
    assert expect(200, lab.post("/v1/batches/dry-run", json=grid))["n_jobs"] == 3
    assert len(prepared) == readings

    logarithms = grid | {"parameters": {"transform": "log2"}}
    assert "negative" in expect(422, lab.post("/v1/batches/dry-run", json=logarithms))["detail"]


@on_sqlite
def test_a_crowd_that_waits_for_figures_keeps_no_other_request_out(lab, finish, monkeypatch):
    job_id, may_draw, crowd = finish(), threading.Event(), 45  # more than the API has threads
    monkeypatch.setattr(downloads, "render", lambda *_, **__: may_draw.wait() and b"<svg/>")
    real, admitted = gate._authenticate, []
    monkeypatch.setattr(gate, "_authenticate", lambda *given: admitted.append(1) or real(*given))
    with ThreadPoolExecutor(crowd) as pool:
        figures = [pool.submit(lab.get, f"/v1/jobs/{job_id}/overview.svg") for _ in range(crowd)]
        try:
            eventually(lambda: len(admitted) == crowd)
            assert lab.json(f"/v1/jobs/{job_id}")["state"] == "succeeded"
            assert not any(figure.done() for figure in figures)
        finally:
            may_draw.set()
    assert {figure.result().content for figure in figures} == {b"<svg/>"}


def test_a_library_replaces_rows_in_statements_of_a_bounded_size(lab, finish, monkeypatch):
    monkeypatch.setattr(results, "_RANKS_A_STATEMENT", 2)
    path = f"/v1/jobs/{(job_id := finish())}/biclusters"
    before = [bicluster["samples"] for bicluster in lab.items(path, limit=1000)]
    enrich(lab, job_id)
    assert len(before) > 2
    assert [bicluster["samples"] for bicluster in lab.items(path, limit=1000)] == before
