"""Let requests in a few at a time, in the order that they came.

Python runs one thread at a time, so dozens at once only slow each other, and starve an upload. A
turn lasts no longer than a quick request, so a slow one or a long poll keeps nobody out.
"""

import asyncio

from starlette.types import ASGIApp, Receive, Scope, Send

_AT_ONCE = 2
_LONGEST_TURN_SECONDS = 0.02


class Turns:
    def __init__(self, app: ASGIApp) -> None:
        self.app, self.turns = app, asyncio.Semaphore(_AT_ONCE)

    async def __call__(self, scope: Scope, receive: Receive, send: Send) -> None:
        await self.turns.acquire()

        def end_turn() -> None:
            if not timer.cancelled():
                timer.cancel()
                self.turns.release()

        timer = asyncio.get_running_loop().call_later(_LONGEST_TURN_SECONDS, end_turn)
        try:
            await self.app(scope, receive, send)
        finally:
            end_turn()
