"""What a project may hold and queue. The operator sets both limits, for every project alike.

A check holds the project's row until the transaction ends, so that two requests cannot both take
the last of the room.
"""

from pathlib import Path

from sqlalchemy import CompoundSelect, func, select, union

from bicmine.errors import LimitError
from bicmine.source import sha256
from bicmine_store.errors import QueueFullError
from bicmine_store.models import Dataset, Job, Library, Project, StoredFile
from bicmine_store.queries import lock
from bicmine_store.store import Session


def queued_jobs(session: Session, project_id: str) -> int:
    queued = select(func.count()).where(Job.project_id == project_id, Job.state == "queued")
    return session.scalars(queued).one()


def stored_bytes(session: Session, project_id: str, except_digest: str = "") -> int:
    """The size of the project's matrices, libraries and results. Equal files count once."""
    own: CompoundSelect[str | None] = union(
        select(Dataset.file).filter_by(project_id=project_id),
        select(Library.file).filter_by(project_id=project_id),
        select(Job.result_file).filter_by(project_id=project_id),
    )
    counted = StoredFile.digest.in_(own) & (StoredFile.digest != except_digest)
    return int(session.scalar(select(func.sum(StoredFile.size)).where(counted)) or 0)


def queue_room(session: Session, project_id: str) -> int:
    """How many more jobs the project may queue."""
    lock(session, session.get_one(Project, project_id))
    return max(0, session.store.settings.max_queued_jobs - queued_jobs(session, project_id))


def check_jobs(session: Session, project_id: str, count: int) -> None:
    """Refuse more jobs if the queue has no room for them, or the storage none for results."""
    limit = session.store.settings.max_queued_jobs
    if count > limit:
        raise LimitError(f"{count:,} jobs are more than the {limit:,} that a project may queue")
    if count > (room := queue_room(session, project_id)):
        raise QueueFullError(
            f"the project may have {limit:,} queued jobs, and has room for {room:,} more, not "
            f"{count:,}: wait for some to start, or cancel some"
        )
    if session.store.settings.max_stored_bytes is not None:
        _check_bytes(session, stored_bytes(session, project_id))


def check_file(session: Session, project_id: str | None, file: Path) -> None:
    """Refuse a file that would take a project past its storage. The site's own files are free."""
    if project_id is not None and session.store.settings.max_stored_bytes is not None:
        digest = sha256(file)
        lock(session, session.get_one(Project, project_id))
        _check_bytes(session, stored_bytes(session, project_id, digest) + file.stat().st_size)


def _check_bytes(session: Session, needed: int) -> None:
    limit = session.store.settings.max_stored_bytes
    if limit is not None and needed > limit:
        raise LimitError(
            f"the project needs {needed:,} bytes of storage, and its quota is {limit:,}: delete "
            "datasets or jobs, or ask the operator to raise BICMINE_MAX_STORED_BYTES"
        )
