"""Alembic's entry point. `bicmine migrate` passes a connection; the `alembic` command does not."""

from typing import Any, Literal

from alembic import context
from sqlalchemy import Connection

from bicmine_store.models import Base
from bicmine_store.models.base import Moment
from bicmine_store.store import Store


def render_item(kind: str, item: Any, _: Any) -> str | Literal[False]:
    """A migration names only SQLAlchemy's own types, so that it outlives changes to ours."""
    return "sa.DateTime(timezone=True)" if kind == "type" and isinstance(item, Moment) else False


def run(connection: Connection) -> None:
    context.configure(
        connection, target_metadata=Base.metadata, render_as_batch=True, render_item=render_item
    )
    with context.begin_transaction():
        context.run_migrations()


if given := context.config.attributes.get("connection"):
    run(given)
else:
    with Store().engine.begin() as own:
        run(own)
