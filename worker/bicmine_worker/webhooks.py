"""Send webhook messages. Each webhook has a thread, so that a slow receiver delays only itself."""

import asyncio
import logging
import socket
import ssl
import threading
from collections.abc import Callable, Sequence
from contextlib import suppress
from functools import cache
from ipaddress import ip_address

import httpx
import orjson
import standardwebhooks

from bicmine import __version__
from bicmine.errors import InputError
from bicmine_store import webhooks
from bicmine_store.errors import NotFoundError
from bicmine_store.models import Delivery, Webhook, now
from bicmine_store.store import Session, Store
from bicmine_store.targets import Address, permitted

log = logging.getLogger(__name__)

Resolver = Callable[[str], Sequence[Address]]

_CONNECT_SECONDS = 4
_system_trust = cache(ssl.create_default_context)


def resolve(host: str) -> list[Address]:
    found = socket.getaddrinfo(host, None, type=socket.SOCK_STREAM)
    return [ip_address(place[0]) for *_, place in found]


class Sender:
    def __init__(self, resolver: Resolver = resolve) -> None:
        self._resolve = resolver
        self._busy: set[str] = set()

    def send_webhooks(self, session: Session) -> None:
        """Start on each webhook that has messages due, unless it is being served already."""
        for webhook in webhooks.with_due_deliveries(session):
            if webhook.id not in self._busy:
                thread = threading.Thread(target=self._serve, args=(session.store, webhook))
                thread.daemon = True
                self._busy.add(webhook.id)
                thread.start()

    def _serve(self, store: Store, webhook: Webhook) -> None:
        try:
            while self.send_next(store, webhook):
                pass
        except NotFoundError:
            pass  # the webhook was deleted meanwhile
        except Exception:
            log.exception("webhook %s: sending broke, and will be tried again", webhook.id)
        finally:
            self._busy.discard(webhook.id)

    def send_next(self, store: Store, webhook: Webhook) -> bool:
        """Make one attempt, with no transaction open. False if none was due, or it failed."""
        with store.session() as session:
            delivery = webhooks.claim(session, webhook)
            session.commit()
            if delivery is None:
                return False
            status, error = self._attempt(webhook, delivery, store.settings.webhook_allow)
            webhooks.record_attempt(session, delivery, status, error)
            session.commit()
        if error:
            log.warning("webhook %s: message %s: %s", webhook.id, delivery.id, error)
        return error is None

    def _attempt(
        self, webhook: Webhook, delivery: Delivery, allowed: Sequence[str]
    ) -> tuple[int | None, str | None]:
        url = httpx.URL(webhook.url)
        host = url.raw_host.decode()
        try:
            addresses = permitted(host, self._resolve(host), allowed)
            status = asyncio.run(_post(url, addresses, *_signed(webhook, delivery)))
        except InputError as error:
            return None, str(error)
        except TimeoutError:
            return None, f"no answer within {webhooks.TIMEOUT_SECONDS} s"
        except httpx.ProtocolError:
            return None, "the receiver did not answer in HTTP"
        except (OSError, httpx.HTTPError) as error:
            return None, f"cannot reach {host}: {str(error) or type(error).__name__}"
        if httpx.codes.is_success(status):
            return status, None
        redirect = ", and redirects are not followed" if httpx.codes.is_redirect(status) else ""
        return status, f"the receiver answered {status}{redirect}"


def _signed(webhook: Webhook, delivery: Delivery) -> tuple[dict[str, str], bytes]:
    body, moment = orjson.dumps(delivery.payload), now()
    signer = standardwebhooks.Webhook(webhook.secret)
    headers = {
        "Content-Type": "application/json",
        "User-Agent": f"bicmine/{__version__}",
        "webhook-id": delivery.id,
        "webhook-timestamp": str(int(moment.timestamp())),
        "webhook-signature": signer.sign(delivery.id, moment, body.decode()),
    }
    return headers, body


async def _post(
    url: httpx.URL, addresses: Sequence[Address], headers: dict[str, str], body: bytes
) -> int:
    """Connect to the very addresses that were checked, so that no second look-up can differ.

    No proxy is used, no redirect is followed, and the answer's body is not read.
    """
    client = httpx.AsyncClient(
        headers=headers | {"Host": url.netloc.decode()},
        timeout=httpx.Timeout(None, connect=_CONNECT_SECONDS),
        verify=_system_trust(),
        trust_env=False,
    )

    async def post(address: Address) -> int:
        pinned = url.copy_with(host=str(address))
        name = {"sni_hostname": url.raw_host.decode()}  # the certificate is checked against it
        async with client.stream("POST", pinned, content=body, extensions=name) as response:
            return response.status_code

    async with asyncio.timeout(webhooks.TIMEOUT_SECONDS), client:
        for address in addresses[:-1]:
            with suppress(httpx.ConnectError, httpx.ConnectTimeout):
                return await post(address)
        return await post(addresses[-1])
