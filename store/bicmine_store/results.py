"""A job's result: its biclusters and their terms in the database, and its arrays in a file.

Pages of biclusters come from the rows. Whatever needs the matrix, or all biclusters at once
(filters, figures and exports), comes from the file, which is mapped rather than read.
"""

from collections.abc import Iterator, Sequence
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
from bicmine.result import Ranks, Result
from bicmine.sample_sheet import SampleSheet
from bicmine_store import leases
from bicmine_store.database import bulk_insert
from bicmine_store.errors import ConflictError, NotFoundError
from bicmine_store.leases import Lease
from bicmine_store.models import Bicluster, EnrichedTerm, Job, Library
from bicmine_store.queries import Page, lock, of_project, slice_page
from bicmine_store.store import Session

_Row = tuple[str, int, str]
_TermRow = tuple[str, int, int, str]

_JOBS_SEARCHED_AT_ONCE = 200
_RANKS_A_STATEMENT = 10_000  # a database takes only so many bound values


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
    terms: list[_TermRow] = []
    bulk_insert(session, Bicluster, _rows(lease.job_id, result, None, terms))
    bulk_insert(session, EnrichedTerm, terms)
    # The job's row is taken last, so that its lease can be renewed while the rows go in.
    facts = _facts(result) | {"result_file": digest, "stage": None, "fraction": 1}
    return bool(leases.end(session, wanted, "succeeded", **facts))


def annotate(session: Session, job: Job, libraries: Sequence[Library]) -> Result:
    """Apply more libraries, and the dataset's present sample sheet, without searching again."""
    files = session.store.files
    with files.scratch() as folder:
        # The work comes before the lock, which on SQLite holds up every other writer.
        before, file = job.result_file, folder / "result.npz"
        result, rows, terms = _annotated(session, job, libraries, file)
        lock(session, job)
        if job.result_file != before:  # another request came first, and its libraries must stay
            result, rows, terms = _annotated(session, job, libraries, file)
        job.result_file = files.add(session, file)
    job.summary = _facts(result)["summary"]
    job.libraries = list({*job.libraries, *libraries})

    session.execute(delete(EnrichedTerm).filter_by(job_id=job.id))
    for start in range(0, len(rows), _RANKS_A_STATEMENT):
        tested = Bicluster.rank.in_([rank for _, rank, _ in rows[start:][:_RANKS_A_STATEMENT]])
        session.execute(delete(Bicluster).filter_by(job_id=job.id).where(tested))
    bulk_insert(session, Bicluster, rows)
    bulk_insert(session, EnrichedTerm, terms)
    session.free_files_later()
    return result


def _annotated(
    session: Session, job: Job, libraries: Sequence[Library], file: Path
) -> tuple[Result, list[_Row], list[_TermRow]]:
    """The new result, which is written to `file`, and the rows of its tested biclusters."""
    result, sheet = load(session, job), job.dataset.sample_sheet
    result = with_sample_sheet(result, SampleSheet(**sheet) if sheet else None)
    for library in libraries:
        result = enrich(result, core.Library.load(session.store.files.path(library.file)))
    result.store(file)
    terms: list[_TermRow] = []
    return result, list(_rows(job.id, result, result.tested + 1, terms)), terms


def _facts(result: Result) -> dict[str, Any]:
    summary = result.summary() | {"details": result.details}
    return {"found": result.found, "kept": len(result), "summary": summary}


def _rows(
    job_id: str, result: Result, ranks: Ranks | None, terms: list[_TermRow]
) -> Iterator[_Row]:
    """The biclusters' rows. Those of their terms are added to `terms` on the way."""
    for record in result.records(ranks, genes=result.algorithm == "ccs"):
        for position, term in enumerate(record.pop("enrichment")):
            terms.append((job_id, record["rank"], position, orjson.dumps(term).decode()))
        yield job_id, record["rank"], orjson.dumps(record).decode()


def load(session: Session, job: Job, *ranks: int) -> Result:
    """The job's result, which must have these ranks."""
    if job.result_file is None:
        how = {"failed": "failed", "cancelled": "was cancelled"}.get(job.state, f"is {job.state}")
        raise ConflictError(f"the job {how}, so it has no result")
    try:
        result = session.store.files.open(job.result_file, Result.load)
    except FileNotFoundError:  # since its row was read, the job may have got a new file, or gone
        gone, present = job.result_file, select(Job).filter_by(id=job.id)
        if not session.scalar(present, execution_options={"populate_existing": True}):
            raise NotFoundError(f"the job {job.id!r} was just deleted") from None
        if job.result_file == gone:
            raise
        return load(session, job, *ranks)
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
    """A page over all of a project's jobs. Its cursor is a job's id and a position in that job.

    Each job's file must be opened, so a page ends after so many jobs, however little they held.
    """
    first_job, _, start = (cursor or "").partition("-")
    jobs = of_project(Job, project_id).where(Job.kept > 0).order_by(Job.id.desc())
    found: list[Record] = []
    jobs = (jobs.where(Job.id <= first_job) if cursor else jobs).limit(_JOBS_SEARCHED_AT_ONCE + 1)
    for searched, job in enumerate(session.scalars(jobs).all()):
        if len(found) == limit or searched == _JOBS_SEARCHED_AT_ONCE:
            return Page(found, f"{job.id}-0")
        position = int(start) if job.id == first_job else 0
        try:
            part = page(session, job, limit - len(found), position, **filters)
        except NotFoundError:  # the job was just deleted
            continue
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
