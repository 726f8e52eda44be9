"""Steps that the tests share, some of them behind the API."""

import random
import threading
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager

import pytest
import uvicorn

from bicmine_api.app import create_app
from bicmine_store import database, leases
from bicmine_store.models import Job
from tests.programs import eventually
from tests.services import expect

on_postgres = pytest.mark.parametrize("idle", ["postgres"], indirect=True)


def matrix(seed=0, samples=16):
    draw = random.Random(seed)
    rows = [["gene", *(f"s{j}" for j in range(samples))]]
    rows += [[f"g{i}", *(f"{draw.gauss(8, 1):.2f}" for _ in range(samples))] for i in range(24)]
    return "".join("\t".join(row) + "\n" for row in rows)


MATRIX = matrix()


@contextmanager
def api_only(site):
    """Serve REST from a thread of this process. No job runs, and no webhook is sent."""
    database.migrate(site.store.engine)
    config = uvicorn.Config(create_app(site.store), port=site.port, log_config=None, loop="asyncio")
    server = uvicorn.Server(config)
    thread = threading.Thread(target=server.run, daemon=True)
    thread.start()
    with site:
        try:
            eventually(lambda: server.started)
            yield site
        finally:
            server.should_exit = True
            thread.join(60)


def upload(api, text=MATRIX, **fields):
    return expect(201, api.post("/v1/datasets", files={"file": ("m.tsv", text)}, data=fields))


def job_on(dataset, **fields):
    return {"dataset_id": dataset["id"], "algorithm": "ccs", **fields}


def submit_batch(api, dataset, size, **fields):
    return expect(202, api.post("/v1/batches", json={"jobs": [job_on(dataset)] * size, **fields}))


def end_job(site, job_id, state, **values):
    """What a worker does last."""
    with site.store.session() as session:
        leases.end(session, Job.id == job_id, state, **values)
        session.commit()


def at_once(count, work):
    """The results of `work(0)`, `work(1)` and so on, started together."""
    barrier = threading.Barrier(count)

    def when_all_are_ready(number):
        barrier.wait(60)
        return work(number)

    with ThreadPoolExecutor(count) as pool:
        return list(pool.map(when_all_are_ready, range(count)))
