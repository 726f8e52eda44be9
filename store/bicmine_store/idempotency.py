"""The answers to requests that came with an Idempotency-Key.

An answer is written in the transaction that does the request's work, and only if the key has none
yet. That alone makes the work happen once. The claim that comes before it only tells a repeat that
the first is still in flight, so it may safely lapse when its server dies.
"""

from dataclasses import asdict, dataclass
from datetime import timedelta

from sqlalchemy import delete

from bicmine.errors import InputError
from bicmine_store.database import upsert
from bicmine_store.errors import InFlightError
from bicmine_store.models import Answer, now
from bicmine_store.store import Session

_KEPT = timedelta(days=30)
_KEY = ["project_id", "key"]
_IN_FLIGHT = "a request with this Idempotency-Key is in flight: send it again in a moment"


@dataclass(frozen=True)
class KeyedRequest:
    project_id: str
    key: str
    fingerprint: str


def claim(session: Session, request: KeyedRequest) -> Answer | None:
    """The earlier answer, or None if the work is the caller's to do. Commit before doing it."""
    earlier = session.get(Answer, (request.project_id, request.key))
    if earlier is None or (earlier.body is None and earlier.expires_at < now()):
        lapse = now() + timedelta(seconds=session.store.settings.lease_seconds)
        row = asdict(request) | {"expires_at": lapse}
        lapsed = Answer.body.is_(None) & (Answer.expires_at < now())
        insert = upsert(session, Answer).values(row)
        take = insert.on_conflict_do_update(index_elements=_KEY, set_=row, where=lapsed)
        if session.scalar(take.returning(Answer.key)) is None:
            raise InFlightError(_IN_FLIGHT)
        return None
    if earlier.fingerprint != request.fingerprint:
        raise InputError(
            "this Idempotency-Key was used for a different request: send that one again, or "
            "use a new key"
        )
    if earlier.body is None:
        raise InFlightError(_IN_FLIGHT)
    return earlier


def record(session: Session, request: KeyedRequest, body: bytes, location: str | None) -> None:
    """Keep the answer. If a repeat has overtaken this request, this raises: roll back."""
    row = asdict(request) | {"body": body, "location": location, "expires_at": now() + _KEPT}
    insert = upsert(session, Answer).values(row)
    first = insert.on_conflict_do_update(index_elements=_KEY, set_=row, where=Answer.body.is_(None))
    if session.scalar(first.returning(Answer.key)) is None:
        raise InFlightError(_IN_FLIGHT)


def release(session: Session, request: KeyedRequest) -> None:
    """A refused request made nothing, so its key is free for the mended one."""
    session.execute(delete(Answer).filter_by(**asdict(request)).where(Answer.body.is_(None)))


def forget_old_answers(session: Session) -> None:
    session.execute(delete(Answer).where(Answer.expires_at < now()))
