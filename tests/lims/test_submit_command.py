import json
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
from click.testing import CliRunner

from bicmine_cli.main import main
from tests.lims.steps import MATRIX, end_job, matrix, on_postgres
from tests.programs import eventually


def submit(api, *arguments):
    environment = {"BICMINE_URL": str(api.base_url), "BICMINE_KEY": api.key, "no_proxy": "*"}
    words = ["submit", *map(str, arguments)]
    return CliRunner().invoke(main, words, env=environment, catch_exceptions=False)


@pytest.fixture
def inbox(tmp_path):
    folder = tmp_path / "inbox"
    folder.mkdir()
    (folder / "a.tsv").write_text(MATRIX)
    (folder / ".hidden").write_text("not a matrix")
    return folder


def test_a_folder_is_run_and_its_results_are_saved(live, inbox, tmp_path):
    api, out = live.client(), tmp_path / "out"
    odd = 'x\\..\\a "b";é.csv'
    (inbox / odd).write_text(matrix(1).replace("\t", ","))
    (inbox / "sets.gmt").write_text("set\t\t" + "\t".join(f"g{i}" for i in range(12)) + "\n")
    options = ["--z-score", 0.5, "--library", inbox / "sets.gmt", "--tag", "night"]
    done = submit(
        api, "bibit", inbox, *options, "--out", out, "--format", "json", "--format", "tsv"
    )

    assert done.exit_code == 0, done.stderr
    assert [line.split("\t")[1] for line in done.stdout.splitlines()] == 2 * ["succeeded"]
    names = {f"{name}.bibit.{suffix}" for name in ("a.tsv", odd) for suffix in ("json", "tsv")}
    assert {path.name for path in out.iterdir()} == names
    document = json.loads((out / "a.tsv.bibit.json").read_text())
    assert document == api.json(f"/v1/jobs/{api.items('/v1/jobs', tag='night')[1]['id']}/export")
    assert (document["parameters"]["z_score"], len(document["libraries"])) == (0.5, 1)


@on_postgres
def test_a_refused_file_gives_1_and_stops_no_other(lab, inbox):
    (inbox / "0.tsv").write_text(matrix(samples=6))
    done = submit(lab, inbox, "--threshold", 0.7, "--ignore-columns", "s1")

    [job] = lab.items("/v1/jobs")
    assert (done.exit_code, done.stdout) == (1, f"{job['id']}\tqueued\t{inbox / 'a.tsv'}\n")
    assert "0.tsv: CCS needs" in done.stderr
    assert job["parameters"]["threshold"] == 0.7
    assert lab.json(f"/v1/datasets/{job['dataset_id']}")["n_samples"] == 15


@on_postgres
def test_a_failed_job_gives_1(idle, lab, inbox):
    with ThreadPoolExecutor(1) as pool:
        pool.submit(
            lambda: end_job(
                idle,
                eventually(lambda: lab.items("/v1/jobs"))[0]["id"],
                "failed",
                error="no memory",
            )
        )
        done = submit(lab, inbox, "--wait")
    assert done.exit_code == 1
    assert "a.tsv: no memory" in done.stderr


@on_postgres
def test_results_that_could_replace_something_give_2_before_anything_is_sent(lab, inbox, tmp_path):
    (tmp_path / "a.tsv").write_text(MATRIX)
    assert submit(lab, inbox, "--out", inbox).exit_code == 2
    assert submit(lab, inbox, tmp_path / "a.tsv", "--out", tmp_path / "out").exit_code == 2
    assert submit(lab, inbox, "--threshold", 7).exit_code == 2
    assert lab.items("/v1/datasets") == []


@on_postgres
def test_a_server_that_is_down_or_refuses_the_key_gives_3(lab, inbox):
    assert submit(lab, inbox, "--key", "bm_wrong").exit_code == 3
    with socket.socket() as deaf:
        deaf.bind(("127.0.0.1", 0))
        url = f"http://127.0.0.1:{deaf.getsockname()[1]}"
        done = submit(lab, inbox, "--url", url, "--retry-seconds", 0.3)
    assert done.exit_code == 3
    assert url in done.stderr


@on_postgres
def test_a_timeout_gives_4_and_says_why_the_job_waits(lab, inbox):
    done = submit(lab, inbox, "--timeout", 0)
    assert done.exit_code == 4
    assert "no running worker" in done.stderr


@on_postgres
def test_with_an_idempotency_key_only_new_files_start_jobs(lab, inbox):
    first = submit(lab, inbox, "--idempotency-key", "night")
    (inbox / "b.tsv").write_text(MATRIX)
    second = submit(lab, inbox, "--idempotency-key", "night")
    assert second.stdout.startswith(first.stdout)
    assert len(lab.items("/v1/jobs")) == 2
