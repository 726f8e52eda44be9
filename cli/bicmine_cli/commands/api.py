import click

from bicmine_cli.site import open_store, start_logging


@click.command()
@click.option("--host", default="127.0.0.1", show_default=True, help="The address to listen on.")
@click.option("--port", type=click.IntRange(1, 65535), default=8000, show_default=True)
def api(host: str, port: int) -> None:
    """Serve REST and the pages."""
    import uvicorn

    from bicmine_api.app import create_app

    start_logging()
    uvicorn.run(
        create_app(open_store()),
        host=host,
        port=port,
        log_config=None,
        access_log=False,
        timeout_graceful_shutdown=5,
    )
