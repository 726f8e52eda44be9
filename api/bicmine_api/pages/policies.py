"""Headers that tell a browser what each answer may load, and that nothing may frame it."""

from starlette.datastructures import MutableHeaders
from starlette.types import ASGIApp, Message, Receive, Scope, Send

_NOTHING = "default-src 'none'; base-uri 'none'; frame-ancestors 'none'"
_PAGES = (
    f"{_NOTHING}; script-src 'self'; style-src 'self'; img-src 'self'; font-src 'self'; "
    "connect-src 'self'; form-action 'self'"
)
# An SVG figure has its styles and bitmaps inside it. It can run no script.
_REST = f"{_NOTHING}; style-src 'unsafe-inline'; img-src data:; form-action 'none'"
# Swagger UI starts from an inline script, on a page that holds no user's text.
_DOCS = (
    f"{_NOTHING}; script-src 'self' 'unsafe-inline'; style-src 'self' 'unsafe-inline'; "
    "img-src 'self' data: blob:; connect-src 'self'; form-action 'none'"
)


class Policies:
    def __init__(self, app: ASGIApp) -> None:
        self.app = app

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        async def with_headers(message: Message) -> None:
            if message["type"] == "http.response.start":
                MutableHeaders(scope=message).update(_headers(scope["path"]))
            await send(message)

        await self.app(scope, receive, with_headers)


def _headers(path: str) -> dict[str, str]:
    policy = _REST if path.startswith("/v1/") else _DOCS if path == "/docs" else _PAGES
    return {
        "Content-Security-Policy": policy,
        "X-Content-Type-Options": "nosniff",
        "X-Frame-Options": "DENY",
        "Referrer-Policy": "same-origin",
        "Cross-Origin-Resource-Policy": "same-origin",
        "Cache-Control": "no-cache" if path.startswith("/static") else "no-store",
    }
