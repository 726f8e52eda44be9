"""The child process that computes jobs, one after another. It knows no database and no broker.

It reads an `Order` from each line of standard input, and answers with a line of JSON for each
event: `ready` once, `progress` often, and `done`, `refused` or `failed` at the end of each order.
It ends when standard input closes, so it cannot outlive its worker.
"""

import os
import signal
import sys
import threading
import time
import traceback
from contextlib import suppress
from pathlib import Path
from queue import SimpleQueue
from typing import Any, BinaryIO

import orjson
from pydantic import BaseModel

from bicmine.errors import InputError
from bicmine.parameters import PARAMETERS, Algorithm
from bicmine.resources import Progress, Resources
from bicmine.sample_sheet import SampleSheet

_SECONDS_BETWEEN_EVENTS = 0.1
_NICENESS = 15  # the API and the database on the same machine answer first


class Order(BaseModel):
    algorithm: Algorithm
    parameters: dict[str, Any]
    dataset: Path
    source: dict[str, Any]
    sample_sheet: SampleSheet | None
    libraries: list[Path]
    resources: Resources
    out: Path


def compute(order: Order, progress: Progress) -> None:
    from dataclasses import replace

    from bicmine.dataset import Dataset
    from bicmine.libraries import Library
    from bicmine.pipeline import run

    dataset = replace(Dataset.load(order.dataset), sample_sheet=order.sample_sheet)
    parameters = PARAMETERS[order.algorithm](**order.parameters)
    libraries = [Library.load(path) for path in order.libraries]
    run(dataset, parameters, libraries, order.resources, progress, order.source).store(order.out)


class Events:
    def __init__(self, pipe: BinaryIO) -> None:
        self._pipe = pipe
        self._last_stage, self._last_time = "", 0.0

    def send(self, event: str, **facts: Any) -> None:
        self._pipe.write(orjson.dumps({"event": event, **facts}) + b"\n")
        self._pipe.flush()

    def progress(self, stage: str, fraction: float) -> None:
        moment = time.monotonic()
        if stage != self._last_stage or moment - self._last_time > _SECONDS_BETWEEN_EVENTS:
            self._last_stage, self._last_time = stage, moment
            self.send("progress", stage=stage, fraction=float(fraction))


def _listen(pipe: BinaryIO, orders: "SimpleQueue[bytes]") -> None:
    for line in pipe:
        orders.put(line)
    os.killpg(0, signal.SIGTERM)


def main(algorithms: list[Any]) -> None:
    # The pipes move to private descriptors, out of reach of whatever a library prints or starts.
    inbox, events = os.fdopen(os.dup(0), "rb"), Events(os.fdopen(os.dup(1), "wb"))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    os.nice(_NICENESS)
    with suppress(OSError):  # where Linux shares the cores among sessions first, only this counts
        Path("/proc/self/autogroup").write_text(str(_NICENESS))
    with suppress(OSError):  # when memory runs out, the job is ended rather than the service
        Path("/proc/self/oom_score_adj").write_text("1000")
    orders: SimpleQueue[bytes] = SimpleQueue()
    threading.Thread(target=_listen, args=(inbox, orders), daemon=True).start()

    from bicmine.pipeline import warm_up

    for algorithm in algorithms:
        warm_up(algorithm)
    events.send("ready")
    while True:
        try:
            compute(Order.model_validate_json(orders.get()), events.progress)
        except InputError as error:
            events.send("refused", error=str(error))
        except Exception as error:
            traceback.print_exc()
            events.send("failed", error=f"{type(error).__name__}: {error}")
        else:
            events.send("done")


if __name__ == "__main__":
    main(sys.argv[1:])
