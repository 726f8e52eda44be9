import click

from bicmine_cli.site import open_store, start_logging


@click.command()
def scheduler() -> None:
    """Fire schedules, send webhooks, recover lost jobs and tidy up."""
    from bicmine_worker.scheduler import run_scheduler

    start_logging()
    run_scheduler(open_store())
