"""What users upload."""

from typing import Any

from sqlalchemy import BigInteger, ForeignKey
from sqlalchemy.orm import Mapped, mapped_column

from bicmine_store.models.base import Base, Identified, Labelled


class StoredFile(Base):
    """A file under the storage root. It is removed once no foreign key refers to this row."""

    __tablename__ = "files"

    digest: Mapped[str] = mapped_column(primary_key=True)
    size: Mapped[int] = mapped_column(BigInteger)


class Dataset(Labelled):
    """`file` is the matrix as it was read, and `source` describes the upload that it came from."""

    __tablename__ = "datasets"

    name: Mapped[str]
    file: Mapped[str] = mapped_column(ForeignKey(StoredFile.digest), index=True)
    n_genes: Mapped[int]
    n_samples: Mapped[int]
    source: Mapped[dict[str, Any]]
    report: Mapped[dict[str, Any]]
    sample_sheet: Mapped[dict[str, Any] | None]


class Library(Identified):
    """Gene sets. With no project, every project may use it, and only the operator changes it."""

    __tablename__ = "libraries"

    project_id: Mapped[str | None] = mapped_column(ForeignKey("projects.id"), index=True)
    name: Mapped[str]
    file: Mapped[str] = mapped_column(ForeignKey(StoredFile.digest), index=True)
    digest: Mapped[str]
    n_terms: Mapped[int]
    n_genes: Mapped[int]
    default: Mapped[bool] = mapped_column("is_default")

    @property
    def site_wide(self) -> bool:
        return self.project_id is None
