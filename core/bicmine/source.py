"""Which files a dataset came from, and how they were read: enough to read it again."""

from __future__ import annotations

import hashlib
from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING, Any

from bicmine.readers.options import Limits, ReadOptions

if TYPE_CHECKING:
    from bicmine.dataset import Dataset

SIDE_FILES = {
    "probe_table": "A table of probe ids and the genes that they stand for.",
    "gene_names": "A file of gene names, one a line, for a matrix that has none.",
    "sample_names": "A file of sample names, one a line, for a matrix that has none.",
    "sample_sheet": "A table or CLS file that describes the samples.",
}


def sha256(path: Path) -> str:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


@dataclass(frozen=True)
class Reading:
    """How to read a matrix. `side_files` has some of the keys of `SIDE_FILES`."""

    options: ReadOptions = field(default_factory=ReadOptions)
    limits: Limits = field(default_factory=Limits)
    side_files: Mapping[str, Path] = field(default_factory=dict)

    def read(self, path: Path) -> Dataset:
        from bicmine.readers import read

        files: dict[str, Any] = dict(self.side_files)
        sheet = files.pop("sample_sheet", None)
        dataset = read(path, self.options, limits=self.limits, **files)
        if sheet is None:
            return dataset
        from bicmine.readers.sample_sheets import read_sample_sheet

        samples, encoding = dataset.matrix.samples, self.options.encoding
        described = read_sample_sheet(sheet, samples, encoding=encoding, limits=self.limits)
        return replace(dataset, sample_sheet=described)

    def describe(self, path: Path) -> dict[str, Any]:
        """A result's `source`. A folder has no hash."""
        return {
            "name": path.name,
            "sha256": sha256(path) if path.is_file() else None,
            "options": self.options.model_dump(exclude_defaults=True),
            "side_files": {role: sha256(file) for role, file in self.side_files.items()},
        }
