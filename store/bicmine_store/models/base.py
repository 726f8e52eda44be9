"""What the tables have in common."""

import secrets
import time
from collections.abc import Iterable
from datetime import UTC, datetime
from typing import Any, ClassVar

from sqlalchemy import JSON, DateTime, Dialect, ForeignKey, MetaData, Text, TypeDecorator
from sqlalchemy.orm import DeclarativeBase, Mapped, declared_attr, mapped_column, relationship

ID_PATTERN = "^[0-9a-f]{32}$"


def new_id() -> str:
    """Ids sort by age, so a list's cursor is just its last id."""
    return f"{time.time_ns():016x}{secrets.token_hex(8)}"


def now() -> datetime:
    return datetime.now(UTC)


class Moment(TypeDecorator[datetime]):
    """A time in UTC, on SQLite too, which keeps no zone."""

    impl = DateTime(timezone=True)
    cache_ok = True

    def process_bind_param(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.astimezone(UTC)

    def process_result_value(self, value: datetime | None, dialect: Dialect) -> datetime | None:
        return value and value.replace(tzinfo=value.tzinfo or UTC).astimezone(UTC)


class Base(DeclarativeBase):
    metadata = MetaData(
        naming_convention={
            "pk": "pk_%(table_name)s",
            "fk": "fk_%(table_name)s_%(column_0_N_name)s",
            "uq": "uq_%(table_name)s_%(column_0_N_name)s",
            "ix": "ix_%(table_name)s_%(column_0_N_name)s",
        }
    )
    type_annotation_map: ClassVar = {
        str: Text,
        datetime: Moment,
        dict[str, Any]: JSON(none_as_null=True),
        list[str]: JSON(none_as_null=True),
    }


class Identified(Base):
    __abstract__ = True

    id: Mapped[str] = mapped_column(primary_key=True, default=new_id, sort_order=-2)
    created_at: Mapped[datetime] = mapped_column(default=now, sort_order=-1)


class Owned(Identified):
    """A row that only its project may see."""

    __abstract__ = True

    project_id: Mapped[str] = mapped_column(ForeignKey("projects.id"), index=True, sort_order=-1)


class Tag(Base):
    """A tag on one dataset, job or batch."""

    __tablename__ = "tags"

    id: Mapped[int] = mapped_column(primary_key=True)
    name: Mapped[str] = mapped_column(index=True)
    dataset_id: Mapped[str | None] = mapped_column(
        ForeignKey("datasets.id", ondelete="CASCADE"), index=True
    )
    job_id: Mapped[str | None] = mapped_column(
        ForeignKey("jobs.id", ondelete="CASCADE"), index=True
    )
    batch_id: Mapped[str | None] = mapped_column(
        ForeignKey("batches.id", ondelete="CASCADE"), index=True
    )


class Labelled(Owned):
    """A row that its owner can find again by tags, or by the id that it has in their own system."""

    __abstract__ = True

    external_reference: Mapped[str | None] = mapped_column(index=True)

    @declared_attr
    def tag_rows(cls) -> Mapped[list[Tag]]:
        return relationship(Tag, cascade="all, delete-orphan", lazy="selectin", order_by=Tag.name)

    @property
    def tags(self) -> list[str]:
        return [tag.name for tag in self.tag_rows]

    @tags.setter
    def tags(self, names: Iterable[str]) -> None:
        self.tag_rows = [Tag(name=name) for name in sorted(set(names))]
