"""A bicmine service for tests and benchmarks: real processes, called over HTTP.

The fixtures that hand these out are in conftest.py.
"""

import os
import secrets
import subprocess
import sys
from functools import cached_property
from pathlib import Path

import httpx

from bicmine.synthetic import generate
from bicmine_store import keys
from bicmine_store.settings import Settings
from bicmine_store.store import Store
from tests.programs import eventually, free_port

BICMINE = str(Path(sys.executable).with_name("bicmine"))


class Site:
    """A data folder and its settings, named as the fields of `Settings`. Nothing runs at first."""

    def __init__(self, folder, **settings):
        self.folder, self.port, self.processes = folder, free_port(), []
        self.settings = {"home": folder / "home", **settings}
        self.url = f"http://127.0.0.1:{self.port}"
        self.log = folder / "log"

    @property
    def environment(self):
        inherited = {k: v for k, v in os.environ.items() if not k.startswith("BICMINE_")}
        return inherited | {f"BICMINE_{k.upper()}": str(v) for k, v in self.settings.items()}

    @cached_property
    def store(self):
        """For looking behind the API, once the database is migrated."""
        return Store(Settings(**self.settings))

    def command(self, *arguments, check=True):
        """Run `bicmine …` to its end."""
        done = subprocess.run(
            [BICMINE, *map(str, arguments)], env=self.environment, capture_output=True, text=True
        )
        assert not (check and done.returncode), done.stderr
        return done

    def start(self, *arguments, program=(BICMINE,)):
        """Start `bicmine …`, with its output going to `log`."""
        with self.log.open("a") as log:
            process = subprocess.Popen(
                [*program, *map(str, arguments)],
                env=self.environment,
                cwd=self.folder,
                stdout=log,
                stderr=log,
            )
        self.processes.append(process)
        return process

    def listen(self, part="serve", **options):
        """Start `bicmine serve` or `bicmine api`, and wait until it answers."""
        process = self.start(part, "--port", self.port, **options)

        def answers():
            assert process.poll() is None, self.log.read_text()
            try:
                return httpx.get(f"{self.url}/v1/jobs", trust_env=False).status_code == 401
            except httpx.TransportError:
                return False

        eventually(answers)
        return process

    def client(self, project=None, rights="admin"):
        """A client with a new key, by default of a new project."""
        with self.store.session() as session:
            owner = keys.ensure_project(session, project or secrets.token_hex(8))
            _, key = keys.create_key(session, owner.id, rights=rights)
            session.commit()
        return Api(self.url, key, owner.name)

    def __enter__(self):
        return self

    def __exit__(self, *_):
        for process in self.processes:
            process.terminate()
        for process in self.processes:
            try:
                process.wait(60)
            except subprocess.TimeoutExpired:
                process.kill()
                raise
        if "store" in vars(self):
            self.store.engine.dispose()


class Api(httpx.Client):
    """httpx with a key, and the steps that most tests start with."""

    def __init__(self, url, key, project):
        headers = {"Authorization": f"Bearer {key}"}
        super().__init__(base_url=url, headers=headers, timeout=120, trust_env=False)
        self.key, self.project = key, project

    def upload(self, path, to="datasets", **fields):
        with Path(path).open("rb") as file:
            return expect(201, self.post(f"/v1/{to}", files={"file": file}, data=fields))

    def submit(self, dataset, algorithm, library_ids=(), **parameters):
        job = {"dataset_id": dataset["id"], "algorithm": algorithm, "parameters": parameters}
        return expect(202, self.post("/v1/jobs", json=job | {"library_ids": list(library_ids)}))

    def wait(self, job, *states):
        """The job once it is in one of these states, or else once it has ended."""

        def arrived():
            current = self.json(f"/v1/jobs/{job['id']}")
            ended = current["state"] not in ("queued", "running")
            return current if ended or current["state"] in states else None

        current = eventually(arrived, 400)
        assert not states or current["state"] in states, current
        return current

    def run(self, dataset, algorithm, library_ids=(), **parameters):
        """A job that has succeeded."""
        return self.wait(self.submit(dataset, algorithm, library_ids, **parameters), "succeeded")

    def json(self, path, **query):
        return expect(200, self.get(path, params=query))

    def items(self, path, **query):
        """Every page of a list."""
        page = self.json(path, **query)
        items = page["items"]
        while page["next_cursor"]:
            page = self.json(path, **query, cursor=page["next_cursor"])
            items += page["items"]
        return items


def expect(status, response):
    assert response.status_code == status, response.text
    if status >= 400:
        assert response.headers["content-type"] == "application/problem+json"
    return response.json() if response.content else None


def write_matrix(path, **options):
    """A synthetic matrix; by default a small one in which CCS finds four biclusters."""
    generate(**options).save(path)
    return path
