"""Which workers are alive, and so which queues are served."""

from datetime import timedelta
from typing import Any

from sqlalchemy import Select, delete, select

from bicmine_store.database import upsert
from bicmine_store.models import Worker, now
from bicmine_store.store import Session


def announce(session: Session, worker_id: str, **facts: Any) -> None:
    """Say that a worker is alive for one more lease."""
    facts["expires_at"] = now() + timedelta(seconds=session.store.settings.lease_seconds)
    row = upsert(session, Worker).values(id=worker_id, **facts)
    session.execute(row.on_conflict_do_update(index_elements=["id"], set_=facts))


def retire(session: Session, worker_id: str) -> None:
    """Forget this worker, and any that died unannounced."""
    session.execute(delete(Worker).where((Worker.id == worker_id) | (Worker.expires_at < now())))


def alive() -> Select[Worker]:
    return select(Worker).where(Worker.expires_at > now())


def live_workers(session: Session) -> list[Worker]:
    return list(session.scalars(alive()))


def served_queues(session: Session) -> set[str]:
    return {queue for worker in live_workers(session) for queue in worker.queues}
