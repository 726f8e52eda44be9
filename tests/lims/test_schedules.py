from datetime import UTC, datetime, timedelta

import psutil
import pytest
from sqlalchemy import update

from bicmine_store import schedules
from bicmine_store.cron import next_time
from bicmine_store.models import Answer, Delivery, Schedule, ScheduleRun, now
from bicmine_worker.scheduler import fire_schedules, forget_old_records
from tests.lims.steps import at_once, matrix, on_postgres, upload
from tests.programs import eventually
from tests.services import expect

NIGHTLY = {"name": "n", "cron": "30 2 * * *", "tag": "new", "job": {"algorithm": "bibit"}}


def create(api, **changes):
    return f"/v1/schedules/{expect(201, api.post('/v1/schedules', json=NIGHTLY | changes))['id']}"


def make_due(site, path, moment):
    with site.store.session() as session:
        schedule = update(Schedule).filter_by(id=path.rpartition("/")[2])
        session.execute(schedule.values(next_run_at=moment))
        session.commit()


def tick(site):
    with site.store.session() as session:
        fire_schedules(session)


def test_a_firing_runs_the_tagged_datasets_that_are_new_to_it(lab):
    path = create(lab, job={"algorithm": "ccs", "parameters": {"threshold": 0.7}, "tags": ["auto"]})
    first, _ = upload(lab, tags=["new"], external_reference="R1"), upload(lab, tags=["other"])
    small = upload(lab, matrix(samples=6), tags=["new"])
    run = expect(201, lab.post(f"{path}/runs"))

    [job] = lab.items("/v1/jobs", batch_id=run["batch_id"], tag="auto", external_reference="R1")
    assert (job["dataset_id"], job["parameters"]["threshold"]) == (first["id"], 0.7)
    assert "has 6" in run["skipped"][small["id"]]

    expect(204, lab.delete(f"/v1/batches/{run['batch_id']}"))
    assert expect(201, lab.post(f"{path}/runs"))["batch_id"] is None
    later = upload(lab, tags=["new"])
    expect(200, lab.put(path, json=NIGHTLY))
    expect(201, lab.post(f"{path}/runs"))
    assert {job["dataset_id"] for job in lab.items("/v1/jobs")} == {small["id"], later["id"]}
    assert [run["n_jobs"] for run in lab.items(f"{path}/runs")] == [2, 0, 1]


def test_several_schedulers_make_one_catch_up_run_after_downtime(idle, lab):
    path, missed = create(lab), now() - timedelta(days=9)
    upload(lab, tags=["new"])
    make_due(idle, path, missed)
    at_once(4, lambda _: tick(idle))
    tick(idle)

    [run] = lab.items(f"{path}/runs")
    assert datetime.fromisoformat(run["due_at"]) == missed
    assert len(lab.items("/v1/jobs")) == 1
    ahead = datetime.fromisoformat(lab.json(path)["next_run_at"]) - missed
    assert timedelta(days=9) < ahead < timedelta(days=10, hours=1)


def test_a_firing_that_is_cut_short_happens_after_the_restart(idle, lab):
    path = create(lab)
    upload(lab, tags=["new"])
    make_due(idle, path, now())
    with idle.store.session() as session:
        assert schedules.fire(session, session.get(Schedule, path[-32:]), now()).n_jobs == 1
    assert lab.items(f"{path}/runs") == lab.items("/v1/jobs") == []

    tick(idle)
    assert len(lab.items(f"{path}/runs")) == len(lab.items("/v1/jobs")) == 1


def test_a_paused_schedule_fires_only_by_hand(idle, lab):
    path = create(lab)
    make_due(idle, path, now())
    paused = expect(200, lab.post(f"{path}/pause"))
    assert (paused["paused"], paused["next_run_at"]) == (True, None)
    assert expect(200, lab.put(path, json=NIGHTLY))["paused"]
    tick(idle)
    by_hand = expect(201, lab.post(f"{path}/runs"))

    assert expect(200, lab.post(f"{path}/resume"))["next_run_at"].endswith("T02:30:00Z")
    assert lab.items(f"{path}/runs") == [by_hand]
    expect(204, lab.delete(path))
    assert lab.items("/v1/schedules") == []


@on_postgres
def test_datasets_that_the_queue_has_no_room_for_wait_for_a_later_firing(lab, configure):
    path, datasets = create(lab), [upload(lab, tags=["new"]) for _ in range(3)]
    configure(max_queued_jobs=2)
    first = expect(201, lab.post(f"{path}/runs"))
    assert (first["n_jobs"], list(first["skipped"])) == (2, [datasets[2]["id"]])
    expect(200, lab.post(f"/v1/batches/{first['batch_id']}/cancel"))
    assert expect(201, lab.post(f"{path}/runs"))["n_jobs"] == 1


def test_two_scheduler_processes_fire_each_schedule_once(live):
    api = live.client()
    second = live.start("scheduler")
    paths = [create(api, cron="0 0 29 2 *") for _ in range(3)]
    upload(api, tags=["new"])
    # The second scheduler is up once it has connections of its own.
    eventually(lambda: psutil.Process(second.pid).net_connections("unix"))
    for path in paths:
        make_due(live, path, now())
    eventually(lambda: len(api.items("/v1/jobs", state="succeeded")) >= 3, 400)
    second.terminate()
    second.wait()

    assert [len(api.items(f"{path}/runs")) for path in paths] == [1, 1, 1]
    assert len(api.items("/v1/jobs")) == 3


def firings(cron, zone, start, hours):
    """As a scheduler would see them that looks every minute, and also restarts every minute."""
    moments = [
        datetime.fromisoformat(f"{start}T00:00:01Z") + timedelta(minutes=m)
        for m in range(60 * hours)
    ]
    dues = {next_time(cron, zone, moment) for moment in moments}
    return [due.astimezone(UTC).strftime("%d %H:%M") for due in sorted(dues) if due < moments[-1]]


@pytest.mark.parametrize(
    ("cron", "zone", "start", "hours", "in_utc"),
    [
        ("30 2 * * *", "Europe/Berlin", "2026-03-28", 50, ["28 01:30", "29 01:00", "30 00:30"]),
        ("30 2 * * *", "Europe/Berlin", "2026-10-24", 50, ["24 00:30", "25 00:30", "26 01:30"]),
        ("15,45 2 * * *", "Europe/Berlin", "2026-03-29", 6, ["29 01:00"]),
        ("30 1 * * *", "America/New_York", "2026-11-01", 32, ["01 05:30", "02 06:30"]),
        ("30 * * * *", "Europe/Berlin", "2026-10-25", 3, ["25 00:30", "25 01:30", "25 02:30"]),
        ("30 * * * *", "Europe/Berlin", "2026-03-29", 3, ["29 00:30", "29 01:30", "29 02:30"]),
    ],
)
def test_a_change_of_daylight_time_loses_and_repeats_no_firing(cron, zone, start, hours, in_utc):
    assert firings(cron, zone, start, hours) == in_utc


@on_postgres
@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"cron": "nightly"}, "five fields"),
        ({"cron": "0 25 * * *"}, "bad hour"),
        ({"cron": "0 0 30 2 *"}, "bad day-of-month"),
        ({"cron": "0 0 */31 2 MON#2"}, "never due"),
        ({"time_zone": "../Berlin"}, "time_zone"),
    ],
)
def test_a_schedule_that_could_not_fire_is_refused(lab, change, cause):
    assert cause in expect(422, lab.post("/v1/schedules", json=NIGHTLY | change))["detail"]


def test_old_records_are_forgotten_unless_they_still_matter(idle, lab, receiver):
    path, key = create(lab), {"Idempotency-Key": "old"}
    log = f"/v1/webhooks/{receiver.subscribe(lab)['id']}/deliveries"
    empty = expect(201, lab.post(f"{path}/runs", headers=key))
    upload(lab, tags=["new"])
    fruitful = expect(201, lab.post(f"{path}/runs"))
    expect(200, lab.post(f"/v1/batches/{fruitful['batch_id']}/cancel"))
    pending, delivered = lab.items(log)

    with idle.store.session() as session:
        session.execute(update(Delivery).filter_by(id=delivered["id"]).values(state="delivered"))
        forget_old_records(session)
        session.commit()
        assert len(lab.items(log)) == len(lab.items(f"{path}/runs")) == 2
        assert lab.post(f"{path}/runs", headers=key).json() == empty

        long_ago = now() - timedelta(days=31)
        for table in (Delivery, ScheduleRun):
            session.execute(update(table).values(created_at=long_ago))
        session.execute(update(Answer).values(expires_at=long_ago))
        forget_old_records(session)
        session.commit()
    assert [delivery["id"] for delivery in lab.items(log)] == [pending["id"]]
    assert [run["id"] for run in lab.items(f"{path}/runs")] == [fruitful["id"]]
    assert lab.post(f"{path}/runs", headers=key).json()["id"] != empty["id"]
