"""A batch's results side by side."""

from typing import Any

from pydantic import BaseModel, Field
from sqlalchemy import select

from bicmine.parameters import Algorithm
from bicmine_store.models import Batch, Bicluster, Dataset, Job, JobState
from bicmine_store.store import Session


class Compared(BaseModel):
    job_id: str
    external_reference: str | None
    dataset_id: str
    dataset_name: str
    algorithm: Algorithm
    parameters: dict[str, Any] = Field(description="Only those that differ within the batch.")
    state: JobState
    found: int | None
    top_genes: int | None = Field(description="The genes in the bicluster of rank 1.")
    top_samples: int | None = Field(description="The samples in the bicluster of rank 1.")
    enriched_share: dict[str, float | None] = Field(
        description="For each library, the share of tested biclusters that have an enriched term."
    )
    seconds: float | None = Field(description="How long the job ran.")
    error: str | None


class Comparison(BaseModel):
    varied: list[str] = Field(description="The parameters that differ between jobs.")
    rows: list[Compared] = Field(description="One for each job, in the order submitted.")

    def columns(self) -> dict[str, list[Any]]:
        """As a flat table, with a column for each varied parameter and each library."""
        table: dict[str, list[Any]] = {}
        for field in Compared.model_fields:
            cells = [getattr(row, field) for row in self.rows]
            if field in ("parameters", "enriched_share"):
                prefix = "" if field == "parameters" else f"{field} "
                for name in sorted({name for cell in cells for name in cell}):
                    table[prefix + name] = [cell.get(name) for cell in cells]
            else:
                table[field] = cells
        return table


def compare(session: Session, batch: Batch) -> Comparison:
    sizes = [Bicluster.record[name].as_integer() for name in ("n_genes", "n_samples")]
    found = session.execute(
        select(Job, Dataset.name, *sizes)
        .join(Job.dataset)
        .outerjoin(Bicluster, (Bicluster.job_id == Job.id) & (Bicluster.rank == 1))
        .where(Job.batch_id == batch.id)
        .order_by(Job.id)
    ).all()
    varied = _varied([job for job, *_ in found])
    rows = [
        Compared(
            job_id=job.id,
            external_reference=job.external_reference,
            dataset_id=job.dataset_id,
            dataset_name=dataset_name,
            algorithm=job.algorithm,
            parameters={name: job.parameters[name] for name in varied if name in job.parameters},
            state=job.state,
            found=job.found,
            top_genes=top_genes,
            top_samples=top_samples,
            enriched_share={
                library["library"]: library["enriched_share"]
                for library in (job.summary or {}).get("libraries", [])
            },
            seconds=_seconds(job),
            error=job.error,
        )
        for job, dataset_name, top_genes, top_samples in found
    ]
    return Comparison(varied=varied, rows=rows)


def _varied(jobs: list[Job]) -> list[str]:
    """The parameters in which two jobs of one algorithm differ."""
    first = {job.algorithm: job.parameters for job in reversed(jobs)}
    return sorted(
        {
            name
            for job in jobs
            for name, value in job.parameters.items()
            if value != first[job.algorithm][name]
        }
    )


def _seconds(job: Job) -> float | None:
    if job.started_at is None or job.finished_at is None:
        return None
    return round((job.finished_at - job.started_at).total_seconds(), 3)
