"""Give each request an id, a line in the log and a place in the metrics."""

import logging
import re
import time
from http import HTTPMethod

from starlette.datastructures import Headers, MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send
from structlog.contextvars import bound_contextvars

from bicmine_api.operations.metrics import Metrics
from bicmine_store.models import new_id
from bicmine_store.models.base import ID_PATTERN

log = logging.getLogger(__name__)

_HEADER = "X-Request-ID"
_PROBES = {"/healthz", "/readyz", "/metrics"}


class ObserveRequests:
    def __init__(self, app: ASGIApp, metrics: Metrics) -> None:
        self.app, self.metrics = app, metrics

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        if scope["type"] != "http" or scope["path"] in _PROBES:
            await self.app(scope, receive, send)
            return
        given = Headers(scope=scope).get(_HEADER, "")
        request_id = given if re.fullmatch(r"[\w.-]{1,64}", given, re.ASCII) else new_id()
        status, start = 500, time.perf_counter()

        async def send_with_id(message: Message) -> None:
            nonlocal status
            if message["type"] == "http.response.start":
                status = message["status"]
                MutableHeaders(scope=message)[_HEADER] = request_id
            await send(message)

        with bound_contextvars(request_id=request_id):
            try:
                await self.app(scope, receive, send_with_id)
            finally:
                self._record(scope, status, time.perf_counter() - start)

    def _record(self, scope: Scope, status: int, seconds: float) -> None:
        """The route and its ids are logged, and not the address: that may hold a key or a gene."""
        route = getattr(scope.get("route"), "path", "")
        method = scope["method"] if scope["method"] in HTTPMethod.__members__ else ""
        self.metrics.requests.labels(method, route, status).observe(seconds)
        facts = {"method": method, "route": route, "status": status, "seconds": round(seconds, 4)}
        for name, value in scope.get("path_params", {}).items():
            if name.endswith("_id") and re.fullmatch(ID_PATTERN, str(value)):
                facts[name] = value
        if key := scope.get("state", {}).get("key"):
            facts |= {"project_id": key.project_id, "caller_key_id": key.id}
        log.info("request", extra=facts)
