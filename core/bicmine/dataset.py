"""A matrix as it was read, with what is known about it."""

from dataclasses import dataclass
from pathlib import Path

from bicmine.archive import read_archive, write_archive
from bicmine.matrix import Matrix
from bicmine.report import Report
from bicmine.sample_sheet import SampleSheet


@dataclass(frozen=True, eq=False)
class Dataset:
    matrix: Matrix
    report: Report
    sample_sheet: SampleSheet | None = None

    def __repr__(self) -> str:
        return "<Dataset of {:,} genes × {:,} samples>".format(*self.matrix.shape)

    def save(self, path: Path) -> None:
        ids, arrays = self.matrix.to_parts()
        sheet = self.sample_sheet.model_dump() if self.sample_sheet else None
        facts = {"matrix": ids, "report": self.report.model_dump(), "sample_sheet": sheet}
        write_archive(path, facts, arrays)

    @classmethod
    def load(cls, path: Path) -> "Dataset":
        facts, arrays = read_archive(path)
        sheet = facts["sample_sheet"]
        return cls(
            Matrix.from_parts(facts["matrix"], arrays),
            Report.model_validate(facts["report"]),
            SampleSheet.model_validate(sheet) if sheet else None,
        )
