"""A service in separate parts, with a job that lasts as long as a test needs."""

import contextlib
import signal

import psutil

from bicmine_store.workers import live_workers
from tests.programs import eventually

JOB = {"algorithm": "bibit", "z_score": 1.5}


class Scene:
    """An API and a BiBit worker that have run the job once, undisturbed, to give `expected`."""

    def __init__(self, site, matrix):
        self.site = site
        site.command("migrate")
        self.worker = self.start_worker()
        self.server = site.listen("api")
        self.api = site.client()
        self.dataset = self.api.upload(matrix)
        self.expected = self.outcome(self.submit())
        assert self.expected[0]["found"] > 100

    def start_worker(self):
        return self.site.start("worker", "--queues", "mpi")

    def submit(self):
        return self.api.submit(self.dataset, **JOB)

    def outcome(self, job):
        """The job's export and its rows. A repeated row would break the table's primary key."""
        self.api.wait(job, "succeeded")
        path = f"/v1/jobs/{job['id']}"
        return self.api.json(f"{path}/export"), self.api.items(f"{path}/biclusters", limit=1000)

    def check(self, job, attempts):
        assert self.outcome(job) == self.expected
        assert self.api.wait(job)["attempts"] == attempts

    def child(self):
        def living():
            children = psutil.Process(self.worker.pid).children()
            return [child for child in children if is_alive(child)]

        return eventually(living)[0]

    @contextlib.contextmanager
    def held_job(self):
        """A job that is running, and the paused child that has it, until the block ends."""
        child = self.child()
        child.suspend()
        try:
            yield self.api.wait(self.submit(), "running"), child
        finally:
            with contextlib.suppress(psutil.NoSuchProcess):
                child.send_signal(signal.SIGCONT)

    def workers(self):
        with self.site.store.session() as session:
            return live_workers(session)


def is_alive(process):
    try:
        return process.status() != psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return False


def all_end(processes):
    eventually(lambda: not any(map(is_alive, processes)), message="a process was left behind")
