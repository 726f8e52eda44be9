"""Keep the parts of a one-machine service running, and end them all together."""

import ctypes
import os
import signal
import subprocess
import sys
import time
from collections.abc import Callable, Sequence

import click

_PR_SET_PDEATHSIG = 1
_GRACE_SECONDS = 15


def supervise(parts: Sequence[Sequence[str]], on_tick: Callable[[], None]) -> None:
    """Run `bicmine PART…` for each part until SIGINT or SIGTERM, restarting any that ends."""
    signals: list[int] = []
    for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
        signal.signal(number, lambda caught, _: signals.append(caught))
    processes = [_start(part) for part in parts]
    try:
        while not signals:
            for place, part in enumerate(parts):
                if processes[place].poll() is not None:
                    click.echo(f"`bicmine {' '.join(part)}` ended; starting it again", err=True)
                    time.sleep(1)
                    processes[place] = _start(part)
            on_tick()
            time.sleep(0.1)
    finally:
        for process in processes:
            process.terminate()
        for process in processes:
            try:
                process.wait(_GRACE_SECONDS)
            except subprocess.TimeoutExpired:
                process.kill()
                process.wait()


def _start(part: Sequence[str]) -> "subprocess.Popen[bytes]":
    """Ctrl-C reaches only the supervisor, and if that is killed the kernel ends the parts."""
    prctl = ctypes.CDLL(None).prctl
    return subprocess.Popen(
        [sys.executable, "-P", "-m", "bicmine_cli", *part],
        stdin=subprocess.DEVNULL,
        # On a terminal, a line for each request would scroll the sign-in link away.
        env={"BICMINE_LOG_LEVEL": "warning" if sys.stderr.isatty() else "info"} | os.environ,
        start_new_session=True,
        preexec_fn=lambda: prctl(_PR_SET_PDEATHSIG, signal.SIGTERM),
    )
