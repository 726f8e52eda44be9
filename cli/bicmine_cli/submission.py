"""Send files to a server, wait for their jobs, and save the results."""

import hashlib
import os
import time
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from enum import IntEnum
from pathlib import Path
from typing import Any

import click

from bicmine.exports import FORMATS
from bicmine.parameters import Algorithm
from bicmine.printable import printable
from bicmine_cli.client import ApiError, Client, Job


class Exit(IntEnum):
    """Of several, the highest is returned. Click gives 2 to a wrong command line."""

    DONE = 0
    FAILED = 1
    SERVER = 3
    TIMEOUT = 4


def files_in(paths: Sequence[Path], beside: Sequence[Path]) -> list[Path]:
    """A folder stands for its own files, less hidden ones, Office's locks and those `beside`."""
    files, others = [], {path.resolve() for path in beside}
    for path in paths:
        if not path.is_dir():
            files.append(path)
        elif any(path.glob("*matrix.mtx*")):
            raise click.UsageError(f"{path} is one 10x matrix: zip it, and submit the zip")
        else:
            inside = (file for file in sorted(path.iterdir()) if file.resolve() not in others)
            files += [
                file for file in inside if file.is_file() and not file.name.startswith((".", "~$"))
            ]
    return list(dict.fromkeys(files))


@dataclass(frozen=True)
class Downloads:
    """Results are named after the local files. Nothing that the server says becomes a path."""

    folder: Path
    algorithm: Algorithm
    formats: Sequence[str]

    def of(self, file: Path) -> dict[str, Path]:
        stem = f"{file.name}.{self.algorithm}"
        return {name: self.folder / f"{stem}{FORMATS[name].suffix}" for name in self.formats}

    def prepare(self, files: Sequence[Path], inputs: Sequence[Path]) -> None:
        """Refuse, before anything is sent, results that would replace each other or an input."""
        for name, count in Counter(file.name for file in files).items():
            if count > 1:
                raise click.UsageError(f"{count} files are named {name}: submit them separately")
        written = {path.resolve() for file in files for path in self.of(file).values()}
        for path in [*files, *inputs]:
            if path.resolve() == self.folder.resolve() or path.resolve() in written:
                raise click.UsageError(f"--out would mix the results with the input {path}")
        self.folder.mkdir(parents=True, exist_ok=True)


@dataclass
class Submission:
    client: Client
    idempotency_key: str | None
    status: Exit = Exit.DONE

    def add_library(self, file: Path) -> str:
        return self.client.upload_library(file, idempotency_key=self._key("library", file)).id

    def send(self, file: Path, algorithm: Algorithm, **fields: Any) -> Job | None:
        """A file that is refused stops no other."""
        key = self._key(algorithm, file)
        try:
            return self.client.upload_and_submit(file, algorithm, idempotency_key=key, **fields)
        except OSError as error:
            self._fail(file, str(error))
        except ApiError as error:
            if error.status not in (413, 422):
                raise
            self._fail(file, str(error))
        return None

    def finish(self, file: Path, job: Job, deadline: float, downloads: Downloads | None) -> None:
        try:
            job = self.client.wait(job.id, deadline - time.monotonic())
            if job.state != "succeeded":
                self._fail(file, job.error or "its job was cancelled")
            elif downloads:
                for format, path in downloads.of(file).items():
                    self.client.download(job.id, path, format)
        except TimeoutError as error:
            job = self.client.job(job.id)
            self._fail(
                file, "; ".join(filter(None, [str(error), job.waiting_reason])), Exit.TIMEOUT
            )
        except ApiError as error:
            if error.status not in (404, 413, 422):
                raise
            self._fail(file, str(error))
        for warning in job.warnings:
            click.echo(printable(f"{file}: {warning}"), err=True)
        report(file, job)

    def _key(self, role: str, file: Path) -> str | None:
        if self.idempotency_key is None:
            return None
        whole = os.fsencode(f"{self.idempotency_key}\0{role}\0{file.resolve()}")
        return hashlib.sha256(whole).hexdigest()

    def _fail(self, file: Path, reason: str, status: Exit = Exit.FAILED) -> None:
        click.echo(printable(f"{file}: {reason}"), err=True)
        self.status = max(self.status, status)


def report(file: Path, job: Job) -> None:
    click.echo("\t".join(map(printable, [job.id, job.state, str(file)])))
