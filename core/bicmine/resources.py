"""What a job may use. Set by the site or the local user; it never changes a result."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Literal

from pydantic import BaseModel, ConfigDict, Field

Progress = Callable[[str, float], None]
"""Called with a stage's name and the fraction of that stage that is done."""


def no_progress(stage: str, fraction: float) -> None:
    """The `Progress` of a caller who is not watching."""


def available_cores() -> int:
    return len(os.sched_getaffinity(0))


class Resources(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    threads: int = Field(default_factory=available_cores, ge=1, description="Threads in each rank.")
    ranks: int = Field(1, ge=1, description="MPI ranks. One needs no launcher.")
    hosts: tuple[str, ...] = Field((), description="Machines for the ranks; none means this one.")
    launcher: Literal["mpiexec", "srun"] = Field("mpiexec", description="What starts the ranks.")
    launcher_path: Path | None = Field(
        None, description="The launcher's program, for a site that has its own MPI."
    )
    launcher_options: tuple[str, ...] = Field(
        (), description="More arguments for the launcher, such as -iface ib0."
    )
    memory: int = Field(
        512 * 2**20, ge=1024, description="Bytes for BiBit's patterns and results, in each rank."
    )
    scratch: Path | None = Field(
        None, description="The folder for temporary files. All the hosts must share it."
    )
