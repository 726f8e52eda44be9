"""What a job may use. Set by the site or the local user; it never changes a result."""

import os
from collections.abc import Callable
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, Field, SerializerFunctionWrapHandler, model_serializer

Progress = Callable[[str, float], None]
"""Called with a stage's name and the fraction of that stage that is done."""


def no_progress(stage: str, fraction: float) -> None:
    """The `Progress` of a caller who is not watching."""


def container_limit(name: str) -> list[int]:
    """The numbers in one of the control group's files; none if it sets no limit."""
    try:
        return [int(word) for word in Path("/sys/fs/cgroup", name).read_text().split()]
    except (OSError, ValueError):  # "max" is no limit
        return []


def available_cores() -> int:
    cores = len(os.sched_getaffinity(0))
    quota, period = container_limit("cpu.max") or (cores, 1)
    return max(1, min(cores, round(quota / period)))


class Resources(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True)

    threads: int = Field(
        default_factory=available_cores,
        ge=1,
        description="Threads in each rank. By default, its share of the cores.",
    )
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

    @model_serializer(mode="wrap")
    def _without_default_threads(self, dump: SerializerFunctionWrapHandler) -> dict[str, Any]:
        """The default depends on where a rank runs, so a copy must not take it for a choice."""
        fields: dict[str, Any] = dump(self)
        if "threads" not in self.model_fields_set:
            fields.pop("threads", None)
        return fields
