"""Gene-set libraries, of one project or of the whole site."""

from collections.abc import Sequence
from dataclasses import replace

from sqlalchemy import Select, func, select

from bicmine.libraries import library as core
from bicmine.libraries import read_library
from bicmine.libraries.gene_ontology import Aspect
from bicmine_store import quotas
from bicmine_store.errors import ConflictError, ForbiddenError
from bicmine_store.models import Job, Library
from bicmine_store.models.jobs import UNFINISHED
from bicmine_store.queries import lock, one
from bicmine_store.store import Session
from bicmine_store.uploads import Upload


def visible(project_id: str) -> Select[Library]:
    return select(Library).where((Library.project_id == project_id) | Library.project_id.is_(None))


def create(
    session: Session,
    project_id: str | None,
    upload: Upload,
    ontology: Upload | None = None,
    *,
    name: str | None = None,
    aspect: Aspect | None = None,
    default: bool = False,
) -> Library:
    sets = read(session, upload, ontology, aspect)
    return add(session, project_id, replace(sets, name=name or sets.name), default=default)


def read(
    session: Session, upload: Upload, ontology: Upload | None = None, aspect: Aspect | None = None
) -> core.Library:
    """The slow part of `create`, which should come before a transaction's first write."""
    with session.store.files.scratch() as folder:
        obo = ontology.save(folder / "ontology") if ontology else None
        sets, limits = upload.save(folder / "sets"), session.store.settings.limits
        return read_library(sets, ontology=obo, aspect=aspect, limits=limits)


def add(
    session: Session, project_id: str | None, sets: core.Library, *, default: bool = False
) -> Library:
    files = session.store.files
    with files.scratch() as folder:
        sets.save(folder / "library.npz")
        quotas.check_file(session, project_id, folder / "library.npz")
        library = Library(
            project_id=project_id,
            name=sets.name,
            digest=sets.digest,
            n_terms=sets.n_terms,
            n_genes=sets.n_genes,
            default=default,
            file=files.add(session, folder / "library.npz"),
        )
    session.add(library)
    session.flush()
    return library


def for_job(session: Session, project_id: str, library_ids: Sequence[str]) -> list[Library]:
    """The named libraries, and the defaults of the project and the site."""
    rows = visible(project_id)
    named = [one(session, Library, rows, library_id) for library_id in library_ids]
    return sorted({*named, *session.scalars(rows.where(Library.default))}, key=lambda row: row.id)


def delete(session: Session, library: Library) -> None:
    """Finished jobs keep their enrichment."""
    lock(session, library)
    users = select(func.count()).where(Job.state.in_(UNFINISHED), Job.libraries.contains(library))
    if count := session.scalar(users):
        raise ConflictError(f"{count} unfinished jobs need this library: wait, or cancel them")
    session.delete(library)
    session.free_files_later()


def changeable(session: Session, project_id: str, library_id: str) -> Library:
    library = one(session, Library, visible(project_id), library_id)
    if library.site_wide:
        raise ForbiddenError("this library is the whole site's: only the operator can change it")
    return library
