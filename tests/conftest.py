"""Fixtures for the service. They import it only when used, so the core's tests run without it."""

from contextlib import ExitStack

import pytest

SETUPS = ["embedded", "postgres"]


@pytest.fixture(scope="session")
def postgres():
    from tests.servers import Postgres

    with Postgres() as server:
        yield server


@pytest.fixture(scope="session")
def redis():
    from tests.servers import Redis

    with Redis() as server:
        yield server


@pytest.fixture(scope="session")
def _make_site(request, tmp_path_factory):
    def make(setup, **settings):
        from tests.services import Site

        if setup == "postgres":
            settings.setdefault("database_url", request.getfixturevalue("postgres").new_url())
            settings.setdefault("broker_url", request.getfixturevalue("redis").new_url())
        return Site(tmp_path_factory.mktemp(setup), **settings)

    return make


@pytest.fixture
def new_site(_make_site):
    """`new_site("postgres", lease_seconds=3)`: a site for this test alone, with nothing running."""
    with ExitStack() as stack:
        yield lambda setup, **settings: stack.enter_context(_make_site(setup, **settings))


@pytest.fixture(scope="session")
def serving(_make_site, request):
    """`serving("postgres")`: the site of that set-up which all tests share, under `serve`."""
    sites = {}
    with ExitStack() as stack:

        def site(setup):
            if setup not in sites:
                made = _make_site(setup)
                # Registered now, so that it stops before the servers that it has just started.
                request.node.addfinalizer(stack.close)
                stack.enter_context(made).listen()
                sites[setup] = made
            return sites[setup]

        yield site


@pytest.fixture(params=SETUPS)
def site(request, serving):
    """Each shared site in turn. For one: `parametrize("site", ["postgres"], indirect=True)`."""
    return serving(request.param)


@pytest.fixture
def api(site):
    """A client of a new project."""
    with site.client() as client:
        yield client


@pytest.fixture(scope="session")
def small_matrix(tmp_path_factory):
    """A TSV of 200 genes and 100 samples with four planted biclusters."""
    from tests.services import write_matrix

    return write_matrix(tmp_path_factory.mktemp("matrix") / "small.tsv")
