import subprocess
import sys
from datetime import timedelta

import httpx
import pytest

from bicmine_cli.client import ApiError, Client
from bicmine_store.models import now
from tests.lims.steps import MATRIX, end_job, on_postgres


class LosesAnswers(httpx.HTTPTransport):
    """The server does every request, and the answer to every second one is lost."""

    sent = 0

    def handle_request(self, request):
        response = super().handle_request(request)
        self.sent += 1
        if self.sent % 2:
            response.read()
            raise httpx.ReadError("the connection was reset")
        return response


@pytest.fixture
def client(idle, lab):
    with Client(idle.url, lab.key, trust_env=False) as opened:
        yield opened


@pytest.fixture
def file(tmp_path):
    (tmp_path / "m.tsv").write_text(MATRIX)
    return tmp_path / "m.tsv"


def test_importing_the_client_imports_no_science_and_no_server():
    program = "import sys, bicmine_cli.client; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert not {"numpy", "numba", "pandas", "polars", "sqlalchemy", "fastapi"} & set(loaded)


@on_postgres
def test_lost_answers_are_asked_for_again_and_nothing_is_done_twice(idle, lab, file):
    with Client(idle.url, lab.key, transport=LosesAnswers()) as client:
        job = client.upload_and_submit(file, "ccs", tags=["a", "b"], samples_in_rows=False)
        assert [each["id"] for each in lab.items("/v1/jobs", tag=["a", "b"])] == [job.id]
        assert client.dataset(job.dataset_id).n_genes == 24
        client.delete_dataset(job.dataset_id, delete_jobs=True)
    assert lab.items("/v1/datasets") == []


@on_postgres
def test_a_refusal_carries_its_problem_and_is_not_retried(idle, lab, file):
    sent = []
    file.write_text(MATRIX + "last" + "\t1" * 15 + "\tn.d.\n")
    client = Client(idle.url, lab.key, trust_env=False, event_hooks={"request": [sent.append]})
    with client, pytest.raises(ApiError, match=r"n\.d\.") as refusal:
        client.upload(file)
    assert (refusal.value.status, refusal.value.problem["line"], len(sent)) == (422, 26, 1)


@on_postgres
def test_lists_are_paged_and_batches_followed(idle, client, file):
    ids = [client.upload(file).id]
    batch = client.submit_batch(dataset_ids=ids, algorithm="ccs", grid={"base_genes": [1, 2, 3]})
    assert [job.id for job in client.jobs(batch_id=batch.id, limit=2)] == batch.job_ids[::-1]
    with pytest.raises(TimeoutError, match="still queued"):
        client.wait_for_batch(batch.id, timeout=0.05)

    end_job(idle, batch.job_ids[0], "failed")
    assert client.cancel(batch.job_ids[1]).ended
    assert client.retry_batch(batch.id).counts["queued"] == 2
    assert client.cancel_batch(batch.id) == client.batch(batch.id)
    client.delete_job(batch.job_ids[2])
    assert [row["parameters"] for row in client.compare(batch.id)] == [
        {"base_genes": n} for n in (1, 2)
    ]
    assert [each.state for each in client.batches()] == ["cancelled"]


@on_postgres
def test_schedules_webhooks_and_keys_are_managed(client, file, receiver):
    webhook = client.create_webhook(receiver.url, events=["batch.cancelled"])
    schedule = client.create_schedule("n", cron="0 2 * * *", tag="t", job={"algorithm": "ccs"})
    key = client.create_key("k", rights="read", expires_at=now() + timedelta(1))
    assert webhook.secret not in repr(webhook)
    assert key.secret not in repr(key)

    client.upload(file, tags=["t"])
    assert client.pause_schedule(schedule.id).paused
    assert client.resume_schedule(schedule.id) == schedule
    run = client.run_schedule(schedule.id)
    assert list(client.schedule_runs(schedule.id)) == [run]
    client.cancel_batch(run.batch_id)
    [delivery] = client.deliveries(webhook.id)
    assert client.resend(webhook.id, delivery.id).state == "pending"

    client.delete_schedule(schedule.id)
    client.delete_webhook(webhook.id)
    client.revoke_key(key.id)
    assert [*client.schedules(), *client.webhooks()] == []
    assert next(client.keys()).state == "revoked"


@on_postgres
def test_a_download_that_fails_leaves_the_old_file(client, file):
    job = client.upload_and_submit(file, "ccs")
    with pytest.raises(ApiError, match="no result"):
        client.download(job.id, file)
    assert [path.read_text() for path in file.parent.iterdir()] == [MATRIX]
