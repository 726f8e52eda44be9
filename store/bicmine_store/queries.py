"""Find a project's rows: one by id, or a page of them."""

import re
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cache
from typing import Any, Generic, TypeVar

from sqlalchemy import Select, bindparam, inspect, select, update
from sqlalchemy.orm import joinedload, lazyload

from bicmine_store.errors import NotFoundError
from bicmine_store.models import Labelled, Owned, Tag
from bicmine_store.models.base import ID_PATTERN, Identified
from bicmine_store.store import Session

Item = TypeVar("Item")
Row = TypeVar("Row", bound=Identified)
OwnedRow = TypeVar("OwnedRow", bound=Owned)
LabelledRow = TypeVar("LabelledRow", bound=Labelled)


@dataclass(frozen=True)
class Page(Generic[Item]):
    items: list[Item]
    next_cursor: str | None


def of_project(table: type[OwnedRow], project_id: str) -> Select[OwnedRow]:
    return select(table).where(table.project_id == project_id)


def one(session: Session, table: type[Row], rows: Select[Row], row_id: str) -> Row:
    """The row of `rows` that has this id."""
    return _found(session, table, rows.where(table.id == row_id), row_id=row_id)


def owned(
    session: Session, table: type[OwnedRow], project_id: str, row_id: str, *, lists: bool = False
) -> OwnedRow:
    """With `lists`, its tags and libraries come in the same query."""
    query = _owned(table, lists)
    row: OwnedRow = _found(session, table, query, project_id=project_id, row_id=row_id)
    return row


@cache
def _owned(table: Any, lists: bool) -> Select[Any]:
    """Nearly every request runs this, and building a query takes longer than running it."""
    which = table.project_id == bindparam("project_id"), table.id == bindparam("row_id")
    joined = [r.class_attribute for r in inspect(table).relationships if lists and r.uselist]
    return select(table).where(*which).options(lazyload("*"), *map(joinedload, joined))


def _found(session: Session, table: type[Row], query: Select[Row], **values: str) -> Row:
    row_id = values["row_id"]
    is_id = re.fullmatch(ID_PATTERN, row_id)
    row = session.scalars(query, values).unique().first() if is_id else None
    if row is None:
        raise NotFoundError(f"this project has no {table.__name__.lower()} {row_id!r}")
    return row


def lock(session: Session, row: Identified) -> None:
    """Keep other writers from the row until the transaction ends, and read it afresh.

    An UPDATE that changes nothing does this on SQLite too, which has no FOR UPDATE.
    """
    table = type(row)
    touch = update(table).where(table.id == row.id).values(created_at=table.created_at)
    if session.scalar(touch.returning(table.id)) is None:
        raise NotFoundError(f"the {table.__name__.lower()} {row.id!r} was just deleted")
    session.refresh(row)


def labelled(
    table: type[LabelledRow], project_id: str, tags: list[str], external_reference: str | None
) -> Select[LabelledRow]:
    """The project's rows that have all of the tags, and the reference if one is given."""
    rows = of_project(table, project_id)
    for tag in tags:
        rows = rows.where(table.tag_rows.any(Tag.name == tag))
    return matching(rows, external_reference=external_reference)


def matching(rows: Select[Row], **values: Any) -> Select[Row]:
    """Filter on each value that is not None."""
    return rows.filter_by(**{name: value for name, value in values.items() if value is not None})


def page(
    session: Session, table: type[Row], rows: Select[Row], limit: int, cursor: str | None
) -> Page[Row]:
    """Newest first."""
    if cursor is not None:
        rows = rows.where(table.id < cursor)
    items = list(session.scalars(rows.order_by(table.id.desc()).limit(limit + 1)))
    return Page(items[:limit], items[limit - 1].id if len(items) > limit else None)


def slice_page(items: Sequence[Item], limit: int, start: int) -> Page[Item]:
    """A page of a list that never changes, so that its cursor can be a position."""
    end = start + limit
    return Page(list(items[start:end]), str(end) if end < len(items) else None)
