"""What is known about each sample."""

from pydantic import BaseModel


class SampleSheet(BaseModel):
    """Each column has one value for each sample of the matrix, in its order; null is unknown."""

    categories: dict[str, list[str | None]] = {}
    numbers: dict[str, list[float | None]] = {}
    only_in_sheet: list[str] = []
    only_in_matrix: list[str] = []
