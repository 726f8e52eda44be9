"""A site's settings. Each field is read from the variable `BICMINE_<FIELD>`."""

import os
from pathlib import Path
from typing import Any, Literal, get_origin

from pydantic import Field, ValidationInfo, field_validator
from pydantic_settings import BaseSettings, SettingsConfigDict

from bicmine.readers.options import Limits
from bicmine.resources import Resources, container_limit


def _default_home() -> Path:
    return Path(os.environ.get("XDG_DATA_HOME") or Path.home() / ".local/share") / "bicmine"


def _most_of_the_memory() -> int:
    machine = os.sysconf("SC_PAGE_SIZE") * os.sysconf("SC_PHYS_PAGES")
    return int(0.8 * min([machine, *container_limit("memory.max")]))


class Settings(BaseSettings, Resources, Limits):
    model_config = SettingsConfigDict(
        env_prefix="BICMINE_",
        env_ignore_empty=True,
        enable_decoding=False,
        extra="ignore",
        hide_input_in_errors=True,
    )

    home: Path = Field(
        default_factory=_default_home,
        description="The data folder. Every API and worker must see the same one. By default, "
        "~/.local/share/bicmine.",
    )
    database_url: str | None = Field(
        None, repr=False, description="A Postgres URL. Without it, SQLite in the data folder."
    )
    broker_url: str | None = Field(
        None, repr=False, description="A Redis URL. Without it, SQLite in the data folder."
    )
    lease_seconds: float = Field(
        30, gt=0, description="A job whose worker is silent for this long goes to another."
    )
    max_attempts: int = Field(
        3, ge=1, description="A job fails once this many attempts at it have died."
    )
    max_job_seconds: float = Field(86_400, gt=0, description="A job that runs longer fails.")
    max_job_bytes: int = Field(
        default_factory=_most_of_the_memory,
        ge=1,
        description="A job that holds more memory on its worker's machine fails. By default, 80% "
        "of the machine's or the container's.",
    )
    log_level: Literal["debug", "info", "warning", "error"] = Field(
        "info", description="info adds a line for each request and each attempt at a job."
    )
    heartbeat_file: Path | None = Field(
        None, description="A file that a working worker or scheduler touches, for health checks."
    )
    max_upload_bytes: int = Field(4 * 2**30, ge=1, description="The largest request with files.")
    max_queued_jobs: int = Field(100_000, ge=1, description="The jobs that a project may queue.")
    max_stored_bytes: int | None = Field(
        None, ge=1, description="A project's matrices, libraries and results. Without it, no limit."
    )
    webhook_allow: tuple[str, ...] = Field(
        (), description="Private host names, addresses and networks that webhooks may call."
    )

    @field_validator("*", mode="before")
    @classmethod
    def _split_lists(cls, value: Any, info: ValidationInfo) -> Any:
        is_list = get_origin(cls.model_fields[str(info.field_name)].annotation) is tuple
        return value.replace(",", " ").split() if is_list and isinstance(value, str) else value

    @field_validator("home")
    @classmethod
    def _absolute(cls, home: Path) -> Path:
        return home.expanduser().resolve()

    @property
    def resources(self) -> Resources:
        return Resources(**self.model_dump(include=set(Resources.model_fields)))

    @property
    def limits(self) -> Limits:
        return Limits(**self.model_dump(include=set(Limits.model_fields)))
