import tempfile
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from pathlib import Path
from typing import get_args

import click
import httpx
from sqlalchemy import select

from bicmine.libraries.gene_ontology import Aspect
from bicmine_cli.site import transaction
from bicmine_store import libraries as stored
from bicmine_store.keys import project_named
from bicmine_store.models import Library, Project
from bicmine_store.queries import one
from bicmine_store.uploads import Upload


@click.group()
def libraries() -> None:
    """Manage the server's gene-set libraries."""


@libraries.command()
@click.argument("source")
@click.option("--ontology", help="The OBO file or address that goes with a GAF.")
@click.option("--aspect", type=click.Choice(get_args(Aspect)), help="Keep one branch of GO.")
@click.option("--name", help="By default, from the file's name.")
@click.option("--project", help="Keep it for this project only. By default, for the whole site.")
@click.option("--default", is_flag=True, help="Apply it to every later job.")
def add(
    source: str,
    ontology: str | None,
    aspect: Aspect | None,
    name: str | None,
    project: str | None,
    default: bool,
) -> None:
    """Add a GMT or GAF file, from a path or an http(s) address, and print its id."""
    with ExitStack() as stack:
        sets = stack.enter_context(_opened(source))
        obo = stack.enter_context(_opened(ontology)) if ontology else None
        with transaction() as session:
            owner = project_named(session, project).id if project else None
            library = stored.create(
                session, owner, sets, obo, name=name, aspect=aspect, default=default
            )
    click.echo(f"{library.name}: {library.n_terms:,} terms, {library.n_genes:,} genes", err=True)
    click.echo(library.id)


@libraries.command("list")
def list_() -> None:
    """Print each library's id, project, name, terms and whether it is a default."""
    with transaction() as session:
        rows = select(Library, Project.name).outerjoin(Project).order_by(Library.id)
        for library, project in session.execute(rows):
            facts = library.id, project or "(site)", library.name, library.n_terms
            click.echo("\t".join(map(str, facts)) + "\tdefault" * library.default)


@libraries.command()
@click.argument("library_id")
def remove(library_id: str) -> None:
    """Remove a library. Finished jobs keep their enrichment."""
    with transaction() as session:
        stored.delete(session, one(session, Library, select(Library), library_id))


@contextmanager
def _opened(source: str) -> Iterator[Upload]:
    if not source.startswith(("http://", "https://")):
        with Path(source).open("rb") as local:
            yield Upload(source, local)
        return
    with tempfile.TemporaryFile() as file:
        try:
            with httpx.stream("GET", source, follow_redirects=True, timeout=60) as response:
                file.writelines(response.raise_for_status().iter_bytes())
        except httpx.HTTPError as error:
            raise click.ClickException(f"cannot fetch {source}: {error}") from error
        file.seek(0)
        yield Upload(httpx.URL(source).path, file)
