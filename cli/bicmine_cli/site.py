"""Open the service's database for the commands that run or manage a server."""

from collections.abc import Iterator
from contextlib import contextmanager

import click
from pydantic import ValidationError
from sqlalchemy.exc import ArgumentError, OperationalError

from bicmine_store import database
from bicmine_store.errors import RefusalError
from bicmine_store.store import Session, Store


@contextmanager
def _explained() -> Iterator[None]:
    try:
        yield
    except RefusalError as error:
        raise click.ClickException(str(error)) from error
    except ValidationError as error:
        faults = (f"BICMINE_{str(f['loc'][0]).upper()}: {f['msg']}" for f in error.errors())
        raise click.ClickException("; ".join(faults)) from error
    except ArgumentError as error:
        raise click.ClickException("BICMINE_DATABASE_URL is not a database URL") from error
    except OperationalError as error:
        raise click.ClickException(f"cannot use the database: {error.orig}") from error


def open_store(*, migrate: bool = False) -> Store:
    """A shared database is migrated only on request; the embedded one whenever it needs to be."""
    with _explained():
        store = Store()
        embedded = store.settings.database_url is None
        if (migrate or embedded) and not database.is_current(store.engine):
            database.migrate(store.engine)
            store.broker.prepare()
        if not database.is_current(store.engine):
            raise click.ClickException("the database is not up to date: run `bicmine migrate`")
        return store


@contextmanager
def transaction() -> Iterator[Session]:
    with open_store().session() as session, _explained():
        yield session
        session.commit()
