"""Run a job on one rank, on ranks that the user started, or on ranks that we start for it."""

import mmap
import os
import pickle
import shutil
import subprocess
import sys
import tempfile
from collections import deque
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar

from bicmine.ranks import world
from bicmine.ranks.team import Team
from bicmine.resources import Progress, Resources

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")

PROGRESS_LINE = "bicmine progress\t"

_PYTHON = [sys.executable, "-P", "-m"]
# What a launcher told this process; it would mislead the ranks of the next.
_INHERITED = ("PMI_", "PMIX_", "OMPI_COMM_WORLD_", "MPI_LOCAL")


class RanksError(ChildProcessError):
    """The ranks could not start, or one of them died."""


def run_on_ranks(
    work: Callable[[Team, Job], Outcome], job: Job, resources: Resources, progress: Progress
) -> Outcome:
    """Call `work(team, job)` on each rank, and return what it returns on rank 0.

    With several ranks, `work`, `job` and the outcome are pickled. If `progress` raises, the ranks
    are ended.
    """
    if world.is_joined():
        return world.lead(work, job, resources, progress)
    if resources.ranks == 1 and not resources.hosts:
        return work(Team(resources, progress), job)
    command, environment = launcher_command(resources)
    elsewhere = resources.hosts or resources.launcher == "srun"
    parent = (
        resources.scratch or Path(Path.cwd() if elsewhere else tempfile.gettempdir())
    ).resolve()
    parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(
        "", "bicmine-ranks-", parent, ignore_cleanup_errors=True
    ) as name:
        folder = Path(name)
        put(folder / "job", (work, job, resources))
        command += [*_PYTHON, "bicmine.ranks", name, str(resources.ranks)]
        return _supervise(command, environment, folder, progress)  # type: ignore[no-any-return]


def launcher_command(resources: Resources) -> tuple[list[str], dict[str, str]]:
    """The launcher with its arguments, and its environment."""
    environment = {k: v for k, v in os.environ.items() if not k.startswith(_INHERITED)}
    count, hosts = str(resources.ranks), ",".join(resources.hosts)
    program: Path | str = Path(sys.executable).with_name("mpiexec")
    arguments = ["-n", count, *(["-host", hosts] if hosts else [])]
    if resources.launcher == "srun":
        program, arguments = "srun", [f"--ntasks={count}", "--kill-on-bad-exit"]
        arguments += [f"--nodelist={hosts}"] if hosts else []
        if "threads" in resources.model_fields_set:
            arguments.append(f"--cpus-per-task={resources.threads}")
        if not resources.launcher_path:
            arguments.append("--mpi=pmi2")  # what the mpich wheel speaks
    elif not hosts and not resources.launcher_path:
        # The usual launcher, Hydra, listens on every interface, and so do the ranks if they may
        # use TCP. On one machine no port is opened at all.
        program = Path(sys.executable).with_name("mpiexec.gforker")
        environment |= {"UCX_TLS": "self,sysv", "MPIR_CVAR_CH4_NETMOD": "ucx"}
    program = resources.launcher_path or program
    if not (found := shutil.which(program)):
        raise RanksError(f"the MPI launcher {program} is not installed: set launcher_path")
    return [found, *arguments, *resources.launcher_options], environment


def _supervise(
    command: list[str], environment: dict[str, str], folder: Path, progress: Progress
) -> Any:
    said: deque[str] = deque(maxlen=20)
    # The supervisor ends the ranks when its input closes, as it does however this process ends.
    with subprocess.Popen(
        [*_PYTHON, "bicmine.ranks.supervisor", folder, *command],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        env=environment,
        start_new_session=True,
        errors="replace",
    ) as supervisor:
        assert supervisor.stdout
        for line in supervisor.stdout:
            if line.startswith(PROGRESS_LINE):
                stage, fraction = line.removeprefix(PROGRESS_LINE).split("\t")
                progress(stage, float(fraction))
            else:
                said.append(line)
        # The launcher's status proves nothing: some give 0 though a rank was killed.
        if (folder / "outcome").exists():
            return take(folder / "outcome")
        if (folder / "error").exists():
            raise take(folder / "error")
    raise RanksError(
        f"an MPI rank or its launcher ended before the job did\n{''.join(said)}".strip()
    )


def put(path: Path, value: Any) -> None:
    """Write a value for another process of this job. Its arrays are written without a copy."""
    buffers: list[pickle.PickleBuffer] = []
    rest = pickle.dumps(value, protocol=5, buffer_callback=buffers.append)
    with tempfile.NamedTemporaryFile(dir=path.parent, delete=False) as file:
        pickle.dump((rest, [buffer.raw().nbytes for buffer in buffers]), file)
        for buffer in buffers:
            file.write(bytes(-file.tell() % 64))
            file.write(buffer.raw())
    Path(file.name).replace(path)


def take(path: Path) -> Any:
    """Read what `put` wrote. Its arrays are mapped, so they need not fit in memory."""
    with path.open("rb") as file:
        rest, sizes = pickle.load(file)
        pages = memoryview(mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_COPY))
        end, buffers = file.tell(), []
    for size in sizes:
        end += -end % 64 + size
        buffers.append(pages[end - size : end])
    return pickle.loads(rest, buffers=buffers)
