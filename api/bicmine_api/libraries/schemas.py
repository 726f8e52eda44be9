from datetime import datetime

from fastapi import UploadFile
from pydantic import Field

from bicmine.libraries.gene_ontology import Aspect
from bicmine.parameters import Strict
from bicmine_api.routing import Shown, as_upload
from bicmine_store import libraries
from bicmine_store.models import Library
from bicmine_store.requests import Name
from bicmine_store.store import Session

_DEFAULT = "Whether every later job of the project uses it."


class LibraryForm(Strict):
    file: UploadFile = Field(description="Gene sets as GMT, or GO annotations as GAF.")
    ontology: UploadFile | None = Field(None, description="The OBO file that goes with a GAF.")
    aspect: Aspect | None = Field(None, description="With a GAF, keep only this branch of GO.")
    name: Name | None = Field(None, description="By default, from the file's name.")
    default: bool = Field(False, description=_DEFAULT)

    def create(self, session: Session, project_id: str) -> Library:
        upload, ontology = as_upload(self.file), as_upload(self.ontology) if self.ontology else None
        options = self.model_dump(include={"name", "aspect", "default"})
        return libraries.create(session, project_id, upload, ontology, **options)


class LibraryChange(Strict):
    default: bool = Field(description=_DEFAULT)


class LibraryOut(Shown):
    id: str
    name: str
    n_terms: int
    n_genes: int
    digest: str = Field(description="A SHA-256 of the terms and their genes.")
    default: bool = Field(description=_DEFAULT)
    site_wide: bool = Field(description="Whether the operator added it, for every project.")
    created_at: datetime
