"""Connect to Postgres or SQLite, and keep the schema current."""

import time
from collections.abc import Iterable, Sequence
from itertools import islice
from pathlib import Path
from typing import Any

import orjson
from sqlalchemy import Engine, create_engine, event, inspect, make_url, text
from sqlalchemy.dialects import postgresql, sqlite
from sqlalchemy.exc import OperationalError
from sqlalchemy.orm import Session

from bicmine_store.errors import SetupError
from bicmine_store.models import Base
from bicmine_store.settings import Settings

_PACKAGED = Path(__file__).with_name("migrations")
_MIGRATIONS = _PACKAGED if _PACKAGED.is_dir() else Path(__file__).parents[2] / "migrations"
_MIGRATION_LOCK = 0x6269636D
# SQLite's waiting writers try every 0.1 s, so each gets several chances.
_TURNS, _SECONDS_BETWEEN_TURNS = 5, 0.15


def connect(settings: Settings) -> Engine:
    url = make_url(settings.database_url or f"sqlite:///{settings.home / 'bicmine.sqlite'}")
    options: dict[str, Any] = {
        "json_serializer": lambda value: orjson.dumps(value).decode(),
        "json_deserializer": orjson.loads,
        "hide_parameters": True,
        "pool_size": 40,  # one for each of the API's threads; opened only when needed
        "max_overflow": 5,
    }
    if url.get_backend_name() == "sqlite":
        # A writer waits while another stores a large result.
        engine = create_engine(url, connect_args={"timeout": 120}, **options)
        event.listen(engine, "connect", _configure_sqlite)
        return engine
    return create_engine(url.set(drivername="postgresql+psycopg"), pool_pre_ping=True, **options)


def _configure_sqlite(connection: Any, _: Any) -> None:
    connection.execute("PRAGMA journal_mode = WAL")
    connection.execute("PRAGMA foreign_keys = ON")


def answers(engine: Engine) -> bool:
    try:
        with engine.connect() as connection:
            return bool(connection.scalar(text("SELECT 1")))
    except OperationalError:
        return False


def let_writers_through(engine: Engine) -> None:
    """Return once those who wait for SQLite's one write lock have had time to take it.

    Call it with no write open. Postgres locks rows, so there no writer holds up all others.
    """
    if engine.dialect.name == "sqlite":
        for _ in range(_TURNS):
            with engine.begin() as connection:
                connection.execute(text("BEGIN IMMEDIATE"))
            time.sleep(_SECONDS_BETWEEN_TURNS)


def migrate(engine: Engine) -> None:
    from alembic import command
    from alembic.config import Config

    with engine.begin() as connection:
        # One transaction, and one migrating process at a time.
        if engine.dialect.name == "postgresql":
            connection.execute(text(f"SELECT pg_advisory_xact_lock({_MIGRATION_LOCK})"))
        else:
            connection.execute(text("BEGIN IMMEDIATE"))
        config = Config(attributes={"connection": connection})
        config.set_main_option("script_location", str(_MIGRATIONS).replace("%", "%%"))
        command.upgrade(config, "head")


def is_current(engine: Engine) -> bool:
    """Migrations are numbered files, so this needs no import of Alembic, which is slow."""
    latest = max(path.name.split("_")[0] for path in _MIGRATIONS.glob("versions/[0-9]*.py"))
    with engine.connect() as connection:
        made = inspect(connection).has_table("alembic_version")
        current = connection.scalar(text("SELECT version_num FROM alembic_version")) if made else ""
    if current > latest:
        raise SetupError("the database was made by a newer bicmine: upgrade this one")
    return bool(current == latest)


def upsert(session: Session, table: type[Base]) -> postgresql.Insert | sqlite.Insert:
    """An INSERT that has `on_conflict_do_nothing` and `on_conflict_do_update`."""
    dialect = postgresql if session.get_bind().dialect.name == "postgresql" else sqlite
    statement: postgresql.Insert | sqlite.Insert = dialect.insert(table)
    return statement


def bulk_insert(session: Session, table: type[Base], rows: Iterable[Sequence[Any]]) -> None:
    """Stream rows into all of a table's columns, past the ORM. JSON comes as text."""
    connection = session.connection()
    columns = [f'"{column.name}"' for column in table.__table__.columns]
    target = f"{table.__tablename__} ({', '.join(columns)})"
    if connection.dialect.name == "postgresql":
        cursor: Any = connection.connection.cursor()
        with cursor, cursor.copy(f"COPY {target} FROM STDIN") as copy:
            for row in rows:
                copy.write_row(row)
        return
    remaining = iter(rows)
    while chunk := list(islice(remaining, 10_000)):
        marks = ", ".join("?" * len(columns))
        connection.exec_driver_sql(f"INSERT INTO {target} VALUES ({marks})", chunk)
