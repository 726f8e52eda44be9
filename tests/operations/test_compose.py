"""The compose file is valid and safe, and its commands and settings make a working service."""

import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
import yaml

from tests.programs import eventually, program

ROOT = Path(__file__).parents[2]


@pytest.fixture
def configure(tmp_path):
    def run(dot_env):
        shutil.copy(ROOT / "docker-compose.yml", tmp_path)
        (tmp_path / ".env").write_text(dot_env)
        command = [program("docker-compose"), "--profile", "gpu", "config"]
        environment = {"PATH": os.environ["PATH"]}
        return subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )

    return run


@pytest.fixture
def services(configure):
    done = configure("POSTGRES_PASSWORD=chosen\n")
    assert done.returncode == 0, done.stderr
    return yaml.safe_load(done.stdout)["services"]


def test_there_is_no_default_password(configure):
    refusal = configure("")
    assert refusal.returncode
    assert "choose one" in refusal.stderr


def test_only_the_api_is_published_and_only_on_loopback(services):
    assert [name for name, service in services.items() if "ports" in service] == ["api"]
    assert "127.0.0.1" in str(services["api"]["ports"])
    assert services["worker-gpu"]["profiles"] == ["gpu"]


def test_its_commands_and_health_checks_work_as_plain_processes(services, new_site, small_matrix):
    site = new_site("postgres")
    outside = dict(site.settings)

    def here(words, name):
        """What belongs to a container becomes this test's own."""
        places = {"0.0.0.0": "127.0.0.1", "8000": str(site.port), "python": sys.executable}
        places["/tmp/heartbeat"] = str(site.folder / name)
        for inside, local in places.items():
            words = [word.replace(inside, local) for word in words]
        return words

    def settle(name):
        given = services[name]["environment"]
        own = {k[8:].lower(): here([v], name)[0] for k, v in given.items() if k[:8] == "BICMINE_"}
        assert outside.keys() <= own.keys()
        site.settings = own | outside
        return here(services[name]["command"], name)

    site.command(*settle("migrate"))
    names = ["api", "scheduler", "worker-cpu", "worker-mpi"]
    for name in names:
        site.start(*settle(name))
    for name in names:
        check = here(services[name]["healthcheck"]["test"][1:], name)
        eventually(lambda c=check: subprocess.run(c, capture_output=True).returncode == 0)

    api = site.client()
    dataset = api.upload(small_matrix)
    assert api.run(dataset, "ccs")["found"]
    assert api.run(dataset, "bibit")["found"]
