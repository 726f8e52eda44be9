import os
import sqlite3
from contextlib import closing

import pytest

from bicmine_store.broker import RUN_JOBS
from bicmine_worker.scheduler import tidy


def _tidy(store):
    with store.session() as session:
        tidy(session)
        session.commit()


@pytest.mark.parametrize("setup", ["embedded", "postgres"])
def test_only_old_leftovers_are_swept(new_site, tmp_path, setup):
    site = new_site(setup)
    site.command("migrate")
    (tmp_path / "sets.gmt").write_text("term\t\tA\tB\n")
    site.command("libraries", "add", tmp_path / "sets.gmt")
    files = site.store.files
    [stored] = files.root.glob("*.npz")

    with site.store.session() as session, files.scratch() as folder:
        (folder / "file").write_text("never committed")
        rolled_back = files.path(files.add(session, folder / "file"))
    unknown = files.path("f" * 64)  # as after restoring an older database
    unknown.touch()
    abandoned = files.scratch_root / "abandoned"
    abandoned.mkdir()
    _tidy(site.store)
    assert rolled_back.exists()
    assert abandoned.exists()

    for path in (*files.root.iterdir(), abandoned):
        os.utime(path, (0, 0))
    _tidy(site.store)
    assert set(files.root.iterdir()) == {stored, unknown}
    assert not abandoned.exists()


def test_consumed_messages_are_swept_from_the_embedded_broker(new_site):
    site = new_site("embedded")
    site.command("migrate")
    celery = site.store.broker.celery
    for _ in range(3):
        celery.send_task(RUN_JOBS, queue="cpu")
    with celery.connection() as connection:
        assert connection.default_channel.basic_get("cpu", no_ack=True)
    _tidy(site.store)
    with closing(sqlite3.connect(site.store.settings.home / "broker.sqlite")) as broker:
        assert broker.execute("SELECT visible FROM kombu_message").fetchall() == [(1,), (1,)]
