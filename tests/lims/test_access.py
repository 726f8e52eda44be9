"""Every route of the OpenAPI document, and every page, keeps a project's data to its own keys."""

import httpx
import pytest

from bicmine_api.pages.site import GUARDED
from tests.lims.receiver import Receiver
from tests.lims.steps import job_on, upload
from tests.lims.test_schedules import NIGHTLY
from tests.programs import eventually
from tests.services import expect

SHEET = {"file": ("sheet.tsv", "sample\tgroup\ns0\ta\ns1\tb\n")}
# A body that is not valid would be refused before its project is looked at.
BODIES = {
    ("PATCH", "/v1/libraries/{library_id}"): {"json": {"default": True}},
    ("PATCH", "/v1/datasets/{dataset_id}"): {"json": {"name": "mine now"}},
    ("PUT", "/v1/datasets/{dataset_id}/sample-sheet"): {"files": SHEET},
    ("POST", "/datasets/{dataset_id}/sample-sheet"): {"files": SHEET},
    ("POST", "/v1/datasets/{dataset_id}/preview"): {"json": {"algorithm": "ccs"}},
    ("POST", "/v1/jobs/{job_id}/enrichment"): {"json": {}},
    ("PUT", "/v1/schedules/{schedule_id}"): {"json": NIGHTLY},
}


@pytest.fixture(scope="module")
def owner(live):
    """A client whose project has one of everything, as `things`."""
    api = live.client()
    with Receiver() as receiver:
        webhook = receiver.subscribe(api)
        dataset = upload(api)
        batch = api.post("/v1/batches", json={"jobs": [job_on(dataset, algorithm="bibit")]}).json()
        deliveries = f"/v1/webhooks/{webhook['id']}/deliveries"
        eventually(lambda: len(api.items(deliveries, state="delivered")) >= 2)
    library = api.post("/v1/libraries", files={"file": ("sets.gmt", "term\t\tg1\tg2\n")}).json()
    api.things = {
        "dataset_id": dataset["id"],
        "library_id": library["id"],
        "job_id": batch["job_ids"][0],
        "batch_id": batch["id"],
        "schedule_id": expect(201, api.post("/v1/schedules", json=NIGHTLY))["id"],
        "webhook_id": webhook["id"],
        "delivery_id": api.items(deliveries)[0]["id"],
        "key_id": api.items("/v1/keys")[0]["id"],
    }
    return api


@pytest.fixture(scope="module")
def walk(owner):
    """Calls the chosen routes on the owner's things, and returns the answers."""
    paths = owner.json("/openapi.json")["paths"]
    routes = [(method.upper(), path) for path, methods in paths.items() for method in methods]
    pages = [page for router in GUARDED for page in router.routes]
    routes += [(method, page.path) for page in pages for method in page.methods]
    places = owner.things | {"rank": 1, "figure": "heatmap", "format": "svg"}

    def call(client, chosen):
        return {
            (method, path): client.request(
                method, path.format(**places), **BODIES.get((method, path), {})
            )
            for method, path in routes
            if chosen(method, path)
        }

    return call


def others_than(status, answers):
    assert len(answers) > 10
    return {route: a.status_code for route, a in answers.items() if a.status_code != status}


def test_no_key_gets_401(live, walk):
    with httpx.Client(base_url=live.url, trust_env=False) as nobody:
        assert others_than(401, walk(nobody, lambda *_: True)) == {}


def test_the_owner_can_read_everything(owner, walk):
    assert others_than(200, walk(owner, lambda method, _: method == "GET")) == {}


def test_another_projects_key_gets_404_and_lists_nothing_of_the_owners(live, owner, walk):
    stranger = live.client()
    assert others_than(404, walk(stranger, lambda _, path: "_id}" in path)) == {}
    lists = walk(stranger, lambda method, path: method == "GET" and "{" not in path)
    assert others_than(200, lists) == {}
    for route, answer in lists.items():
        assert not any(thing in answer.text for thing in owner.things.values()), route


def test_another_projects_ids_in_a_body_get_404(live, owner):
    stranger = live.client()
    foreign = {"library_ids": [owner.things["library_id"]]}
    jobs = [job_on({"id": owner.things["dataset_id"]}), job_on(upload(stranger), **foreign)]
    for job in jobs:
        for suffix in ("", "/dry-run"):
            expect(404, stranger.post(f"/v1/jobs{suffix}", json=job))
            expect(404, stranger.post(f"/v1/batches{suffix}", json={"jobs": [job]}))
    expect(404, stranger.post("/v1/schedules", json=NIGHTLY | {"job": NIGHTLY["job"] | foreign}))


def test_a_read_key_cannot_write(live, owner, walk):
    reader = live.client(owner.project, "read")
    assert others_than(403, walk(reader, lambda method, _: method != "GET")) == {}
