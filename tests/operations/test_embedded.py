"""`bicmine serve` on SQLite: killed, restarted and interrupted."""

import signal

import psutil

from tests.operations.scene import JOB, all_end


def test_it_survives_sigkill_and_leaves_no_process_on_ctrl_c(new_site, small_matrix):
    site = new_site("embedded", lease_seconds=5)
    server = site.listen()
    api = site.client()
    dataset = api.upload(small_matrix)
    first = api.run(dataset, **JOB)

    parts = psutil.Process(server.pid).children(recursive=True)
    for part in parts:
        if "bicmine_worker.child" in part.cmdline():
            part.suspend()
    running = api.wait(api.submit(dataset, **JOB), "running")
    queued = api.submit(dataset, **JOB)
    for process in (server, *parts):
        process.kill()
    all_end(parts)

    server = site.listen()
    expected = api.json(f"/v1/jobs/{first['id']}/export")
    for job in (running, queued):
        api.wait(job, "succeeded")
        assert api.json(f"/v1/jobs/{job['id']}/export") == expected

    parts = psutil.Process(server.pid).children(recursive=True)
    server.send_signal(signal.SIGINT)
    assert server.wait(60) == 0
    all_end(parts)


def test_its_parts_end_when_it_alone_is_killed(new_site):
    server = new_site("embedded").listen()
    parts = psutil.Process(server.pid).children(recursive=True)
    assert len(parts) >= 4
    server.kill()
    all_end(parts)
