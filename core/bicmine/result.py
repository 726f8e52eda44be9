"""The outcome of a job."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bicmine.biclusters import Biclusters, Stage
from bicmine.matrix import Matrix
from bicmine.parameters import Algorithm, Parameters
from bicmine.sample_sheet import SampleSheet


@dataclass(frozen=True, eq=False)
class Result:
    """`matrix` is the prepared matrix, and `file_rows` each of its genes' row in the dataset."""

    algorithm: Algorithm
    parameters: Parameters
    matrix: Matrix
    file_rows: NDArray[np.int64]
    biclusters: Biclusters
    found: int
    stages: list[Stage]
    details: dict[str, Any]
    sample_sheet: SampleSheet | None = None
