import tempfile

import click

from bicmine_cli.logs import start_logging
from bicmine_cli.site import open_store


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True)
def api(host: str, port: int) -> None:
    """Serve REST and the pages."""
    import uvicorn

    from bicmine_api.app import create_app

    store = open_store()
    start_logging(store.settings.log_level)
    # Uploads wait on the data folder's disk, which has room for them, and not in /tmp.
    store.files.scratch_root.mkdir(exist_ok=True)
    tempfile.tempdir = str(store.files.scratch_root)
    uvicorn.run(
        create_app(store),
        host=host,
        port=port,
        log_config=None,
        access_log=False,
        timeout_graceful_shutdown=5,
    )
