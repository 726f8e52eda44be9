import json
import threading
from concurrent.futures import ThreadPoolExecutor

import pytest
from sqlalchemy import select

from bicmine_store import jobs
from bicmine_store.models import Answer, Dataset
from tests.lims.steps import MATRIX, at_once, job_on, matrix, on_postgres, upload
from tests.services import expect

KEY = {"Idempotency-Key": "run 42"}
GMT = "set\tsome genes\t" + "\t".join(f"g{i}" for i in range(12)) + "\n"


def creations(dataset):
    """For each call that creates: where it is listed, a request, and a different one."""
    job, other = job_on(dataset), job_on(dataset, tags=["other"])
    schedule = {"name": "a", "cron": "0 2 * * *", "tag": "t", "job": {"algorithm": "ccs"}}
    hook = {"url": "http://127.0.0.1:1/never-sent"}
    form = {"data": {"job": '{"algorithm": "ccs"}'}}

    def file(text):
        return {"files": {"file": ("a.txt", text)}}

    return {
        "datasets": ("datasets", file(MATRIX), file(matrix(1))),
        "libraries": ("libraries", file(GMT), file(GMT) | {"data": {"name": "b"}}),
        "jobs": ("jobs", {"json": job}, {"json": other}),
        "jobs/upload": ("jobs", form | file(MATRIX), form | file(matrix(1))),
        "batches": ("batches", {"json": {"jobs": [job]}}, {"json": {"jobs": [other]}}),
        "schedules": ("schedules", {"json": schedule}, {"json": schedule | {"name": "b"}}),
        "webhooks": ("webhooks", {"json": hook}, {"json": hook | {"events": ["job.failed"]}}),
        "keys": ("keys", {"json": {"name": "a"}}, {"json": {"name": "b"}}),
    }


@pytest.mark.parametrize("call", creations({"id": ""}))
def test_a_replay_gets_the_first_answer_and_a_changed_body_is_refused(lab, dataset, call):
    listed, request, changed = creations(dataset)[call]
    before = len(lab.items(f"/v1/{listed}"))
    first = lab.post(f"/v1/{call}", headers=KEY, **request)
    again = lab.post(f"/v1/{call}", headers=KEY, **request)

    assert first.status_code in (201, 202), first.text
    assert (again.status_code, again.json()) == (first.status_code, first.json())
    assert again.headers["location"] == first.headers["location"]
    assert again.headers["idempotent-replayed"] == "true"
    assert "different" in expect(422, lab.post(f"/v1/{call}", headers=KEY, **changed))["detail"]
    assert len(lab.items(f"/v1/{listed}")) == before + 1


def test_fifty_concurrent_requests_with_one_key_make_one_job(lab, dataset):
    answers = at_once(50, lambda _: lab.post("/v1/jobs", json=job_on(dataset), headers=KEY))

    [job] = lab.items("/v1/jobs")
    assert {answer.status_code for answer in answers} <= {202, 409}
    assert {answer.json()["id"] for answer in answers if answer.status_code == 202} == {job["id"]}


@pytest.fixture
def stalled(lab, dataset, monkeypatch):
    """Start a request that stops inside its endpoint. Call the result to let it finish."""
    inside, go_on, plan = threading.Event(), threading.Event(), jobs.plan

    def slow_at_first(*arguments):
        if not inside.is_set():
            inside.set()
            go_on.wait(60)
        return plan(*arguments)

    def start():
        monkeypatch.setattr(jobs, "plan", slow_at_first)
        first = pool.submit(lab.post, "/v1/jobs", json=job_on(dataset), headers=KEY)
        assert inside.wait(60)
        return lambda: go_on.set() or first.result()

    with ThreadPoolExecutor(1) as pool:
        yield start
        go_on.set()


def test_a_repeat_of_a_request_in_flight_is_told_to_try_again(lab, dataset, stalled):
    finish = stalled()
    repeat = lab.post("/v1/jobs", json=job_on(dataset), headers=KEY)

    assert "in flight" in expect(409, repeat)["detail"]
    assert repeat.headers["retry-after"] == "1"
    expect(202, finish())


def test_a_request_taken_for_dead_cannot_make_a_second_job(lab, dataset, stalled, configure):
    configure(lease_seconds=1e-6)
    finish = stalled()
    repeat = expect(202, lab.post("/v1/jobs", json=job_on(dataset), headers=KEY))

    expect(409, finish())
    assert [job["id"] for job in lab.items("/v1/jobs")] == [repeat["id"]]
    assert expect(202, lab.post("/v1/jobs", json=job_on(dataset), headers=KEY)) == repeat


def test_a_refusal_leaves_the_key_free(lab, dataset):
    hopeless = job_on(dataset, parameters={"min_samples": 99})
    expect(422, lab.post("/v1/jobs", json=hopeless, headers=KEY))
    expect(202, lab.post("/v1/jobs", json=job_on(dataset), headers=KEY))


@on_postgres
def test_a_replay_may_be_spelt_differently_and_come_with_a_new_api_key(idle, lab, dataset):
    first = expect(202, lab.post("/v1/jobs", json=job_on(dataset), headers=KEY))
    text = json.dumps(job_on(dataset, tags=[]), indent=2, sort_keys=True)
    headers = KEY | {"Content-Type": "application/json"}
    rotated = idle.client(lab.project)
    assert expect(202, rotated.post("/v1/jobs", content=text, headers=headers)) == first


@on_postgres
def test_projects_do_not_share_idempotency_keys(idle, lab):
    request = {"files": {"file": ("m.tsv", MATRIX)}, "headers": KEY}
    ids = {expect(201, api.post("/v1/datasets", **request))["id"] for api in (lab, idle.client())}
    assert len(ids) == 2


@on_postgres
@pytest.mark.parametrize("call", ["keys", "webhooks"])
def test_a_stored_answer_gives_its_secret_to_no_one_else(idle, lab, call):
    _, request, _ = creations({"id": ""})[call]
    secret = expect(201, lab.post(f"/v1/{call}", headers=KEY, **request))["secret"]

    with idle.store.session() as session:
        assert not any(
            secret.encode() in (body or b"") for body in session.scalars(select(Answer.body))
        )
    expect(422, idle.client(lab.project).post(f"/v1/{call}", headers=KEY, **request))
    assert secret not in lab.get(f"/v1/{call}").text


def test_the_same_file_is_stored_once_whatever_its_name(idle, lab, dataset):
    used = lab.json("/v1/project")["stored_bytes"]
    again = expect(201, lab.post("/v1/datasets", files={"file": ("copy.txt", MATRIX)}))

    with idle.store.session() as session:
        assert len({session.get(Dataset, each["id"]).file for each in (dataset, again)}) == 1
    assert lab.json("/v1/project")["stored_bytes"] == used
    upload(lab, matrix(1))
    assert lab.json("/v1/project")["stored_bytes"] > used
