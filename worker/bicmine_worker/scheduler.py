"""The scheduler: duties that no request starts. Several may run at once."""

import signal
import threading

from bicmine_store import leases
from bicmine_store.store import Session, Store
from bicmine_worker.periodic import Duty, repeat


def tidy(session: Session) -> None:
    """Remove leftovers. Nothing that a user stored expires."""
    session.store.broker.sweep()
    session.store.files.sweep(session)
    session.free_files_later()


SECONDS_BETWEEN_RUNS: dict[Duty, float] = {leases.sweep: 2, tidy: 600}


def run_scheduler(store: Store) -> None:
    """Work until SIGTERM or SIGINT."""
    stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stop.set())
    threads = [repeat(store, duty, seconds, stop) for duty, seconds in SECONDS_BETWEEN_RUNS.items()]
    for thread in threads:
        thread.join()
