"""Passes: signed, dated stand-ins for a key, in the sign-in link and in a browser's cookie.

A pass holds only the key's id, so it ends when the key is revoked or expires.
"""

from dataclasses import dataclass
from datetime import timedelta

from itsdangerous import BadData, URLSafeTimedSerializer
from sqlalchemy import and_

from bicmine_store import keys
from bicmine_store.models import Key
from bicmine_store.store import Store

_LOCAL_PROJECT, _LOCAL_KEY = "local", "sign-in link"


@dataclass(frozen=True)
class Pass:
    purpose: str
    lifetime: timedelta

    def issue(self, store: Store, key: Key) -> str:
        return self._signer(store).dumps(key.id)

    def redeem(self, store: Store, token: str) -> Key | None:
        try:
            key_id = self._signer(store).loads(token, int(self.lifetime.total_seconds()))
        except BadData:
            return None
        with store.session(only_reads=True) as session:
            return keys.valid_key(session, Key.id == key_id)

    def _signer(self, store: Store) -> URLSafeTimedSerializer:
        return URLSafeTimedSerializer(store.site.secret, salt=self.purpose)


LINK = Pass("link", timedelta(hours=1))
COOKIE = Pass("cookie", timedelta(days=14))


def cookie_name(store: Store) -> str:
    """A browser shares cookies between a host's ports, so each site has a name of its own."""
    return f"bicmine-{store.site.id[-8:]}"


def sign_in_path(store: Store) -> str:
    """A link into the project "local", by a key whose secret nobody has seen."""
    with store.session() as session:
        project = keys.ensure_project(session, _LOCAL_PROJECT)
        own = and_(Key.project_id == project.id, Key.name == _LOCAL_KEY, Key.rights == "admin")
        key = keys.valid_key(session, own)
        if key is None:
            key, _ = keys.create_key(session, project.id, name=_LOCAL_KEY, rights="admin")
        session.commit()
    return f"/sign-in?pass={LINK.issue(store, key)}"
