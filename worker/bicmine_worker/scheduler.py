"""The scheduler: duties that no request starts. Several may run at once."""

import logging
import signal
import threading

from bicmine_store import idempotency, leases, schedules, webhooks
from bicmine_store.models import now
from bicmine_store.store import Session, Store
from bicmine_worker.periodic import Duty, repeat
from bicmine_worker.webhooks import Sender

log = logging.getLogger(__name__)


def fire_schedules(session: Session) -> None:
    """Each in a transaction of its own, so that one that breaks holds up no other."""
    for schedule in schedules.due(session, now()):
        try:
            with session.store.session() as own:
                schedules.fire(own, own.merge(schedule, load=False), now())
                own.commit()
        except Exception:
            log.exception("schedule %s did not fire, and will be tried again", schedule.id)


def forget_old_records(session: Session) -> None:
    idempotency.forget_old_answers(session)
    webhooks.forget_old_deliveries(session)
    schedules.forget_idle_runs(session)


def tidy(session: Session) -> None:
    """Remove leftovers. Nothing that a user stored expires."""
    session.store.broker.sweep()
    session.store.files.sweep(session)
    session.free_files_later()


SECONDS_BETWEEN_RUNS: dict[Duty, float] = {
    leases.sweep: 2,
    tidy: 600,
    fire_schedules: 1,
    Sender().send_webhooks: 0.25,
    forget_old_records: 600,
}


def run_scheduler(store: Store) -> None:
    """Work until SIGTERM or SIGINT."""
    stop = threading.Event()
    for number in (signal.SIGTERM, signal.SIGINT):
        signal.signal(number, lambda *_: stop.set())
    threads = [repeat(store, duty, seconds, stop) for duty, seconds in SECONDS_BETWEEN_RUNS.items()]
    for thread in threads:
        thread.join()
