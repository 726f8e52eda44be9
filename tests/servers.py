"""A Postgres and a Redis of the tests' own, each on a socket in a temporary folder."""

import itertools
import os
import shutil
import signal
import subprocess
import tempfile
from pathlib import Path

import psycopg
import redis

from tests.programs import eventually, program


class Server:
    def __init__(self):
        # pytest's own folders are private, and too long for a socket's name.
        self.folder = Path(tempfile.mkdtemp(prefix="bicmine-"))
        self.numbers = itertools.count()

    def _start(self, arguments, **options):
        with (self.folder / "log").open("a") as log:
            self.process = subprocess.Popen(arguments, stdout=log, stderr=log, **options)
        eventually(self.answers, message=f"{arguments[0]} did not start")

    def restart(self):
        self.stop()
        self.start()

    def __enter__(self):
        self.start()
        return self

    def __exit__(self, *_):
        self.stop()
        shutil.rmtree(self.folder)


class Postgres(Server):
    def __init__(self):
        debian = sorted(Path("/usr/lib/postgresql").glob("*/bin"), reverse=True)
        self.bin = Path(program("initdb", *debian)).parent
        super().__init__()
        self.user = {"cwd": self.folder}
        if os.geteuid() == 0:  # Postgres refuses to run as root
            self.user["user"] = "nobody"
            shutil.chown(self.folder, "nobody")
        options = ["-D", "data", "-U", "bicmine", "-A", "trust", "-E", "UTF8", "--no-locale", "-N"]
        subprocess.run(
            [self.bin / "initdb", *options], check=True, capture_output=True, **self.user
        )

    def start(self):
        options = ["-D", "data", "-k", self.folder, "-h", "", "-N", "300"]
        self._start([self.bin / "postgres", *options], **self.user)

    def stop(self):
        self.process.send_signal(signal.SIGINT)
        self.process.wait()

    def answers(self):
        try:
            psycopg.connect(self.url("postgres")).close()
        except psycopg.OperationalError:
            return False
        return True

    def url(self, database):
        return f"postgresql://bicmine@/{database}?host={self.folder}"

    def new_url(self):
        """The URL of a new, empty database."""
        name = f"site_{next(self.numbers)}"
        with psycopg.connect(self.url("postgres"), autocommit=True) as connection:
            connection.execute(f"CREATE DATABASE {name}")
        return self.url(name)


class Redis(Server):
    def __init__(self):
        self.program = program("redis-server")
        super().__init__()
        self.socket = str(self.folder / "socket")
        self.client = redis.Redis(unix_socket_path=self.socket)

    def start(self):
        options = ["--port", "0", "--unixsocket", self.socket, "--save", "", "--databases", "1000"]
        self._start([self.program, *options], cwd=self.folder)

    def stop(self):
        self.process.kill()
        self.process.wait()
        Path(self.socket).unlink(missing_ok=True)

    def answers(self):
        return Path(self.socket).exists() and self.client.ping()

    def new_url(self):
        return f"redis+socket://{self.socket}?virtual_host={next(self.numbers)}"
