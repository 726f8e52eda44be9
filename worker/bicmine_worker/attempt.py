"""One attempt at a job: hand it to the child, keep the lease alive, and record how it ended."""

import logging
import os
import threading
from pathlib import Path
from typing import Any

from bicmine.sample_sheet import SampleSheet
from bicmine_store import leases, results
from bicmine_store.database import answers
from bicmine_store.leases import Lease
from bicmine_store.models import Job
from bicmine_store.store import Session, Store
from bicmine_worker.child import Order
from bicmine_worker.limits import Limits
from bicmine_worker.periodic import repeat
from bicmine_worker.warm_child import WarmChild

log = logging.getLogger(__name__)

_TICK_SECONDS = 0.25
_MOST_IDLE_BYTES = 2**30


class Attempt:
    def __init__(self, store: Store, lease: Lease, child: WarmChild, stopping: threading.Event):
        self.store, self.lease, self.child, self.stopping = store, lease, child, stopping
        self.stage, self.fraction = "starting", 0.0
        self.unwanted = threading.Event()

    def run(self) -> None:
        over = threading.Event()
        repeat(self.store, self._renew, _TICK_SECONDS, over)
        try:
            with self.store.files.scratch() as folder:
                order = self._order(folder)
                self._record(self._compute(order), order.out)
        except Exception as error:
            log.exception("attempt broke")
            self.child.replace()
            with self.store.session() as session:
                leases.give_back(session, self.lease.held, lost=_first_line(error))
                session.commit()
        finally:
            over.set()

    def _renew(self, session: Session) -> None:
        if not leases.renew(session, self.lease, self.stage, self.fraction):
            self.unwanted.set()

    def _order(self, folder: Path) -> Order:
        files, resources = self.store.files, self.store.settings.resources
        with self.store.session() as session:
            job = session.get_one(Job, self.lease.job_id)
            sheet = job.dataset.sample_sheet
            return Order(
                algorithm=job.algorithm,
                parameters=job.parameters,
                dataset=files.path(job.dataset.file),
                source=job.dataset.source,
                sample_sheet=SampleSheet(**sheet) if sheet else None,
                libraries=[files.path(library.file) for library in job.libraries],
                resources=resources.model_copy(update={"scratch": resources.scratch or folder}),
                out=folder / "result.npz",
            )

    def _compute(self, order: Order) -> dict[str, Any]:
        """Return the child's last event."""
        self.child.send(order)
        log.info("attempt started")
        limits = Limits(self.store.settings, self.child)
        while not (self.unwanted.is_set() or self.stopping.is_set()):
            os.utime(order.out.parent)  # in use, so not to be swept
            if reason := limits.broken():
                return {"event": "over a limit", "error": reason}
            event = self.child.next_event(_TICK_SECONDS / 2)
            if event and event["event"] == "progress":
                self.stage, self.fraction = event["stage"], event["fraction"]
            elif event:
                return event
        return {"event": "interrupted"}

    def _record(self, event: dict[str, Any], result_file: Path) -> None:
        outcome, held = event["event"], self.lease.held
        log.info("attempt ended", extra={"outcome": outcome, "error": event.get("error")})
        if outcome not in ("done", "refused") or self.child.memory() > _MOST_IDLE_BYTES:
            self.child.replace()
        # Hours of work are not thrown away because the database is restarting just now.
        while not (answers(self.store.engine) or self.stopping.wait(_TICK_SECONDS)):
            pass
        with self.store.session() as session:
            if outcome == "done":
                self.stage, self.fraction = "storing", 0
                if not results.accept(session, self.lease, result_file):
                    session.rollback()
                    leases.give_back(session, held)
            elif outcome in ("refused", "over a limit"):
                leases.end(session, held, "failed", error=event["error"])
            else:
                leases.give_back(session, held, lost=event.get("error"))
            session.commit()


def _first_line(error: Exception) -> str:
    return f"{type(error).__name__}: {error}".splitlines()[0]
