import socket

import click

from bicmine_api.passes import sign_in_path
from bicmine_cli.site import open_store
from bicmine_cli.supervisor import supervise

_HOST = "127.0.0.1"


@click.command()
@click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True)
def serve(port: int) -> None:
    """Start the API, two workers and the scheduler on this machine, on loopback.

    With no settings, everything is kept in one folder (BICMINE_HOME) and no other server is needed.
    """
    try:
        socket.create_server((_HOST, port)).close()
    except OSError as error:
        raise click.ClickException(f"cannot use port {port}: choose another --port") from error
    store = open_store(migrate=True)
    greeted = False

    def greet_once_listening() -> None:
        nonlocal greeted
        if greeted:
            return
        with socket.socket() as probe:
            greeted = probe.connect_ex((_HOST, port)) == 0
        if greeted:
            click.echo(f"bicmine keeps its data in {store.settings.home}")
            click.echo(f"Serving at http://{_HOST}:{port}")
            click.echo(f"Sign in within an hour: http://{_HOST}:{port}{sign_in_path(store)}")

    parts = [
        ["api", "--host", _HOST, "--port", str(port)],
        # One worker for each algorithm, so that a long job of one does not hold up the other.
        ["worker", "--queues", "cpu,gpu"],
        ["worker", "--queues", "mpi"],
        ["scheduler"],
    ]
    supervise(parts, greet_once_listening)
