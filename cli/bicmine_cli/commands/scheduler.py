import click

from bicmine_cli.logs import start_logging
from bicmine_cli.site import open_store


@click.command()
def scheduler() -> None:
    """Fire schedules, send webhooks, recover lost jobs and tidy up."""
    from bicmine_worker.scheduler import run_scheduler

    store = open_store()
    start_logging(store.settings.log_level)
    run_scheduler(store)
