"""A Celery worker that runs one job at a time, with all the threads that it is given."""

import logging
import socket
import threading
from collections.abc import Sequence
from typing import Any

from celery import signals
from structlog.contextvars import bound_contextvars

from bicmine.ccs.gpu.device import GpuError
from bicmine_store import leases, workers
from bicmine_store.broker import RUN_JOBS
from bicmine_store.models import new_id
from bicmine_store.store import Session, Store
from bicmine_worker.attempt import Attempt
from bicmine_worker.gpu import checked_gpu
from bicmine_worker.periodic import repeat
from bicmine_worker.warm_child import WarmChild

log = logging.getLogger(__name__)


def _usable(queues: Sequence[str]) -> tuple[list[str], str | None]:
    """The queues that this machine can serve, and the name of its GPU if it serves that one."""
    if "gpu" not in queues:
        return list(queues), None
    try:
        return list(queues), checked_gpu()
    except GpuError as error:
        if not (others := [queue for queue in queues if queue != "gpu"]):
            raise
        log.info("not serving the gpu queue: %s", error)
        return others, None


def _keep_our_logging(**_: Any) -> None:
    """Celery leaves logging alone if this signal has a receiver."""


class Worker:
    def __init__(self, store: Store, queues: Sequence[str]) -> None:
        self.store, self.id = store, new_id()
        self.queues, self.device = _usable(queues)
        self.job_id: str | None = None
        self.stopping = threading.Event()
        self.child = WarmChild(self.queues, store.settings.threads)

    def run(self) -> int:
        """Work until SIGTERM or SIGINT, and return the exit status."""
        celery = self.store.broker.celery

        def run_jobs() -> None:  # Celery takes a plain function, and no method
            self.run_jobs()

        celery.task(run_jobs, name=RUN_JOBS, shared=False)
        signals.setup_logging.connect(_keep_our_logging)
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
                with bound_contextvars(job_id=lease.job_id, attempt=lease.attempt):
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
