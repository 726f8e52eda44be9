"""What a caller asks of a job. REST, the pages, batches and schedules all take these."""

from typing import Annotated, Any, Literal

from pydantic import Field, StringConstraints

from bicmine.parameters import BibitParameters, CcsParameters, Strict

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
