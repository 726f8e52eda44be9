"""Nothing here looks up a name, or calls anything but the test's own receiver."""

import ssl
import subprocess
from datetime import datetime
from ipaddress import ip_address

import pytest
from sqlalchemy import update

from bicmine import InputError
from bicmine_store import leases, webhooks
from bicmine_store.models import Delivery, Job, Webhook, now
from bicmine_store.targets import check_url, permitted
from bicmine_worker import webhooks as sending
from tests.lims.receiver import Receiver
from tests.lims.steps import at_once, end_job, job_on, on_postgres, upload
from tests.programs import eventually, program
from tests.services import expect

LOOPBACK = ip_address("127.0.0.1")


class Outbox:
    """A webhook with one message, whose attempts the test makes, with every name on loopback."""

    def __init__(self, site, api, dataset, receiver, **fields):
        self.store, self.api, self.looked_up = site.store, api, []
        webhook_id = receiver.subscribe(api, **fields)["id"]
        self.path = f"/v1/webhooks/{webhook_id}/deliveries"
        end_job(site, api.submit(dataset, "ccs")["id"], "failed", error="naïve")
        with self.store.session() as session:
            self.webhook = session.get(Webhook, webhook_id)
        self.sender = sending.Sender(lambda host: self.looked_up.append(host) or [LOOPBACK])

    def attempt(self):
        """Skip the pause, if any, and send what is due. Return the log's entry."""
        with self.store.session() as session:
            waiting = update(Delivery).filter_by(webhook_id=self.webhook.id, state="pending")
            session.execute(waiting.values(next_attempt_at=now()))
            session.commit()
        self.sender.send_next(self.store, self.webhook)
        [delivery] = self.api.items(self.path)
        return delivery


def test_a_receiver_that_fails_at_first_gets_the_signed_message(live, receiver):
    api = live.client()
    path = f"/v1/webhooks/{receiver.subscribe(api)['id']}/deliveries"
    receiver.statuses = [503]
    request = job_on(upload(api), algorithm="bibit", tags=["é"], external_reference="R1")
    job = api.wait(expect(202, api.post("/v1/jobs", json=request)), "succeeded")

    [delivery] = eventually(lambda: api.items(path, state="delivered"))
    [message] = receiver.accepted
    assert [attempt["status"] for attempt in delivery["attempts"]] == [503, 204]
    assert [headers["webhook-id"] for headers in receiver.requests] == 2 * [delivery["id"]]
    assert message["type"] == "job.succeeded"
    assert message["data"] == {name: job[name] for name in message["data"]}
    assert {"id", "found", "tags", "external_reference"} <= set(message["data"])


@on_postgres
def test_a_receiver_that_hangs_delays_no_other(idle, lab, dataset, receiver, monkeypatch):
    with Receiver() as hanging, idle.store.session() as session:
        hanging.answering.clear()
        slow, quick = (Outbox(idle, lab, dataset, each) for each in (hanging, receiver))
        monkeypatch.setattr(webhooks, "TIMEOUT_SECONDS", 600)
        monkeypatch.setattr(
            webhooks, "with_due_deliveries", lambda _: [slow.webhook, quick.webhook]
        )
        slow.sender.send_webhooks(session)
        eventually(lambda: hanging.requests and receiver.accepted)

        hanging.answering.set()
        eventually(lambda: len(lab.items(slow.path, state="delivered")) == 2)


def test_an_end_that_is_rolled_back_leaves_no_message(idle, lab, dataset, receiver):
    path = f"/v1/webhooks/{receiver.subscribe(lab)['id']}/deliveries"
    job = lab.submit(dataset, "ccs")
    with idle.store.session() as session:
        leases.end(session, Job.id == job["id"], "succeeded")
        session.flush()
        session.rollback()
    assert lab.items(path) == []

    expect(200, lab.post(f"/v1/jobs/{job['id']}/cancel"))
    assert [delivery["payload"]["type"] for delivery in lab.items(path)] == ["job.cancelled"]


@on_postgres
def test_a_webhook_hears_nothing_of_another_project(idle, lab, dataset, receiver):
    stranger = idle.client()
    path = f"/v1/webhooks/{receiver.subscribe(stranger)['id']}/deliveries"
    end_job(idle, lab.submit(dataset, "ccs")["id"], "succeeded")
    assert stranger.items(path) == []


def test_retries_back_off_for_a_day_and_resend_starts_again(idle, lab, dataset, receiver):
    outbox, pauses = Outbox(idle, lab, dataset, receiver), []
    receiver.statuses = [500] * 100
    while (delivery := outbox.attempt())["state"] == "pending":
        then, due = delivery["attempts"][-1]["at"], delivery["next_attempt_at"]
        pauses.append((datetime.fromisoformat(due) - datetime.fromisoformat(then)).total_seconds())
    assert delivery["state"] == "failed"
    assert pauses[0] < 10 < 600 < pauses[-1]
    assert 24 <= sum(pauses) / 3600 < 25
    assert outbox.attempt() == delivery

    receiver.statuses.clear()
    expect(202, lab.post(f"{outbox.path}/{delivery['id']}/resend"))
    assert outbox.attempt()["state"] == "delivered"
    assert [message["data"]["error"] for message in receiver.accepted] == ["naïve"]


def test_of_several_senders_one_sends_a_message(idle, lab, dataset, receiver):
    outbox = Outbox(idle, lab, dataset, receiver)
    sent = at_once(4, lambda _: outbox.sender.send_next(idle.store, outbox.webhook))
    assert (sum(sent), len(receiver.requests)) == (1, 1)


@on_postgres
def test_a_redirect_is_not_followed(idle, lab, dataset, receiver):
    receiver.statuses = [307]
    [attempt] = Outbox(idle, lab, dataset, receiver).attempt()["attempts"]
    assert "not followed" in attempt["error"]
    assert len(receiver.requests) == 1


@on_postgres
def test_an_attempt_ends_when_its_time_is_up(idle, lab, dataset, receiver, monkeypatch):
    monkeypatch.setattr(webhooks, "TIMEOUT_SECONDS", 0.1)
    receiver.answering.clear()
    [attempt] = Outbox(idle, lab, dataset, receiver).attempt()["attempts"]
    assert "no answer" in attempt["error"]


@on_postgres
def test_a_name_is_judged_by_the_address_that_is_called(idle, lab, dataset, receiver, configure):
    configure(webhook_allow=())
    refusal = expect(422, lab.post("/v1/webhooks", json={"url": receiver.url}))
    assert "BICMINE_WEBHOOK_ALLOW" in refusal["detail"]
    outbox = Outbox(idle, lab, dataset, receiver, url=f"http://lims.test:{receiver.port}/hook")
    assert "private, loopback" in outbox.attempt()["attempts"][0]["error"]
    assert receiver.requests == []

    configure(webhook_allow=("LIMS.test",))
    assert outbox.attempt()["state"] == "delivered"
    assert outbox.looked_up == 2 * ["lims.test"]
    assert receiver.requests[0]["host"] == f"lims.test:{receiver.port}"


@on_postgres
@pytest.mark.parametrize(("host", "state"), [("lims.test", "delivered"), ("other.test", "pending")])
def test_a_certificate_must_be_for_the_name(idle, lab, dataset, tmp_path, monkeypatch, host, state):
    key, certificate = tmp_path / "key.pem", tmp_path / "certificate.pem"
    request = "req -x509 -newkey ed25519 -nodes -subj /CN=lims -addext subjectAltName=DNS:lims.test"
    command = [program("openssl"), *request.split(), "-keyout", key, "-out", certificate]
    subprocess.run(command, check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain(certificate, key)
    trust = ssl.create_default_context(cafile=certificate)
    monkeypatch.setattr(sending, "_system_trust", lambda: trust)

    with Receiver(tls) as receiver:
        outbox = Outbox(idle, lab, dataset, receiver, url=f"https://{host}:{receiver.port}/")
        assert outbox.attempt()["state"] == state
        assert len(receiver.requests) == (state == "delivered")


NOT_PUBLIC = """
    0.0.0.0 10.1.2.3 100.64.0.1 127.0.0.9 169.254.3.4 172.16.0.1 192.0.0.100 192.168.1.1 224.0.0.1
    255.255.255.255 :: ::1 ::10.1.2.3 ::ffff:10.1.2.3 64:ff9b::10.1.2.3 2002:a01:203:: fc00::1
    fe80::1 fec0::1 ff0e::1
"""


@pytest.mark.parametrize("address", NOT_PUBLIC.split())
def test_an_address_that_is_not_public_is_permitted_only_if_listed(address):
    addresses = [ip_address(address)]
    with pytest.raises(InputError, match="private"):
        permitted("lims.test", addresses, ["other.test", "198.51.100.0/24"])
    assert permitted("lims.test", addresses, ["0.0.0.0/0", "::/0"])


def test_only_the_public_addresses_of_a_name_are_permitted():
    public = [ip_address("11.22.33.44"), ip_address("2a00::1")]
    assert permitted("lims.test", [LOOPBACK, *public], []) == public


@pytest.mark.parametrize(
    "url",
    [
        "http://localhost/",
        "http://a.LOCALHOST./",
        "http://127.1/",
        "http://2130706433/",
        "http://0x7f.0.0.1/",
        "http://[::1]/",
        "file:///x",
        "ftp://lims.test/",
        "lims.test/hook",
        "http:///x",
        "http://a..test/",
        "http://lims.test:99999/",
        "https://me:password@lims.test/",
    ],
)
def test_a_url_that_could_never_be_called_is_refused_at_once(url):
    with pytest.raises(InputError):
        check_url(url, [])
