"""The worker's handle on its child process, which is started before a job needs it."""

import contextlib
import os
import signal
import subprocess
import sys
import threading
from collections.abc import Sequence
from queue import Empty, SimpleQueue
from typing import IO, Any

import orjson
import psutil

from bicmine_worker.child import Order

_GRACE_SECONDS = 3
_THREAD_POOLS = ("OMP_NUM_THREADS", "OPENBLAS_NUM_THREADS", "POLARS_MAX_THREADS")


class WarmChild:
    def __init__(self, queues: Sequence[str], threads: int) -> None:
        self._algorithms = sorted({"bibit" if queue == "mpi" else "ccs" for queue in queues})
        hidden_gpu = {} if "gpu" in queues else {"CUDA_VISIBLE_DEVICES": ""}
        self._environment = os.environ | hidden_gpu | dict.fromkeys(_THREAD_POOLS, str(threads))
        self._start()

    def _start(self) -> None:
        self.process = subprocess.Popen(
            [sys.executable, "-P", "-m", "bicmine_worker.child", *self._algorithms],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            env=self._environment,
            start_new_session=True,
        )
        self.ready = threading.Event()
        self._events: SimpleQueue[dict[str, Any]] = SimpleQueue()
        listener = (self.process, self.process.stdout, self.ready, self._events)
        threading.Thread(target=_listen, args=listener, daemon=True).start()

    def send(self, order: Order) -> None:
        if self.process.poll() is not None:
            self.replace()
        assert self.process.stdin
        with contextlib.suppress(BrokenPipeError):  # it just died, and `next_event` will say so
            self.process.stdin.write(order.model_dump_json().encode() + b"\n")
            self.process.stdin.flush()

    def next_event(self, timeout: float) -> dict[str, Any] | None:
        """The child's next event, `died` if it has ended, or None if there is nothing new."""
        try:
            return self._events.get(timeout=timeout)
        except Empty:
            return None

    def memory(self) -> int:
        """The bytes that the child and all that it started hold, besides mapped files."""
        held = 0
        with contextlib.suppress(psutil.Error):  # one has just ended
            child = psutil.Process(self.process.pid)
            for process in (child, *child.children(recursive=True)):
                memory = process.memory_info()
                held += memory.rss - memory.shared
        return held

    def replace(self) -> None:
        self.stop()
        self._start()

    def stop(self) -> None:
        """End the child and all that it started."""
        for number in (signal.SIGTERM, signal.SIGKILL):
            with contextlib.suppress(ProcessLookupError, subprocess.TimeoutExpired):
                os.killpg(self.process.pid, number)
                self.process.wait(_GRACE_SECONDS)
        assert self.process.stdin
        with contextlib.suppress(BrokenPipeError):
            self.process.stdin.close()


def _listen(
    process: "subprocess.Popen[bytes]",
    pipe: IO[bytes],
    ready: threading.Event,
    events: "SimpleQueue[dict[str, Any]]",
) -> None:
    with pipe:
        for line in pipe:
            if not line.endswith(b"\n"):
                break
            event = orjson.loads(line)
            if event["event"] == "ready":
                ready.set()
            else:
                events.put(event)
    status = process.wait()
    how = f"was killed by {signal.Signals(-status).name}" if status < 0 else f"exited with {status}"
    why = ", as happens when the machine runs out of memory" * (status == -signal.SIGKILL)
    events.put({"event": "died", "error": f"its process {how}{why}"})
