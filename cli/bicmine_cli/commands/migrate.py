import click

from bicmine_cli.site import open_store


@click.command()
def migrate() -> None:
    """Create the database's tables, or bring them up to date."""
    open_store(migrate=True)
    click.echo("The database is up to date.", err=True)
