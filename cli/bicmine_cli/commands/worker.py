import click

from bicmine.ccs.gpu.device import GpuError
from bicmine_cli.logs import start_logging
from bicmine_cli.site import open_store
from bicmine_store.broker import QUEUES


@click.command()
@click.option(
    "--queues",
    default=",".join(QUEUES),
    show_default=True,
    help="cpu runs CCS, gpu runs CCS where there is a GPU, and mpi runs BiBit.",
)
def worker(queues: str) -> None:
    """Run jobs, one at a time. On SIGTERM or Ctrl-C, a running job goes back to the queue."""
    from bicmine_worker.worker import Worker

    chosen = list(dict.fromkeys(queue.strip() for queue in queues.split(",")))
    if not set(chosen) <= set(QUEUES):
        raise click.BadParameter(f"choose from {', '.join(QUEUES)}", param_hint="--queues")
    store = open_store()
    start_logging(store.settings.log_level)
    try:
        started = Worker(store, chosen)
    except GpuError as error:
        raise click.ClickException(f"cannot serve the gpu queue: {error}") from error
    raise SystemExit(started.run())
