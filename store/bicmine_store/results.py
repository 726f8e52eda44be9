"""A job's result: its biclusters and their terms in the database, and its arrays in a file.

Pages of biclusters come from the rows. Whatever needs the matrix, or all biclusters at once
(filters, figures and exports), comes from the file, which is mapped rather than read.
"""

from collections.abc import Iterable, Sequence
from functools import lru_cache
from pathlib import Path
from typing import Any

import numpy as np
import orjson
from sqlalchemy import Select, and_, bindparam, delete, exists, select

from bicmine.enrichment import enrich
from bicmine.libraries import library as core
from bicmine.phenotypes import with_sample_sheet
from bicmine.ragged import genes_of
from bicmine.records import Record
from bicmine.result import Result
from bicmine.sample_sheet import SampleSheet
from bicmine_store import leases
from bicmine_store.database import bulk_insert
from bicmine_store.errors import ConflictError, NotFoundError
from bicmine_store.leases import Lease
from bicmine_store.models import Bicluster, EnrichedTerm, Job, Library
from bicmine_store.queries import Page, lock, of_project, slice_page
from bicmine_store.store import Session

# Files never change, so a cached one cannot be stale.
_open = lru_cache(maxsize=16)(Result.load)


def _of_ranks(table: type[Bicluster | EnrichedTerm]) -> Select[int, dict[str, Any]]:
    which = table.job_id == bindparam("job_id"), table.rank.in_(bindparam("ranks"))
    return select(table.rank, table.record).where(*which)


_BICLUSTERS = _of_ranks(Bicluster)
_TERMS = _of_ranks(EnrichedTerm).order_by(EnrichedTerm.position)


def accept(session: Session, lease: Lease, file: Path) -> bool:
    """Store a result and end its job. If False, the job is no longer this attempt's: roll back."""
    wanted = and_(lease.held, ~Job.cancel_requested)
    if not session.scalar(select(exists().where(wanted))):
        return False
    result = Result.load(file)
    digest = session.store.files.add(session, file)
    _insert(session, lease.job_id, result, None)
    # The job's row is taken last, so that its lease can be renewed while the rows go in.
    facts = _facts(result) | {"result_file": digest, "stage": None, "fraction": 1}
    return bool(leases.end(session, wanted, "succeeded", **facts))


def annotate(session: Session, job: Job, libraries: Sequence[Library]) -> Result:
    """Apply more libraries, and the dataset's present sample sheet, without searching again."""
    files = session.store.files
    lock(session, job)
    sheet = job.dataset.sample_sheet
    result = with_sample_sheet(load(session, job), SampleSheet(**sheet) if sheet else None)
    for library in libraries:
        result = enrich(result, core.Library.load(files.path(library.file)))
    with files.scratch() as folder:
        result.store(folder / "result.npz")
        job.result_file = files.add(session, folder / "result.npz")
    job.summary = _facts(result)["summary"]
    job.libraries = list({*job.libraries, *libraries})

    ranks = (result.tested + 1).tolist()
    session.execute(delete(EnrichedTerm).filter_by(job_id=job.id))
    for start in range(0, len(ranks), 10_000):
        tested = Bicluster.rank.in_(ranks[start : start + 10_000])
        session.execute(delete(Bicluster).filter_by(job_id=job.id).where(tested))
    _insert(session, job.id, result, ranks)
    session.free_files_later()
    return result


def _facts(result: Result) -> dict[str, Any]:
    summary = result.summary() | {"details": result.details}
    return {"found": result.found, "kept": len(result), "summary": summary}


def _insert(session: Session, job_id: str, result: Result, ranks: list[int] | None) -> None:
    terms: list[tuple[str, int, int, str]] = []

    def rows() -> Iterable[tuple[str, int, str]]:
        for record in result.records(ranks, genes=result.algorithm == "ccs"):
            for position, term in enumerate(record.pop("enrichment")):
                terms.append((job_id, record["rank"], position, orjson.dumps(term).decode()))
            yield job_id, record["rank"], orjson.dumps(record).decode()

    bulk_insert(session, Bicluster, rows())
    bulk_insert(session, EnrichedTerm, terms)


def load(session: Session, job: Job, *ranks: int) -> Result:
    """The job's result, which must have these ranks."""
    if job.result_file is None:
        how = {"failed": "failed", "cancelled": "was cancelled"}.get(job.state, f"is {job.state}")
        raise ConflictError(f"the job {how}, so it has no result")
    result = _open(session.store.files.path(job.result_file))
    for rank in ranks:
        if not 1 <= rank <= len(result):
            raise NotFoundError(f"the job has no bicluster {rank}: it has {len(result):,}")
    return result


def page(session: Session, job: Job, limit: int, start: int, **filters: Any) -> Page[Record]:
    """`filters` are those of `Result.select`."""
    result = load(session, job)
    filtered = any(value is not None for value in filters.values())
    selection: Any = result.select(**filters) if filtered else range(1, len(result) + 1)
    ranks = slice_page(selection, limit, start)
    return Page(_records(session, job, result, list(map(int, ranks.items))), ranks.next_cursor)


def search(
    session: Session, project_id: str, limit: int, cursor: str | None, **filters: Any
) -> Page[Record]:
    """A page over all of a project's jobs. Its cursor is a job's id and a position in that job."""
    first_job, _, start = (cursor or "").partition("-")
    jobs = of_project(Job, project_id).where(Job.kept > 0).order_by(Job.id.desc())
    found: list[Record] = []
    for job in session.scalars(jobs.where(Job.id <= first_job) if cursor else jobs).all():
        if len(found) == limit:
            return Page(found, f"{job.id}-0")
        position = int(start) if job.id == first_job else 0
        part = page(session, job, limit - len(found), position, **filters)
        found += [{"job_id": job.id} | record for record in part.items]
        if part.next_cursor:
            return Page(found, f"{job.id}-{part.next_cursor}")
    return Page(found, None)


def _records(session: Session, job: Job, result: Result, ranks: list[int]) -> list[Record]:
    if not ranks:
        return []
    which = {"job_id": job.id, "ranks": ranks}
    found = session.execute(_BICLUSTERS, which)
    records: dict[int, Record] = {rank: record | {"enrichment": []} for rank, record in found}
    if len(records) < len(ranks):
        raise NotFoundError(f"the job {job.id!r} was just deleted")
    if result.enrichments:
        for rank, term in session.execute(_TERMS, which):
            records[rank]["enrichment"].append(term)
    if result.algorithm == "bibit":
        members = genes_of(result.biclusters, np.array(ranks, np.intp) - 1)
        for rank, genes in zip(ranks, members.lists(result.gene_ids), strict=True):
            records[rank]["genes"] = genes
    return [records[rank] for rank in ranks]
