from datetime import datetime
from typing import Annotated, Any, Literal

from fastapi import UploadFile
from pydantic import BaseModel, Field, field_validator

from bicmine.biclusters import Stage
from bicmine.parameters import BibitParameters, CcsParameters, Strict
from bicmine.readers.options import ReadOptions
from bicmine.report import Report
from bicmine.sample_sheet import SampleSheet
from bicmine.source import SIDE_FILES
from bicmine_api.routing import Shown, as_upload
from bicmine_store import datasets
from bicmine_store.models import Dataset
from bicmine_store.requests import Labels, Name
from bicmine_store.store import Session


class DatasetForm(Labels, ReadOptions):
    file: UploadFile = Field(description="The matrix, with genes in rows.")
    name: Name | None = Field(None, description="By default, the file's name.")
    sample_sheet: UploadFile | None = Field(None, description=SIDE_FILES["sample_sheet"])
    probe_table: UploadFile | None = Field(None, description=SIDE_FILES["probe_table"])
    gene_names: UploadFile | None = Field(None, description=SIDE_FILES["gene_names"])
    sample_names: UploadFile | None = Field(None, description=SIDE_FILES["sample_names"])

    @field_validator("tags", "ignore_columns", "keep_columns", "missing_values", mode="before")
    @classmethod
    def _without_blanks(cls, values: Any) -> Any:
        """A form sends a list that was left empty as one empty field."""
        return [] if values == [""] else values

    def create(self, session: Session, project_id: str) -> Dataset:
        options = ReadOptions(**self.model_dump(include=set(ReadOptions.model_fields)))
        beside = {role: as_upload(file) for role in SIDE_FILES if (file := getattr(self, role))}
        upload = as_upload(self.file)
        return datasets.create(
            session, project_id, upload, options, beside, name=self.name, **self.labels()
        )


class DatasetChange(Labels):
    name: Name = Field(default_factory=str, validate_default=False)


class DatasetItem(Shown):
    id: str
    name: str
    n_genes: int
    n_samples: int
    tags: list[str]
    external_reference: str | None
    created_at: datetime
    source: dict[str, Any] = Field(description="The file's name and SHA-256, and how it was read.")


class DatasetOut(DatasetItem):
    report: Report
    sample_sheet: SampleSheet | None


class CcsPreview(Strict):
    algorithm: Literal["ccs"]
    parameters: CcsParameters = Field(default_factory=CcsParameters)


class BibitPreview(Strict):
    algorithm: Literal["bibit"]
    parameters: BibitParameters = Field(default_factory=BibitParameters)


PreviewRequest = Annotated[CcsPreview | BibitPreview, Field(discriminator="algorithm")]


class Preview(BaseModel):
    transform: str = Field(description="The transform that would be applied.")
    stages: list[Stage] = Field(description="The genes left after each step of preparation.")
    n_genes: int = Field(description="The genes that would enter the search.")
    density: float | None = Field(None, description="BiBit: the share of ones after binarising.")
    min_genes: int | None = Field(None, description="BiBit: the minimum that would be used.")
    biclusters: float | None = Field(None, description="BiBit: about how many would be found.")
    seconds: float | None = Field(None, description="BiBit: about how long the search would take.")
