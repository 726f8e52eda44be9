"""Who may use the service."""

from datetime import datetime
from typing import Literal

from sqlalchemy import Text
from sqlalchemy.orm import Mapped, mapped_column, relationship

from bicmine_store.models.base import Identified, Owned

Rights = Literal["read", "write", "admin"]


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
