"""Job parameters, defined once.

The Python functions, the REST schema, the command's options, the web form and the table in the docs
are all made from these models.
"""

from typing import Literal, Self

from pydantic import BaseModel, ConfigDict, Field, model_validator

Algorithm = Literal["ccs", "bibit"]

MAX_COUNT = 2**31 - 1


class Strict(BaseModel):
    """A model that refuses a misspelt name rather than ignoring it."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, allow_inf_nan=False, validate_default=True, defer_build=True
    )


class Preparation(Strict):
    max_missing: float = Field(
        0.2, ge=0, le=1, description="Drop genes that are missing in a greater share of samples."
    )
    transform: Literal["auto", "none", "log2", "log2_cpm"] = Field(
        "auto",
        description="How to scale the values. auto takes logarithms only of values that cannot "
        "be logarithms already.",
    )
    min_sd: float = Field(
        0, ge=0, description="Drop genes with a lower standard deviation, after the transform."
    )
    duplicates: Literal["highest_sd", "mean"] = Field(
        "highest_sd", description="For a repeated gene id, keep the most variable row or the mean."
    )


class EnrichmentParameters(Strict):
    universe: Literal["annotated", "searched"] = Field(
        "annotated",
        description="The background for enrichment: the searched genes that the library "
        "annotates, or all searched genes.",
    )
    min_term_genes: int = Field(
        10, ge=1, le=MAX_COUNT, description="Test only terms with at least this many genes."
    )
    max_term_genes: int = Field(
        500, ge=1, le=MAX_COUNT, description="Test only terms with at most this many genes."
    )

    @model_validator(mode="after")
    def _term_sizes_are_in_order(self) -> Self:
        if self.min_term_genes > self.max_term_genes:
            raise ValueError("min_term_genes is greater than max_term_genes")
        return self


class CcsParameters(EnrichmentParameters, Preparation):
    threshold: float = Field(
        0.8, gt=0, lt=1, description="Two genes are correlated when |r| is above this."
    )
    base_genes: int = Field(
        1000, ge=1, le=MAX_COUNT, description="Search from this many of the most variable genes."
    )
    min_genes: int = Field(11, ge=2, le=MAX_COUNT, description="The fewest genes in a bicluster.")
    min_samples: int = Field(
        11, ge=3, le=MAX_COUNT, description="The fewest samples in a bicluster."
    )
    max_bscore: float = Field(
        0.01,
        gt=0,
        le=1,
        description="The share of gene pairs that are also correlated in the other samples "
        "(BScore) must be below this.",
    )
    select: Literal["largest", "most_specific"] = Field(
        "largest", description="For each base gene keep the most genes, or the lowest BScore."
    )
    finish: Literal["refine", "merge", "none"] = Field(
        "refine",
        description="refine joins fragments into whole biclusters; merge is the published "
        "rule; none leaves the search's own list.",
    )
    merge_overlap: float = Field(
        100, ge=0, le=100, description="With finish=merge, the percentage of genes two must share."
    )
    permutations: int = Field(
        20, ge=0, le=10_000, description="Shuffled matrices for the chance test; 0 turns it off."
    )
    max_fdr: float = Field(
        0.05, gt=0, le=1, description="Drop biclusters with a higher false discovery rate."
    )
    random_seed: int = Field(
        0, ge=0, le=MAX_COUNT, description="The same number gives the same shuffles."
    )
    relax_threshold: bool = Field(
        False, description="While nothing is found, lower the threshold by 0.05, down to 0.5."
    )
    backend: Literal["auto", "cpu", "gpu"] = Field(
        "auto", description="Where the search runs. The result is the same."
    )


class BibitParameters(EnrichmentParameters, Preparation):
    min_genes: int | None = Field(
        None,
        ge=2,
        le=MAX_COUNT,
        description="The fewest genes in a bicluster. By default, what two samples would share "
        "by chance.",
    )
    min_samples: int = Field(
        2, ge=1, le=MAX_COUNT, description="The fewest samples in a bicluster."
    )
    max_biclusters: int = Field(
        100_000, ge=1, le=MAX_COUNT, description="Keep only this many of the largest."
    )
    max_level: int | None = Field(
        None,
        ge=1,
        le=1000,
        description="Search once for each level from this down to 1; a value at or above the "
        "level is on.",
    )
    cutoff: float | None = Field(None, description="A value at or above this is on.")
    z_score: float | None = Field(
        None,
        gt=0,
        description="A value this many standard deviations from its gene's mean is on. The "
        "default, unless the values are 0 and 1, is 1.",
    )
    direction: Literal["up", "down", "both"] = Field(
        "up", description="With z_score, which side of the mean is on. both searches twice."
    )

    @model_validator(mode="after")
    def _one_way_to_binarise(self) -> Self:
        ways = [w for w in ("max_level", "cutoff", "z_score") if getattr(self, w) is not None]
        if len(ways) > 1:
            raise ValueError(f"{' and '.join(ways)} are different ways to binarise: give one")
        if self.direction != "up" and ways not in ([], ["z_score"]):
            raise ValueError(f"direction goes with z_score, not with {ways[0]}")
        return self


Parameters = CcsParameters | BibitParameters

PARAMETERS: dict[Algorithm, type[Parameters]] = {"ccs": CcsParameters, "bibit": BibitParameters}
