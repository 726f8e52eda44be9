"""A service on its own Postgres and Redis, for the benchmarks that go through REST."""

import tempfile
from contextlib import contextmanager
from pathlib import Path

from tests.servers import Postgres, Redis
from tests.services import Site, write_matrix


@contextmanager
def new_site(**settings):
    """Migrated, with nothing running."""
    with Postgres() as postgres, Redis() as redis, tempfile.TemporaryDirectory() as folder:
        urls = {"database_url": postgres.new_url(), "broker_url": redis.new_url()}
        with Site(Path(folder), **urls, **settings) as site:
            site.command("migrate")
            yield site


@contextmanager
def warm_service(**settings):
    """The site under `bicmine serve`, and a client, once each worker has run a job."""
    with new_site(**settings) as site:
        site.listen()
        api = site.client()
        dataset = api.upload(write_matrix(site.folder / "warm.tsv"))
        for algorithm in ("ccs", "bibit"):
            api.run(dataset, algorithm)
        yield site, api
