"""The system programs that tests need, and waiting for things to happen."""

import os
import shutil
import socket
import time

import pytest


def unavailable(reason):
    """Skip the test, but in CI fail it."""
    (pytest.fail if os.environ.get("CI") == "true" else pytest.skip)(reason)


def program(name, *folders):
    found = shutil.which(name, path=os.pathsep.join([*map(str, folders), os.environ["PATH"]]))
    if found is None:
        unavailable(f"{name} is not installed")
    return found


def eventually(check, seconds=120, message=None):
    """Return the first true value of `check()`."""
    deadline, pause = time.monotonic() + seconds, 0.01
    while not (value := check()):
        assert time.monotonic() < deadline, message or f"still waiting after {seconds} s"
        time.sleep(pause)
        pause = min(pause * 1.3, 0.2)
    return value


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as server:
        return server.getsockname()[1]
