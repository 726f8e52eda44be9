from typing import get_args

import click

from bicmine_cli.site import transaction
from bicmine_store.keys import create_key, ensure_project
from bicmine_store.models import Rights


@click.group()
def keys() -> None:
    """Manage the keys that open a project."""


@keys.command()
@click.argument("project")
@click.option("--name", default="", help="What the key is for.")
@click.option("--rights", type=click.Choice(get_args(Rights)), default="admin", show_default=True)
def create(project: str, name: str, rights: Rights) -> None:
    """Print a new key for PROJECT, which is made if need be. The key cannot be shown again."""
    with transaction() as session:
        _, secret = create_key(
            session, ensure_project(session, project).id, name=name, rights=rights
        )
    click.echo(secret)
