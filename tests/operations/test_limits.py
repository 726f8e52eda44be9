"""A job that passes a limit, or meets a full disk, fails with the reason, and the next one runs."""

import contextlib
import subprocess

import pytest

from tests.operations.scene import Scene
from tests.programs import unavailable
from tests.services import expect, write_matrix


def test_the_time_limit_ends_a_job(new_site, small_matrix):
    scene = Scene(new_site("postgres", max_job_seconds=5, threads=1), small_matrix)
    assert scene.child().environ()["OPENBLAS_NUM_THREADS"] == "1"
    with scene.held_job() as (job, _):
        assert "time limit of 5 s" in scene.api.wait(job, "failed")["error"]
    scene.check(scene.submit(), attempts=1)


def test_the_memory_limit_ends_a_job(new_site, tmp_path):
    site = new_site("postgres", max_job_bytes=20 * 2**20)
    site.command("migrate")
    site.start("worker", "--queues", "mpi")
    site.listen("api")
    api = site.client()
    dataset = api.upload(write_matrix(tmp_path / "m.tsv", genes=6000))
    failed = api.wait(api.submit(dataset, "bibit", z_score=0.1, min_genes=2), "failed")
    assert "memory limit of 20 MiB" in failed["error"]
    assert failed["attempts"] == 1


@pytest.fixture
def small_disk(tmp_path):
    mount = subprocess.run(["mount", "-t", "tmpfs", "-o", "size=8m", "tmpfs", tmp_path])
    if mount.returncode:
        unavailable("only root can mount a small disk")
    yield tmp_path
    subprocess.run(["umount", "--lazy", tmp_path], check=True)


def test_a_full_disk_refuses_uploads_fails_jobs_and_loses_nothing(
    small_disk, new_site, small_matrix
):
    scene = Scene(new_site("postgres", home=small_disk), small_matrix)
    [earlier] = scene.api.items("/v1/jobs")
    with contextlib.suppress(OSError):
        (small_disk / "filler").write_bytes(bytes(9 * 2**20))

    for content in (small_matrix.read_bytes(), bytes(2 * 2**20)):
        expect(507, scene.api.post("/v1/datasets", files={"file": ("m.tsv", content)}))
    expect(503, scene.api.get("/readyz"))
    assert "No space left" in scene.api.wait(scene.submit(), "failed")["error"]
    scene.check(earlier, attempts=1)

    (small_disk / "filler").unlink()
    expect(200, scene.api.get("/readyz"))
    scene.check(scene.submit(), attempts=1)
