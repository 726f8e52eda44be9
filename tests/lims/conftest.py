"""Two kinds of site: `idle` ones with only an API, where jobs stay queued, and a `live` one."""

import pytest

from tests.lims.receiver import Receiver
from tests.lims.steps import MATRIX, api_only
from tests.services import expect


@pytest.fixture(scope="session")
def _idle_embedded(_make_site):
    with api_only(_make_site("embedded", webhook_allow="127.0.0.1")) as site:
        yield site


@pytest.fixture(scope="session")
def _idle_postgres(_make_site, postgres, redis):
    with api_only(_make_site("postgres", webhook_allow="127.0.0.1")) as site:
        yield site


@pytest.fixture(params=["embedded", "postgres"])
def idle(request):
    return request.getfixturevalue(f"_idle_{request.param}")


@pytest.fixture
def lab(idle):
    """A client of a new project of an idle site."""
    with idle.client() as client:
        yield client


@pytest.fixture
def dataset(lab):
    return expect(201, lab.post("/v1/datasets", files={"file": ("m.tsv", MATRIX)}))


@pytest.fixture
def configure(idle, monkeypatch):
    """Change settings of the idle site, for this test."""
    return lambda **changes: monkeypatch.setattr(
        idle.store, "settings", idle.store.settings.model_copy(update=changes)
    )


@pytest.fixture(scope="session")
def live(_make_site, postgres, redis):
    """A whole service on Postgres and Redis, whose webhooks may call this machine."""
    with _make_site("postgres", webhook_allow="127.0.0.1") as site:
        site.listen()
        yield site


@pytest.fixture
def receiver():
    with Receiver() as started:
        yield started
