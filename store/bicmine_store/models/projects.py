"""Who may use the service."""

from datetime import datetime
from typing import Literal

from sqlalchemy import ForeignKey, Text
from sqlalchemy.orm import Mapped, mapped_column, relationship

from bicmine_store.models.base import Base, Identified, Owned, now

Rights = Literal["read", "write", "admin"]
KeyState = Literal["valid", "expired", "revoked"]


class Site(Identified):
    """One row, made by the first migration. `secret` signs cookies and links."""

    __tablename__ = "site"

    secret: Mapped[str]


class Project(Identified):
    __tablename__ = "projects"

    name: Mapped[str] = mapped_column(unique=True)


class Key(Owned):
    """The key itself is never kept: only its hash, and a start by which people can tell it."""

    __tablename__ = "keys"

    name: Mapped[str]
    start: Mapped[str]
    digest: Mapped[str] = mapped_column(unique=True)
    rights: Mapped[Rights] = mapped_column(Text)
    expires_at: Mapped[datetime | None]
    revoked_at: Mapped[datetime | None]

    project: Mapped[Project] = relationship(lazy="joined")

    @property
    def state(self) -> KeyState:
        if self.revoked_at:
            return "revoked"
        return "expired" if self.expires_at and self.expires_at <= now() else "valid"


class Answer(Base):
    """The answer to the request that had this Idempotency-Key. In flight, it has no `body`."""

    __tablename__ = "answers"

    project_id: Mapped[str] = mapped_column(ForeignKey(Project.id), primary_key=True)
    key: Mapped[str] = mapped_column(primary_key=True)
    fingerprint: Mapped[str]
    body: Mapped[bytes | None]
    location: Mapped[str | None]
    expires_at: Mapped[datetime] = mapped_column(index=True)
