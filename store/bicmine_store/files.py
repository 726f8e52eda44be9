"""Stored files: named by content hash, written by rename, removed when no row refers to them.

A file's row in `files` is the lock. Whoever adds or removes a file holds that row until their
transaction ends, so an upload cannot lose its file to a concurrent deletion of an equal one.
"""

import os
import shutil
import tempfile
import time
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager, suppress
from functools import lru_cache
from pathlib import Path
from typing import Any, TypeVar

from sqlalchemy import delete, exists, select
from sqlalchemy.orm import Session

from bicmine.errors import InputError
from bicmine.source import sha256
from bicmine_store.database import upsert
from bicmine_store.models import Base, StoredFile

LEFTOVER_SECONDS = 3600
_MARK = ".added"

Contents = TypeVar("Contents")


@lru_cache(maxsize=16)
def _opened(load: Callable[[Path], Any], path: Path) -> Any:
    try:
        return load(path)
    except InputError:
        path.stat()  # a missing file is not the caller's mistake, and its path is not for them
        raise


class Files:
    """`root` belongs to one database, so that no other can take its files for leftovers."""

    def __init__(self, root: Path, scratch_root: Path) -> None:
        self.root = root
        self.scratch_root = scratch_root

    def path(self, digest: str) -> Path:
        return self.root / f"{digest}.npz"

    def open(self, digest: str, load: Callable[[Path], Contents]) -> Contents:
        """The last few stay open. Files never change, so none of them can be stale."""
        contents: Contents = _opened(load, self.path(digest))
        return contents

    @contextmanager
    def scratch(self) -> Iterator[Path]:
        """A temporary folder on the same file system. To keep it over an hour, touch it."""
        self.scratch_root.mkdir(exist_ok=True)
        with tempfile.TemporaryDirectory(
            dir=self.scratch_root, ignore_cleanup_errors=True
        ) as folder:
            yield Path(folder)

    def add(self, session: Session, source: Path) -> str:
        """Move a file from a scratch folder into storage. Refer to it in the same transaction."""
        digest, size = sha256(source), source.stat().st_size
        _flush(source)
        row = upsert(session, StoredFile).values(digest=digest, size=size)
        session.execute(row.on_conflict_do_update(index_elements=["digest"], set_={"size": size}))
        self.root.mkdir(parents=True, exist_ok=True)
        self.path(digest).with_suffix(_MARK).touch()
        source.replace(self.path(digest))
        _flush(self.root)
        return digest

    def remove_unused(self, session: Session) -> None:
        """Call this in a transaction of its own, after the one that dropped the references."""
        references = [
            key.parent
            for table in Base.metadata.tables.values()
            for key in table.foreign_keys
            if key.column.table is StoredFile.__table__
        ]
        unused = [~exists().where(column == StoredFile.digest) for column in references]
        locked = select(StoredFile.digest).where(*unused).with_for_update(skip_locked=True)
        if digests := session.scalars(locked).all():
            # Checked again: a reference may have been committed just before the lock was taken.
            removal = delete(StoredFile).where(StoredFile.digest.in_(digests), *unused)
            for digest in session.scalars(removal.returning(StoredFile.digest)).all():
                self.path(digest).unlink(missing_ok=True)
                self.path(digest).with_suffix(_MARK).unlink(missing_ok=True)
            _opened.cache_clear()  # the disk gets no room back from a file that is still mapped

    def sweep(self, session: Session) -> None:
        """Clear up after processes that died, and transactions that were rolled back.

        A file with no row gets one, for `remove_unused` to find. Only files that `add` marked are
        looked at, so a database restored from an old backup does not remove newer files.
        """
        for mark in _untouched(self.root.glob(f"*{_MARK}")):
            row = upsert(session, StoredFile).values(digest=mark.stem, size=0)
            session.execute(row.on_conflict_do_nothing())
            mark.unlink(missing_ok=True)
        for folder in _untouched(self.scratch_root.glob("*")):
            shutil.rmtree(folder, ignore_errors=True)


def _untouched(paths: Iterable[Path]) -> Iterator[Path]:
    for path in paths:
        with suppress(FileNotFoundError):
            if time.time() - path.stat().st_mtime > LEFTOVER_SECONDS:
                yield path


def _flush(path: Path) -> None:
    descriptor = os.open(path, os.O_RDONLY)
    try:
        os.fsync(descriptor)
    finally:
        os.close(descriptor)
