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
        def started():
            with contextlib.suppress(psutil.NoSuchProcess):
                children = psutil.Process(self.worker.pid).children()
                return [child for child in children if "bicmine_worker.child" in child.cmdline()]

        return eventually(started)[0]

    def await_attempt(self, job, number):
        """A claim shows earlier, when a child that dies would still be replaced at no cost."""
        facts = '"attempt started"', job["id"], f'"attempt": {number},'

        def logged():
            lines = self.site.log.read_text().splitlines()
            return any(all(fact in line for fact in facts) for line in lines)

        eventually(logged)

    @contextlib.contextmanager
    def held_job(self):
        """A job that is running, and the paused child that has it, until the block ends."""
        child = self.child()
        child.suspend()
        try:
            job = self.api.wait(self.submit(), "running")
            self.await_attempt(job, 1)
            yield job, child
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
