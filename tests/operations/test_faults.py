"""Whatever breaks, each accepted job ends once and correct, or fails with a reason."""

import signal
import time
from concurrent.futures import ThreadPoolExecutor

import pytest

from tests.operations.scene import Scene, all_end
from tests.programs import eventually
from tests.servers import Postgres, Redis
from tests.services import Site, expect


@pytest.fixture(scope="module")
def servers():
    """Of this file's own, since it restarts them."""
    with Postgres() as postgres, Redis() as redis:
        yield postgres, redis


@pytest.fixture(scope="module")
def scene(servers, tmp_path_factory, small_matrix):
    """Each test leaves it with one API and one worker."""
    postgres, redis = servers
    urls = {"database_url": postgres.new_url(), "broker_url": redis.new_url()}
    with Site(tmp_path_factory.mktemp("faults"), lease_seconds=5, **urls) as site:
        yield Scene(site, small_matrix)


def test_a_killed_child_costs_one_attempt(scene):
    with scene.held_job() as (job, child):
        child.kill()
    scene.check(job, attempts=2)


def test_a_job_whose_child_always_dies_fails_with_the_reason(scene):
    with scene.held_job() as (job, child):
        for attempt in (2, 3):
            child.kill()
            all_end([child])
            child = scene.child()
            child.suspend()  # long before it has started up
            scene.await_attempt(job, attempt)
        child.kill()
    assert "gave up after 3 attempts" in (error := scene.api.wait(job, "failed")["error"])
    assert "SIGKILL" in error


def test_a_killed_worker_takes_its_child_along_and_another_finishes_the_job(scene):
    with scene.held_job() as (job, child):
        scene.worker.kill()
        scene.worker = scene.start_worker()
    all_end([child])
    scene.check(job, attempts=2)


def test_a_worker_that_is_told_to_stop_hands_its_job_back(scene):
    with scene.held_job() as (job, child):
        scene.worker.terminate()
        assert scene.worker.wait(60) == 0
        all_end([child])
    assert scene.api.json(f"/v1/jobs/{job['id']}")["state"] == "queued"
    scene.worker = scene.start_worker()
    scene.check(job, attempts=2)


def test_a_job_outlives_a_killed_api_and_scheduler(scene):
    scheduler = scene.site.start("scheduler")
    with scene.held_job() as (job, _):
        scene.server.kill()
        scene.server.wait()
        scene.server = scene.site.listen("api")
        scheduler.kill()
    scene.check(job, attempts=1)
    scene.check(scene.submit(), attempts=1)


def test_jobs_outlive_a_flushed_redis(scene, servers):
    with scene.held_job() as (running, _):
        queued = scene.submit()
        eventually(lambda: servers[1].client.llen("mpi"))
        servers[1].client.flushall()
    for job in (running, queued, scene.submit()):
        scene.check(job, attempts=1)


def test_a_job_that_is_submitted_while_redis_is_down_runs_when_it_is_back(scene, servers):
    servers[1].stop()
    job = scene.submit()
    servers[1].start()
    scene.check(job, attempts=1)


def test_jobs_outlive_a_restart_of_postgres(scene, servers):
    with scene.held_job() as (running, _):
        queued = scene.submit()
        servers[0].stop()
    expect(503, scene.api.get("/v1/jobs"))
    expect(503, scene.api.get("/readyz"))
    expect(200, scene.api.get("/healthz"))
    servers[0].start()
    assert scene.outcome(running) == scene.outcome(queued) == scene.expected


def test_a_frozen_worker_that_wakes_cannot_end_a_job_that_is_no_longer_its(scene):
    frozen = scene.worker
    with scene.held_job() as (job, _):
        frozen.send_signal(signal.SIGSTOP)
    try:
        scene.worker = scene.start_worker()
        finished = scene.api.wait(job, "succeeded")
    finally:
        frozen.send_signal(signal.SIGCONT)
    eventually(lambda: [worker.job_id for worker in scene.workers()] == [None, None])
    frozen.terminate()
    frozen.wait(60)
    assert scene.api.wait(job) == finished
    scene.check(job, attempts=2)


def test_a_job_that_outlasts_the_visibility_timeout_runs_once(scene, servers, monkeypatch):
    (scene.site.folder / "impatient.py").write_text(
        "broker_transport_options = {'visibility_timeout': 1}"
    )
    monkeypatch.setenv("CELERY_CONFIG_MODULE", "impatient")
    monkeypatch.setenv("PYTHONPATH", str(scene.site.folder))
    with scene.held_job() as (job, _):
        [message] = servers[1].client.hkeys("unacked")
        other = scene.start_worker()
        eventually(lambda: not servers[1].client.hexists("unacked", message))  # delivered again
        eventually(lambda: not servers[1].client.llen("mpi"))
    scene.check(job, attempts=1)
    other.terminate()
    other.wait(60)


def test_a_cancel_that_races_completion_ends_one_way_or_the_other(scene):
    def race(delay):
        job = scene.submit()
        time.sleep(delay)
        return job, scene.api.post(f"/v1/jobs/{job['id']}/cancel").status_code

    start = time.monotonic()
    scene.api.wait(scene.submit())
    seconds = time.monotonic() - start
    with ThreadPoolExecutor(2) as pool:
        races = list(pool.map(race, [seconds * step / 4 for step in range(8, -1, -1)]))
    for job, status in races:
        if status == 409:
            scene.check(job, attempts=1)
        else:
            assert scene.api.wait(job, "cancelled")["found"] is None
            expect(409, scene.api.get(f"/v1/jobs/{job['id']}/biclusters"))
