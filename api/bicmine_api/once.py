"""`Idempotency-Key`: an endpoint that takes a `Once` does its work once for each key."""

import base64
import hashlib
import hmac
import json
from collections.abc import Callable
from dataclasses import dataclass
from typing import TYPE_CHECKING, Annotated, Any

from fastapi import Depends, Header, Request, Response
from fastapi.security.utils import get_authorization_scheme_param
from pydantic import BaseModel
from starlette.datastructures import UploadFile

from bicmine.errors import InputError
from bicmine_store import idempotency
from bicmine_store.idempotency import KeyedRequest
from bicmine_store.store import Session

if TYPE_CHECKING:
    from cryptography.fernet import Fernet


@dataclass(frozen=True)
class Repeatable:
    """A request that may come again. If its answer holds a secret, `sealed` is true.

    That answer is stored encrypted under the caller's own key, of which the database has only a
    hash. So only that caller can have it again.
    """

    request: Request
    key: str | None
    sealed: bool

    def answer(
        self, session: Session, work: Callable[[], BaseModel], arguments: dict[str, Any]
    ) -> BaseModel | Response:
        """Call `work` and commit, unless there is an earlier answer to give."""
        if self.key is None:
            return work()
        caller = self.request.state.key
        keyed = KeyedRequest(caller.project_id, self.key, self._fingerprint(arguments))
        earlier = idempotency.claim(session, keyed)
        session.commit()
        if earlier and earlier.body:
            headers = {"Idempotent-Replayed": "true"}
            headers |= {"Location": earlier.location} if earlier.location else {}
            body = self._cipher().decrypt(earlier.body) if self.sealed else earlier.body
            status = self.request.scope["route"].status_code or 200
            return Response(body, status, headers, "application/json")
        try:
            answer = work()
            body = answer.model_dump_json().encode()
            location = (
                arguments["response"].headers["Location"] if "response" in arguments else None
            )
            stored = self._cipher().encrypt(body) if self.sealed else body
            idempotency.record(session, keyed, stored, location)
            session.commit()
        except Exception:
            session.rollback()
            idempotency.release(session, keyed)
            session.commit()
            raise
        return answer

    def _fingerprint(self, arguments: dict[str, Any]) -> str:
        """Of what the request means, so that spacing and multipart boundaries do not count."""
        bodies = [
            value.model_dump(exclude_defaults=True)
            for value in arguments.values()
            if isinstance(value, BaseModel)
        ]
        caller = self.request.state.key.id if self.sealed else None
        text = json.dumps([self.request.url.path, caller, bodies], sort_keys=True, default=_plain)
        return hashlib.sha256(text.encode()).hexdigest()

    def _cipher(self) -> "Fernet":
        from cryptography.fernet import Fernet

        _, secret = get_authorization_scheme_param(self.request.headers["authorization"])
        return Fernet(base64.urlsafe_b64encode(hmac.digest(secret.encode(), b"answers", "sha256")))


def _plain(value: Any) -> Any:
    if not isinstance(value, UploadFile):
        return str(value)
    digest = hashlib.sha256()
    while chunk := value.file.read(1 << 20):
        digest.update(chunk)
    value.file.seek(0)
    return [value.filename, digest.hexdigest()]


_KEY = Header(
    alias="Idempotency-Key",
    pattern="^[ -~]{1,255}$",
    description="Any text that is unique to this request. For 30 days, sending the request again "
    "returns the first answer and does nothing more.",
)


def _repeatable(*, sealed: bool) -> Any:
    async def dependency(request: Request, key: Annotated[str | None, _KEY] = None) -> Repeatable:
        # Ignoring one such as ?dry_run=true would start work that the caller did not want.
        for name in request.query_params:
            raise InputError(f"{name}: this call takes no query parameter")
        return Repeatable(request, key, sealed)

    return Depends(dependency)


Once = Annotated[Repeatable, _repeatable(sealed=False)]
OnceWithSecret = Annotated[Repeatable, _repeatable(sealed=True)]
