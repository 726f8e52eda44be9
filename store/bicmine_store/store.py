"""The one place that wires settings, database, files and broker together."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

from sqlalchemy import event, orm, select

from bicmine_store.broker import Broker
from bicmine_store.database import connect
from bicmine_store.files import Files
from bicmine_store.models import Site
from bicmine_store.settings import Settings


class Session(orm.Session):
    """A transaction that knows its store, and can put off what must follow the commit."""

    def __init__(self, store: "Store", *, only_reads: bool = False) -> None:
        super().__init__(store.reader if only_reads else store.engine, expire_on_commit=False)
        self.store = store
        self.follow_ups: dict[str, Callable[[], object]] = {}

    def free_files_later(self) -> None:
        """Once this transaction has committed, remove the files that it left unused."""
        self.follow_ups["free files"] = self.store.remove_unused_files

    def wake_later(self, queue: str) -> None:
        """Once this transaction has committed, wake one of the queue's workers."""
        self.follow_ups[f"wake {queue}"] = lambda: self.store.broker.wake(queue)

    def commit(self) -> None:
        super().commit()
        follow_ups, self.follow_ups = self.follow_ups, {}
        for follow_up in follow_ups.values():
            follow_up()


@event.listens_for(Session, "after_rollback")
def _forget_follow_ups(session: Any) -> None:
    session.follow_ups.clear()


class Store:
    def __init__(self, settings: Settings | None = None) -> None:
        self.settings = settings or Settings()
        self.settings.home.mkdir(mode=0o700, parents=True, exist_ok=True)
        self.engine = connect(self.settings)
        # Each query sees what is committed by then anyway, so reading can skip BEGIN and COMMIT.
        self.reader = self.engine.execution_options(isolation_level="AUTOCOMMIT")
        self.broker = Broker(self.settings)

    def session(self, *, only_reads: bool = False) -> Session:
        return Session(self, only_reads=only_reads)

    @cached_property
    def site(self) -> Site:
        with self.session() as session:
            return session.scalars(select(Site)).one()

    @cached_property
    def files(self) -> Files:
        home = self.settings.home
        return Files(home / "files" / self.site.id, home / "scratch")

    def remove_unused_files(self) -> None:
        with self.session() as session:
            self.files.remove_unused(session)
            session.commit()
