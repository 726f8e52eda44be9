"""What to plant in a synthetic matrix. Kept apart from numpy so that the command starts quickly."""

from typing import Any, Literal, Self

from pydantic import Field, model_validator

from bicmine.parameters import MAX_COUNT, Strict

MAX_CELLS = 200_000_000

# Table 1 of the CCS paper: kind, genes, samples and biclusters. It calls SS.200.5 constant.
PAPER_SHAPES = {
    "CNST.100.3": ("constant", 100, 75, 3),
    "SS.150.4": ("shift_scale", 150, 100, 4),
    "SS.200.5": ("constant", 200, 120, 5),
    "SS.200.6": ("shift_scale", 200, 120, 6),
    "SS.250.7": ("shift_scale", 250, 120, 7),
}


class SyntheticOptions(Strict):
    shape: Literal["CNST.100.3", "SS.150.4", "SS.200.5", "SS.200.6", "SS.250.7"] | None = Field(
        None, description="Take kind, genes, samples and biclusters from the CCS paper's Table 1."
    )
    kind: Literal["shift_scale", "constant", "binary"] = Field(
        "shift_scale",
        description="Shifted and scaled copies of a profile, or a constant 5, in N(0, 1) "
        "background; or blocks of ones among random ones.",
    )
    genes: int = Field(200, ge=2, description="Rows of the matrix.")
    samples: int = Field(100, ge=2, description="Columns of the matrix.")
    biclusters: int = Field(4, ge=0, description="How many to plant.")
    bicluster_genes: int | None = Field(
        None, ge=1, description="Genes in each. By default nearly an equal share, up to 50."
    )
    bicluster_samples: int | None = Field(
        None, ge=1, description="Samples in each. By default 30% of them."
    )
    noise: float = Field(
        0.1,
        ge=0,
        description="The standard deviation of the noise added to the biclusters. Binary ones "
        "get none.",
    )
    overlap: float = Field(
        0, ge=0, le=0.5, description="The share of its genes that each has in common with the next."
    )
    density: float = Field(0.1, ge=0, le=1, description="The share of ones in binary background.")
    random_seed: int = Field(
        0, ge=0, le=MAX_COUNT, description="The same number gives the same matrix."
    )

    @property
    def height(self) -> int:
        return self.bicluster_genes or max(1, min(50, self.genes // (self.biclusters + 1)))

    @property
    def width(self) -> int:
        return self.bicluster_samples or round(0.3 * self.samples)

    @property
    def shared_genes(self) -> int:
        return int(self.overlap * self.height)

    @model_validator(mode="before")
    @classmethod
    def _fill_in_the_shape(cls, given: dict[str, Any]) -> dict[str, Any]:
        if given.get("shape") not in PAPER_SHAPES:
            return given
        names = "kind", "genes", "samples", "biclusters"
        return dict(zip(names, PAPER_SHAPES[given["shape"]], strict=True)) | given

    @model_validator(mode="after")
    def _biclusters_fit(self) -> Self:
        if self.genes * self.samples > MAX_CELLS:
            raise ValueError(f"genes × samples must be at most {MAX_CELLS:,}")
        genes = self.biclusters * (self.height - self.shared_genes) + self.shared_genes
        if genes > self.genes:
            raise ValueError(f"the biclusters need {genes} genes, and there are {self.genes}")
        samples = self.width * (2 if self.shared_genes else 1)
        if samples > self.samples:
            raise ValueError(f"the biclusters need {samples} samples, and there are {self.samples}")
        return self
