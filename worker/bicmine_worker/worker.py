"""A Celery worker that runs one job at a time, with all the threads that it is given."""

import socket
import threading
from collections.abc import Sequence
from typing import Any

from celery import signals

from bicmine_store import leases, workers
from bicmine_store.broker import RUN_JOBS
from bicmine_store.models import new_id
from bicmine_store.store import Session, Store
from bicmine_worker.attempt import Attempt
from bicmine_worker.periodic import repeat
from bicmine_worker.warm_child import WarmChild


class Worker:
    def __init__(self, store: Store, queues: Sequence[str]) -> None:
        self.store, self.queues = store, list(queues)
        self.id = new_id()
        self.device: str | None = None
        self.job_id: str | None = None
        self.stopping = threading.Event()
        self.child = WarmChild(queues)

    def run(self) -> int:
        """Work until SIGTERM or SIGINT, and return the exit status."""
        celery = self.store.broker.celery
        celery.task(name=RUN_JOBS, shared=False)(lambda: self.run_jobs())
        signals.worker_shutting_down.connect(self._on_shutdown)
        beat = min(2, self.store.settings.lease_seconds / 4)
        duties = [
            repeat(self.store, self._announce, beat, self.stopping),
            repeat(self.store, leases.sweep, beat, self.stopping),
        ]
        consumer = celery.Worker(
            hostname=f"{self.id}@{socket.gethostname()}",
            queues=self.queues,
            pool_cls="solo",
            concurrency=1,
            quiet=True,
            redirect_stdouts=False,
            without_gossip=True,
            without_mingle=True,
            without_heartbeat=True,
        )
        try:
            consumer.start()
        finally:
            self.stopping.set()
            self.child.stop()
            for duty in duties:
                duty.join(beat)
            with self.store.session() as session:
                workers.retire(session, self.id)
                session.commit()
        return int(consumer.exitcode or 0)

    def run_jobs(self) -> None:
        """Whatever the message was sent for, take jobs from the table until none is left."""
        while not self.stopping.is_set():
            with self.store.session() as session:
                lease = leases.claim(session, self.queues)
                session.commit()
            if lease is None:
                return
            self.job_id = lease.job_id
            try:
                Attempt(self.store, lease, self.child, self.stopping).run()
            finally:
                self.job_id = None

    def _announce(self, session: Session) -> None:
        workers.announce(
            session,
            self.id,
            host=socket.gethostname(),
            queues=self.queues,
            threads=self.store.settings.threads,
            device=self.device,
            job_id=self.job_id,
        )

    def _on_shutdown(self, **_: Any) -> None:
        self.stopping.set()
