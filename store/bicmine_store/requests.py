"""Requests for jobs, batches, schedules and webhooks. REST and the pages both take these."""

from collections.abc import Iterator
from itertools import product
from math import prod
from typing import Annotated, Any, Literal, get_args

from pydantic import Discriminator, Field, StringConstraints, Tag, ValidationError

from bicmine.errors import InputError, LimitError
from bicmine.parameters import BibitParameters, CcsParameters, Strict
from bicmine_store.models.webhooks import Event

MAX_BATCH_JOBS = 10_000

# No control characters: Postgres cannot store NUL, and the rest would only garble a page or a log.
Name = Annotated[str, StringConstraints(min_length=1, max_length=200, pattern=r"^[^\x00-\x1f]*$")]


class Labels(Strict):
    tags: list[Name] = Field([], max_length=50, description="Words to find it by.")
    external_reference: Name | None = Field(None, description="Its id in your own system.")

    def labels(self) -> dict[str, Any]:
        return {"tags": self.tags, "external_reference": self.external_reference}


class _Template(Labels):
    library_ids: list[str] = Field(
        [], max_length=50, description="Libraries to enrich with, besides the default ones."
    )


class CcsTemplate(_Template):
    algorithm: Literal["ccs"]
    parameters: CcsParameters = Field(default_factory=CcsParameters)


class BibitTemplate(_Template):
    algorithm: Literal["bibit"]
    parameters: BibitParameters = Field(default_factory=BibitParameters)


class CcsJob(CcsTemplate):
    dataset_id: str


class BibitJob(BibitTemplate):
    dataset_id: str


JobTemplate = Annotated[CcsTemplate | BibitTemplate, Field(discriminator="algorithm")]
"""A job without its dataset."""

JobRequest = Annotated[CcsJob | BibitJob, Field(discriminator="algorithm")]

Member = tuple[str, str, JobTemplate]
"""A job of a batch: the words that tell a user which one it is, its dataset's id, and the rest."""


class JobList(Labels):
    jobs: list[JobRequest] = Field(min_length=1, max_length=MAX_BATCH_JOBS)

    def members(self) -> Iterator[Member]:
        for position, job in enumerate(self.jobs):
            yield f"jobs.{position}", job.dataset_id, job


class _Grid(Strict):
    dataset_ids: list[str] = Field(min_length=1, max_length=MAX_BATCH_JOBS)
    grid: dict[Name, Annotated[list[bool | int | float | str | None], Field(min_length=1)]] = Field(
        {}, description="Values to try for some parameters. Each dataset gets every combination."
    )

    def members(self: Any) -> Iterator[Member]:
        count = len(self.dataset_ids) * prod(map(len, self.grid.values()))
        if count > MAX_BATCH_JOBS:
            raise LimitError(f"the grid makes more than {MAX_BATCH_JOBS:,} jobs: split it")
        fixed = self.parameters.model_dump(exclude_unset=True)
        templates = []
        for values in product(*self.grid.values()):
            point = dict(zip(self.grid, values, strict=True))
            words = [f"{name}={value!r}" for name, value in point.items()]
            try:
                parameters = type(self.parameters).model_validate(fixed | point)
            except ValidationError as error:
                raise InputError(f"grid, {', '.join(words)}: {_reason(error)}") from error
            changes = {"parameters": parameters, "external_reference": None}
            templates.append((words, self.model_copy(update=changes)))
        for position, dataset_id in enumerate(self.dataset_ids):
            for words, template in templates:
                yield ", ".join([f"dataset_ids.{position}", *words]), dataset_id, template


def _reason(error: ValidationError) -> str:
    fault = error.errors()[0]
    unknown = fault["type"] == "extra_forbidden"
    message = "there is no such parameter" if unknown else fault["msg"]
    return ": ".join([*map(str, fault["loc"]), message.removeprefix("Value error, ")])


class CcsGrid(_Grid, CcsTemplate):
    pass


class BibitGrid(_Grid, BibitTemplate):
    pass


GridRequest = Annotated[CcsGrid | BibitGrid, Field(discriminator="algorithm")]


def _batch_form(body: Any) -> str:
    is_grid = "dataset_ids" in body if isinstance(body, dict) else isinstance(body, _Grid)
    return "as_grid" if is_grid else "as_list"


BatchRequest = Annotated[
    Annotated[JobList, Tag("as_list")] | Annotated[GridRequest, Tag("as_grid")],
    Discriminator(_batch_form),
]


class ScheduleRequest(Strict):
    name: Name
    cron: Name = Field(description="Minute, hour, day of month, month and day of week.")
    time_zone: Name = Field("UTC", description="An IANA name, such as Europe/Berlin.")
    tag: Name = Field(description="Each firing runs the datasets with this tag that are new to it.")
    job: JobTemplate


class WebhookRequest(Strict):
    url: str = Field(max_length=2000, description="Where to POST each message.")
    events: list[Event] = Field(list(get_args(Event)), min_length=1, max_length=50)
