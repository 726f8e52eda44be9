from typing import Any

from pydantic import BaseModel, ConfigDict, Field

from bicmine.parameters import Strict
from bicmine_api.routing import Limit
from bicmine_store.requests import Name


class Search(Strict):
    gene: Name | None = Field(None, description="Only those that hold this gene.")
    sample: Name | None = Field(None, description="Only those that hold this sample.")
    term: str | None = Field(
        None, min_length=1, max_length=1000, description="Only those enriched in this term."
    )
    text: Name | None = Field(None, description="Search genes, samples and terms for this text.")
    representative: bool | None = Field(
        None, description="BiBit: only the short list of biclusters that overlap little."
    )


class Slice(Strict):
    limit: Limit = 100
    cursor: str | None = Field(None, pattern="^[0-9]{1,10}$", description="A `next_cursor`.")


class BiclusterFilter(Slice, Search):
    sort: Name | None = Field(None, description="A field, such as `n_genes`; `-n_genes` falls.")


class TermFilter(Slice):
    all_terms: bool = Field(False, description="Every term with a hit, not only the kept ones.")


class ProjectSearch(Search):
    limit: Limit = 100
    cursor: str | None = Field(
        None, pattern="^[0-9a-f]{32}-[0-9]{1,10}$", description="A `next_cursor`."
    )


class Term(BaseModel):
    model_config = ConfigDict(extra="allow")

    library: str
    term: str = Field(description="The first field of the GMT line.")
    overlap: int
    fold: float
    p_value: float
    fdr: float


class Bicluster(BaseModel):
    """As in the JSON export. CCS adds `bscore` and its other scores; BiBit, `level` and more."""

    model_config = ConfigDict(extra="allow")

    rank: int
    n_genes: int
    n_samples: int
    genes: list[str]
    samples: list[str]
    enrichment: list[Term]


class FoundBicluster(Bicluster):
    job_id: str


class JobEnrichment(BaseModel):
    libraries: list[dict[str, Any]] = Field(
        description="For each library: the universe, how genes matched, and the paper's summary."
    )
    leading_terms: list[dict[str, Any]] = Field(
        description="The `rank` and leading `terms` of each enriched bicluster."
    )
    warnings: list[str]


class Annotation(Strict):
    library_ids: list[str] = Field([], max_length=50, description="Libraries to add.")
