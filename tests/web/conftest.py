"""Chromium on the shared site, and a site with no worker for tests that need no browser."""

import pytest
from fastapi.testclient import TestClient
from playwright.sync_api import expect, sync_playwright

from bicmine_api.app import create_app
from bicmine_store import database
from tests.programs import program

PATIENCE = 300_000  # milliseconds: a first job compiles its kernels


@pytest.fixture
def site(serving):
    return serving("embedded")


# Not for the session: while Playwright runs, this thread can start no other event loop.
@pytest.fixture(scope="module")
def browser():
    path = program("chromium")
    expect.set_options(timeout=PATIENCE)
    with sync_playwright() as playwright:
        yield playwright.chromium.launch(executable_path=path)


@pytest.fixture
def complaints():
    """Console errors, uncaught errors, and requests to other hosts. None may be left at the end."""
    found = []
    yield found
    assert found == []


@pytest.fixture
def stranger(browser, site, complaints):
    """A browser's page that is not signed in."""
    permissions = ["clipboard-read", "clipboard-write"]
    with browser.new_context(base_url=site.url, permissions=permissions) as context:
        context.set_default_timeout(PATIENCE)
        own = (f"{site.url}/", "data:")
        context.on("request", lambda r: r.url.startswith(own) or complaints.append(r.url))
        context.on("console", lambda m: m.type == "error" and complaints.append(m.text))
        context.on("weberror", lambda e: complaints.append(str(e.error)))
        yield context.new_page()


@pytest.fixture
def page(stranger, api):
    """On the start page of `api`'s project."""
    stranger.goto("/sign-in")
    stranger.get_by_label("Your key").fill(api.key)
    stranger.keyboard.press("Enter")
    stranger.wait_for_url("/")
    return stranger


@pytest.fixture
def idle_site(new_site):
    site = new_site("embedded")
    database.migrate(site.store.engine)
    return site


@pytest.fixture
def visitor(idle_site):
    """Makes clients of the idle site, which send what a browser on one of its pages would."""
    app = create_app(idle_site.store)

    def visit(key=None, address="http://bicmine.test"):
        client = TestClient(app, address, headers={"Origin": address})
        if key:
            assert client.post("/sign-in", data={"key": key}).status_code == 200
        return client

    return visit
