"""HTTP with a key, safe retries and paging."""

import os
import random
import time
import uuid
from collections.abc import Callable, Iterator
from pathlib import Path
from typing import Any, Self, TypeVar

import httpx

from bicmine.exports import replacing

DEFAULT_URL = "http://127.0.0.1:8000"

Outcome = TypeVar("Outcome")

_PASSING_FAULTS = (httpx.TimeoutException, httpx.NetworkError, httpx.RemoteProtocolError)


class ApiError(Exception):
    """The server refused a request. `problem` is its problem document."""

    def __init__(self, response: httpx.Response) -> None:
        self.status = response.status_code
        is_problem = response.headers.get("content-type") == "application/problem+json"
        self.problem: dict[str, Any] = response.json() if is_problem else {}
        pause = response.headers.get("retry-after", "")
        self.retry_after = int(pause) if pause.isdecimal() else None
        fallback = f"the server answered {self.status} {response.reason_phrase}"
        super().__init__(self.problem.get("detail", fallback))

    @property
    def may_pass(self) -> bool:
        return self.status in (502, 503, 504) or self.retry_after is not None


class Connection:
    def __init__(
        self,
        url: str | None = None,
        key: str | None = None,
        *,
        retry_seconds: float = 60,
        **httpx_options: Any,
    ) -> None:
        """`url` and `key` are by default those in BICMINE_URL and BICMINE_KEY.

        A request that fails for a reason that may pass is sent again for `retry_seconds`.
        """
        key = (key or os.environ.get("BICMINE_KEY", "")).strip()
        # httpx would quote a malformed key in its error.
        if not (key and key.isascii() and key.isprintable()):
            raise ValueError("give a key, or set BICMINE_KEY: `bicmine keys create` makes one")
        self.retry_seconds = retry_seconds
        self.http = httpx.Client(
            base_url=url or os.environ.get("BICMINE_URL") or DEFAULT_URL,
            **{"timeout": httpx.Timeout(600, connect=10), **httpx_options},
        )
        self.http.headers["Authorization"] = f"Bearer {key}"

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        self.http.close()

    def call(
        self, method: str, path: str, idempotency_key: str | None = None, **content: Any
    ) -> Any:
        """Make any call, and return its JSON. `content` is httpx's: json, params, data or files.

        Every POST has an Idempotency-Key, so that no retry can do its work a second time.
        """
        key = idempotency_key or str(uuid.uuid4())
        headers = {"Idempotency-Key": key} if method == "POST" else {}
        tries = 0

        def attempt() -> Any:
            nonlocal tries
            tries += 1
            response = self.http.request(method, path, headers=headers, **content)
            if method == "DELETE" and tries > 1 and response.status_code == 404:
                return None  # the try whose answer was lost had deleted it
            if not response.is_success:
                raise ApiError(response)
            return response.json() if response.content else None

        return self._with_retries(attempt)

    def items(self, path: str, **filters: Any) -> Iterator[Any]:
        """Every item of a list. Pages are fetched as they are needed."""
        query = {name: value for name, value in filters.items() if value is not None}
        while True:
            page = self.call("GET", path, params=query)
            yield from page["items"]
            if page["next_cursor"] is None:
                return
            query["cursor"] = page["next_cursor"]

    def save(self, path: str, file: str | Path, **query: Any) -> Path:
        """Stream an answer into a file, which appears only once it is whole."""

        def attempt() -> None:
            with self.http.stream("GET", path, params=query) as response:
                if not response.is_success:
                    response.read()
                    raise ApiError(response)
                with replacing(Path(file)) as draft, draft.open("wb") as out:
                    out.writelines(response.iter_bytes())

        self._with_retries(attempt)
        return Path(file)

    def _with_retries(self, attempt: Callable[[], Outcome]) -> Outcome:
        deadline, pause = None, 0.2
        while True:
            try:
                return attempt()
            except (ApiError, *_PASSING_FAULTS) as error:
                deadline = deadline or time.monotonic() + self.retry_seconds
                asked = (error.retry_after or 0) if isinstance(error, ApiError) else 0
                wait = max(asked, random.uniform(pause / 2, pause))
                final = isinstance(error, ApiError) and not error.may_pass
                if final or time.monotonic() + wait > deadline:
                    raise
                time.sleep(wait)
                pause = min(2 * pause, 10)
