from datetime import datetime, timedelta
from typing import get_args

import click
from sqlalchemy import select

from bicmine.printable import printable
from bicmine_cli.site import transaction
from bicmine_store import keys as stored
from bicmine_store.models import Key, Rights, now


@click.group()
def keys() -> None:
    """Manage the keys that open a project."""


@keys.command()
@click.argument("project")
@click.option("--name", default="", help="What the key is for.")
@click.option("--rights", type=click.Choice(get_args(Rights)), default="admin", show_default=True)
@click.option("--days", type=click.IntRange(1, 36_500), help="Let it expire after so many days.")
def create(project: str, name: str, rights: Rights, days: int | None) -> None:
    """Print a new key for PROJECT, which is made if need be. The key cannot be shown again."""
    expires_at = now() + timedelta(days) if days else None
    with transaction() as session:
        owner = stored.ensure_project(session, project)
        _, secret = stored.create_key(
            session, owner.id, name=name, rights=rights, expires_at=expires_at
        )
    click.echo(secret)


@keys.command("list")
@click.argument("project", required=False)
def list_keys(project: str | None) -> None:
    """List the keys of PROJECT, or of every project, as a table with tabs."""
    rows = select(Key).order_by(Key.project_id, Key.id)
    with transaction() as session:
        if project is not None:
            rows = rows.filter_by(project_id=stored.project_named(session, project).id)
        click.echo("id\tproject\tstart\trights\tstate\texpires\tname")
        for key in session.scalars(rows):
            cells = [key.id, key.project.name, key.start, key.rights, key.state]
            click.echo("\t".join(map(printable, [*cells, _day(key.expires_at), key.name])))


@keys.command()
@click.argument("key")
def revoke(key: str) -> None:
    """Revoke a key, given by its id or its start as `list` shows them. It stops at once."""
    with transaction() as session:
        found = session.scalars(select(Key).where((Key.id == key) | (Key.start == key))).all()
        if len(found) != 1:
            count = len(found) or "no"
            raise click.ClickException(f"{count} keys have that id or start: see `keys list`")
        stored.revoke(session, found[0])


def _day(moment: datetime | None) -> str:
    return moment.date().isoformat() if moment else "never"
