"""Projects, and the keys that open them."""

import hashlib
import secrets
from datetime import MAXYEAR, datetime

from sqlalchemy import ColumnElement, bindparam, or_, select

from bicmine.errors import InputError
from bicmine_store.database import upsert
from bicmine_store.errors import ForbiddenError, NotFoundError
from bicmine_store.models import Key, Project, Rights, now
from bicmine_store.queries import lock
from bicmine_store.store import Session

_PREFIX = "bm_"
_VALID = select(Key).where(
    Key.revoked_at.is_(None),
    or_(Key.expires_at.is_(None), Key.expires_at > bindparam("now", callable_=now)),
)
_BY_DIGEST = _VALID.where(Key.digest == bindparam("digest"))


def ensure_project(session: Session, name: str) -> Project:
    session.execute(upsert(session, Project).values(name=name).on_conflict_do_nothing())
    return project_named(session, name)


def project_named(session: Session, name: str) -> Project:
    project = session.scalar(select(Project).filter_by(name=name))
    if project is None:
        raise NotFoundError(f"there is no project {name!r}: `bicmine keys create` makes one")
    return project


def create_key(
    session: Session,
    project_id: str,
    *,
    name: str = "",
    rights: Rights = "write",
    expires_at: datetime | None = None,
) -> tuple[Key, str]:
    """Return the row, and the key itself, which cannot be had again."""
    if expires_at is not None and expires_at <= now():
        raise InputError("expires_at is in the past")
    if expires_at is not None and expires_at.year == MAXYEAR:
        raise InputError("expires_at is too far off: leave it out for a key that never expires")
    secret = _PREFIX + secrets.token_urlsafe(32)
    key = Key(
        project_id=project_id,
        name=name,
        start=secret[: len(_PREFIX) + 5],
        digest=_digest(secret),
        rights=rights,
        expires_at=expires_at,
    )
    session.add(key)
    session.flush()
    return key, secret


def revoke(session: Session, key: Key) -> None:
    """The key stops working at once, and stays in the list. Repeatable."""
    lock(session, key)
    key.revoked_at = key.revoked_at or now()


def require_admin(key: Key) -> None:
    if key.rights != "admin":
        raise ForbiddenError("only an admin key may see or change keys and webhooks")


def key_for(session: Session, secret: str) -> Key | None:
    return session.scalar(_BY_DIGEST, {"digest": _digest(secret)})


def valid_key(session: Session, which: ColumnElement[bool]) -> Key | None:
    """The key, unless it is revoked or has expired."""
    return session.scalar(_VALID.where(which))


def _digest(secret: str) -> str:
    # A key is 256 random bits, so a slow password hash would add nothing.
    return hashlib.sha256(secret.encode()).hexdigest()
