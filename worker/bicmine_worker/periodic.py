"""Run a duty again and again on a thread of its own."""

import logging
import threading
from collections.abc import Callable

from bicmine_store.store import Session, Store

log = logging.getLogger(__name__)

Duty = Callable[[Session], object]


def repeat(store: Store, duty: Duty, seconds: float, stop: threading.Event) -> threading.Thread:
    """Each run is a transaction. One that fails, as the database restarts, is only logged."""

    def loop() -> None:
        while not stop.is_set():
            try:
                with store.session() as session:
                    duty(session)
                    session.commit()
                if store.settings.heartbeat_file:
                    store.settings.heartbeat_file.touch()
            except Exception:
                log.exception("%s failed, and will run again", duty.__name__)
            stop.wait(seconds)

    thread = threading.Thread(target=loop, name=duty.__name__, daemon=True)
    thread.start()
    return thread
