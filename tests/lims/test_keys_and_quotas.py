from datetime import timedelta

import pytest
from click.testing import CliRunner
from sqlalchemy import update

from bicmine_cli.main import main
from bicmine_store.models import Key, now
from tests.lims.steps import at_once, end_job, job_on, matrix, on_postgres, submit_batch, upload
from tests.services import Api, expect


def new_key(site, api, **fields):
    key = expect(201, api.post("/v1/keys", json={"name": "a", **fields}))
    return key, Api(site.url, key["secret"], api.project)


@on_postgres
@pytest.mark.parametrize(
    ("rights", "statuses"),
    [
        ("read", [200, 403, 403, 403, 403]),
        ("write", [200, 202, 403, 403, 403]),
        ("admin", [200, 202, 200, 200, 201]),
    ],
)
def test_a_key_may_do_what_its_rights_say(idle, lab, dataset, rights, statuses):
    _, api = new_key(idle, lab, rights=rights)
    answers = [
        api.get("/v1/datasets"),
        api.post("/v1/jobs", json=job_on(dataset)),
        api.get("/v1/webhooks"),
        api.get("/v1/keys"),
        api.post("/v1/keys", json={"name": "b", "rights": "admin"}),
    ]
    assert [answer.status_code for answer in answers] == statuses


def test_a_key_stops_when_it_is_revoked_or_expires(idle, lab):
    revoked, first = new_key(idle, lab)
    expiring, second = new_key(idle, lab, expires_at=(now() + timedelta(1)).isoformat())
    assert first.json("/v1/project")["name"] == second.json("/v1/project")["name"] == lab.project

    expect(204, lab.delete(f"/v1/keys/{revoked['id']}"))
    with idle.store.session() as session:
        session.execute(update(Key).filter_by(id=expiring["id"]).values(expires_at=now()))
        session.commit()
    expect(401, first.get("/v1/project"))
    expect(401, second.get("/v1/project"))
    assert [key["state"] for key in lab.items("/v1/keys")] == ["expired", "revoked", "valid"]
    expect(422, lab.post("/v1/keys", json={"name": "a", "expires_at": "2001-01-01T00:00:00Z"}))


@on_postgres
def test_the_operator_lists_and_revokes_keys(idle, lab):
    def keys(*arguments):
        return CliRunner().invoke(main, ["keys", *arguments], env=idle.environment)

    secret = keys("create", lab.project, "--name", "robot", "--days", "2").stdout.strip()
    api = Api(idle.url, secret, lab.project)
    key = api.json("/v1/project")["key"]
    listed = keys("list", lab.project).stdout
    cells = [key["id"], lab.project, secret[:8], "admin", "valid", key["expires_at"][:10], "robot"]
    assert listed.splitlines()[2:] == ["\t".join(cells)]

    assert keys("revoke", "bm_").exit_code == 1
    assert keys("revoke", secret[:8]).exit_code == 0
    expect(401, api.get("/v1/project"))
    expect(200, lab.get("/v1/project"))


def test_racing_requests_cannot_overfill_the_queue(lab, dataset, configure):
    configure(max_queued_jobs=3)
    answers = at_once(8, lambda _: lab.post("/v1/jobs", json=job_on(dataset)))

    assert sorted(answer.status_code for answer in answers) == 3 * [202] + 5 * [429]
    refusal = max(answers, key=lambda answer: answer.status_code)
    assert "3 queued jobs" in expect(429, refusal)["detail"]
    assert int(refusal.headers["retry-after"]) > 0
    assert lab.json("/v1/project")["queued_jobs"] == 3


@on_postgres
def test_batches_and_retries_count_against_the_queue(idle, lab, dataset, configure):
    configure(max_queued_jobs=2)
    batch = submit_batch(lab, dataset, 1)
    expect(429, lab.post("/v1/batches", json={"jobs": [job_on(dataset)] * 2}))
    expect(413, lab.post("/v1/batches", json={"jobs": [job_on(dataset)] * 3}))
    end_job(idle, batch["job_ids"][0], "failed")
    submit_batch(lab, dataset, 2)
    expect(429, lab.post(f"/v1/batches/{batch['id']}/retry"))

    other = idle.client()
    submit_batch(other, upload(other), 2)


def test_storage_is_refused_past_the_quota_and_freed_by_deleting(lab, dataset, configure):
    used = lab.json("/v1/project")["stored_bytes"]
    configure(max_stored_bytes=used + 100)
    another = {"file": ("other.tsv", matrix(2))}
    assert f"{used + 100:,}" in expect(413, lab.post("/v1/datasets", files=another))["detail"]
    copy = upload(lab)

    configure(max_stored_bytes=used - 1)
    expect(413, lab.post("/v1/jobs", json=job_on(dataset)))
    configure(max_stored_bytes=used + 100)
    for each in (dataset, copy):
        expect(204, lab.delete(f"/v1/datasets/{each['id']}"))
    expect(201, lab.post("/v1/datasets", files=another))
