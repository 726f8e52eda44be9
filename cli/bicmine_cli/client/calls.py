"""The calls. Keyword arguments that are not named are the fields or filters of the REST call."""

import json
import math
import time
from collections.abc import Iterator, Mapping
from contextlib import ExitStack
from datetime import datetime
from pathlib import Path
from typing import Any, TypeVar
from urllib.parse import quote

from bicmine.parameters import Algorithm
from bicmine.printable import printable
from bicmine_cli.client import answers
from bicmine_cli.client.answers import Batch, Dataset, Job, Schedule
from bicmine_cli.client.connection import Connection

Kind = TypeVar("Kind", bound=answers.Answer)
Ending = TypeVar("Ending", bound=answers.Work)

_LONG_POLL_SECONDS = 30


def _path(*parts: str) -> str:
    return "/v1/" + "/".join(quote(part, safe="") for part in parts)


class Client(Connection):
    """A refusal raises `ApiError`. A call that makes something takes `idempotency_key`: give one
    that your system has stored, and the call is safe to repeat even after your program restarts.
    """

    def upload(self, file: str | Path, **fields: Any) -> Dataset:
        """A field that is a `Path`, such as `sample_sheet`, is sent as a file."""
        return Dataset(**self._form(_path("datasets"), file=Path(file), **fields))

    def upload_library(self, file: str | Path, **fields: Any) -> answers.Library:
        return answers.Library(**self._form(_path("libraries"), file=Path(file), **fields))

    def dataset(self, dataset_id: str) -> Dataset:
        return Dataset(**self.call("GET", _path("datasets", dataset_id)))

    def datasets(self, **filters: Any) -> Iterator[Dataset]:
        return self._list(Dataset, _path("datasets"), **filters)

    def libraries(self) -> Iterator[answers.Library]:
        return self._list(answers.Library, _path("libraries"))

    def delete_dataset(self, dataset_id: str, *, delete_jobs: bool = False) -> None:
        self.call("DELETE", _path("datasets", dataset_id), params={"delete_jobs": delete_jobs})

    def submit(self, dataset_id: str, algorithm: Algorithm, **fields: Any) -> Job:
        job = {"dataset_id": dataset_id, "algorithm": algorithm}
        return Job(**self._post(_path("jobs"), **job, **fields))

    def upload_and_submit(
        self,
        file: str | Path,
        algorithm: Algorithm,
        *,
        parameters: Mapping[str, Any] | None = None,
        library_ids: list[str] | None = None,
        **fields: Any,
    ) -> Job:
        """`fields` are those of `upload`. Tags and a reference go on the dataset and the job."""
        job = {"algorithm": algorithm, "parameters": dict(parameters or {})}
        text = json.dumps(job | {"library_ids": library_ids or []})
        return Job(**self._form(_path("jobs", "upload"), file=Path(file), job=text, **fields))

    def dry_run(self, dataset_id: str, algorithm: Algorithm, **fields: Any) -> dict[str, Any]:
        job = {"dataset_id": dataset_id, "algorithm": algorithm}
        return dict(self._post(_path("jobs", "dry-run"), **job, **fields))

    def job(self, job_id: str) -> Job:
        return Job(**self.call("GET", _path("jobs", job_id)))

    def jobs(self, **filters: Any) -> Iterator[Job]:
        return self._list(Job, _path("jobs"), **filters)

    def wait(self, job_id: str, timeout: float = math.inf) -> Job:
        """The job once it has ended, in whatever state. Past `timeout` seconds, TimeoutError."""
        return self._wait(Job, _path("jobs", job_id), timeout)

    def cancel(self, job_id: str) -> Job:
        return Job(**self.call("POST", _path("jobs", job_id, "cancel")))

    def delete_job(self, job_id: str) -> None:
        self.call("DELETE", _path("jobs", job_id))

    def biclusters(self, job_id: str, **filters: Any) -> Iterator[answers.Bicluster]:
        return self._list(answers.Bicluster, _path("jobs", job_id, "biclusters"), **filters)

    def download(self, job_id: str, file: str | Path, format: str = "json") -> Path:
        return self.save(_path("jobs", job_id, "export"), file, format=format)

    def submit_batch(self, **fields: Any) -> Batch:
        """Give `jobs`, or `dataset_ids`, `algorithm` and `grid`."""
        return Batch(**self._post(_path("batches"), **fields))

    def batch(self, batch_id: str) -> Batch:
        return Batch(**self.call("GET", _path("batches", batch_id)))

    def batches(self, **filters: Any) -> Iterator[Batch]:
        return self._list(Batch, _path("batches"), **filters)

    def wait_for_batch(self, batch_id: str, timeout: float = math.inf) -> Batch:
        return self._wait(Batch, _path("batches", batch_id), timeout)

    def cancel_batch(self, batch_id: str) -> Batch:
        return Batch(**self.call("POST", _path("batches", batch_id, "cancel")))

    def retry_batch(self, batch_id: str, idempotency_key: str | None = None) -> Batch:
        return Batch(**self.call("POST", _path("batches", batch_id, "retry"), idempotency_key))

    def compare(self, batch_id: str) -> list[dict[str, Any]]:
        """A row for each job of the batch."""
        return list(self.call("GET", _path("batches", batch_id, "comparison"))["rows"])

    def create_schedule(
        self, name: str, *, cron: str, tag: str, job: Mapping[str, Any], **fields: Any
    ) -> Schedule:
        schedule = {"name": name, "cron": cron, "tag": tag, "job": dict(job)}
        return Schedule(**self._post(_path("schedules"), **schedule, **fields))

    def schedules(self) -> Iterator[Schedule]:
        return self._list(Schedule, _path("schedules"))

    def pause_schedule(self, schedule_id: str) -> Schedule:
        return Schedule(**self.call("POST", _path("schedules", schedule_id, "pause")))

    def resume_schedule(self, schedule_id: str) -> Schedule:
        return Schedule(**self.call("POST", _path("schedules", schedule_id, "resume")))

    def run_schedule(
        self, schedule_id: str, idempotency_key: str | None = None
    ) -> answers.ScheduleRun:
        path = _path("schedules", schedule_id, "runs")
        return answers.ScheduleRun(**self.call("POST", path, idempotency_key))

    def schedule_runs(self, schedule_id: str) -> Iterator[answers.ScheduleRun]:
        return self._list(answers.ScheduleRun, _path("schedules", schedule_id, "runs"))

    def delete_schedule(self, schedule_id: str) -> None:
        self.call("DELETE", _path("schedules", schedule_id))

    def create_webhook(self, url: str, **fields: Any) -> answers.Webhook:
        return answers.Webhook(**self._post(_path("webhooks"), url=url, **fields))

    def webhooks(self) -> Iterator[answers.Webhook]:
        return self._list(answers.Webhook, _path("webhooks"))

    def deliveries(self, webhook_id: str, **filters: Any) -> Iterator[answers.Delivery]:
        return self._list(answers.Delivery, _path("webhooks", webhook_id, "deliveries"), **filters)

    def resend(self, webhook_id: str, delivery_id: str) -> answers.Delivery:
        path = _path("webhooks", webhook_id, "deliveries", delivery_id, "resend")
        return answers.Delivery(**self.call("POST", path))

    def delete_webhook(self, webhook_id: str) -> None:
        self.call("DELETE", _path("webhooks", webhook_id))

    def create_key(
        self, name: str, *, expires_at: datetime | None = None, **fields: Any
    ) -> answers.Key:
        expiry = expires_at.isoformat() if expires_at else None
        return answers.Key(**self._post(_path("keys"), name=name, expires_at=expiry, **fields))

    def keys(self) -> Iterator[answers.Key]:
        return self._list(answers.Key, _path("keys"))

    def revoke_key(self, key_id: str) -> None:
        self.call("DELETE", _path("keys", key_id))

    def _post(self, path: str, /, **body: Any) -> Any:
        return self.call("POST", path, body.pop("idempotency_key", None), json=body)

    def _form(self, path: str, /, **fields: Any) -> Any:
        key, data, files = fields.pop("idempotency_key", None), {}, {}
        with ExitStack() as stack:
            for name, value in fields.items():
                if isinstance(value, Path):
                    files[name] = (printable(value.name), stack.enter_context(value.open("rb")))
                elif value is not None:
                    data[name] = value
            return self.call("POST", path, key, data=data, files=files)

    def _list(self, kind: type[Kind], path: str, /, **filters: Any) -> Iterator[Kind]:
        return (kind(**item) for item in self.items(path, **filters))

    def _wait(self, kind: type[Ending], path: str, timeout: float) -> Ending:
        deadline = time.monotonic() + timeout
        while True:
            seconds = max(0, min(_LONG_POLL_SECONDS, deadline - time.monotonic()))
            work = kind(**self.call("GET", path, params={"wait": round(seconds, 3)}))
            if work.ended:
                return work
            if time.monotonic() >= deadline:
                raise TimeoutError(f"{kind.__name__.lower()} {work.id} is still {work.state}")
