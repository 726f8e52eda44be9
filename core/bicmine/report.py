"""What was read from a file."""

from typing import Any

from pydantic import BaseModel, ConfigDict


class _Part(BaseModel):
    model_config = ConfigDict(defer_build=True)


class Hint(_Part):
    """Something to check. `options` are for reading again, and `parameters` for a job."""

    code: str
    message: str
    options: dict[str, Any] = {}
    parameters: dict[str, Any] = {}


class SetAside(_Part):
    """A column or a row that is not part of the matrix."""

    name: str
    reason: str


class Corner(_Part):
    """The first genes and samples; null is a missing cell."""

    genes: list[str] = []
    samples: list[str] = []
    values: list[list[float | None]] = []


class Histogram(_Part):
    """`edges` has one more item than `counts`. A large matrix gives evenly spaced genes only."""

    edges: list[float] = []
    counts: list[int] = []


class Report(_Part):
    format: str
    encoding: str | None = None
    sheet: str | None = None
    n_genes: int
    n_samples: int
    sparse: bool = False
    id_column: str | None = None
    columns_set_aside: list[SetAside] = []
    rows_set_aside: list[SetAside] = []
    missing_cells: int = 0
    constant_genes: int = 0
    repeated_genes: int = 0
    """Rows whose id an earlier row has too."""
    minimum: float | None = None
    maximum: float | None = None
    whole_numbers: bool = False
    binary: bool = False
    corner: Corner = Corner()
    histogram: Histogram = Histogram()
    hints: list[Hint] = []
