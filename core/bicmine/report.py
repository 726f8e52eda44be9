"""What was read from a file."""

from pydantic import BaseModel


class Report(BaseModel):
    format: str
    n_genes: int
    n_samples: int
