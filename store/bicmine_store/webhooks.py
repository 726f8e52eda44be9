"""Webhooks and their deliveries. `endings` records the messages, and the scheduler sends them."""

import base64
import secrets
from datetime import timedelta

from sqlalchemy import Select, delete, func, select, update

from bicmine_store.errors import ConflictError
from bicmine_store.models import Delivery, Webhook, now
from bicmine_store.queries import lock
from bicmine_store.requests import WebhookRequest
from bicmine_store.store import Session
from bicmine_store.targets import check_url

TIMEOUT_SECONDS = 15
"""For a whole attempt."""

RETRY_SECONDS = [2**n for n in range(1, 12)] + [3600] * 23
"""The pauses between attempts, which add up to just over a day."""

_MOST_WEBHOOKS = 20
_LOG_KEPT = timedelta(days=30)


def create(session: Session, project_id: str, request: WebhookRequest) -> Webhook:
    check_url(request.url, session.store.settings.webhook_allow)
    count = select(func.count()).where(Webhook.project_id == project_id)
    if session.scalars(count).one() >= _MOST_WEBHOOKS:
        raise ConflictError(f"a project may have {_MOST_WEBHOOKS} webhooks: delete one first")
    secret = "whsec_" + base64.b64encode(secrets.token_bytes(32)).decode()
    events = list(dict.fromkeys(request.events))
    webhook = Webhook(project_id=project_id, url=request.url, events=events, secret=secret)
    session.add(webhook)
    session.flush()
    return webhook


def deliveries(webhook: Webhook) -> Select[Delivery]:
    return select(Delivery).filter_by(webhook_id=webhook.id)


def resend(session: Session, delivery: Delivery) -> None:
    """Send it now, under the same `webhook-id`, with a new day of retries."""
    lock(session, delivery)
    delivery.state, delivery.failures, delivery.next_attempt_at = "pending", 0, now()


def with_due_deliveries(session: Session) -> list[Webhook]:
    waiting = select(Delivery.webhook_id).where(Delivery.next_attempt_at <= now())
    return list(session.scalars(select(Webhook).where(Webhook.id.in_(waiting))))


def claim(session: Session, webhook: Webhook) -> Delivery | None:
    """Take the delivery that is longest due. If its sender dies, it falls due again."""
    is_due = Delivery.next_attempt_at <= now()
    waiting = deliveries(webhook).where(is_due).order_by(Delivery.next_attempt_at).limit(1)
    while delivery := session.scalar(waiting):
        lease_end = now() + timedelta(seconds=4 * TIMEOUT_SECONDS)
        taken = update(Delivery).where(Delivery.id == delivery.id, is_due)
        if session.scalar(taken.values(next_attempt_at=lease_end).returning(Delivery.id)):
            return delivery
    return None


def record_attempt(
    session: Session, delivery: Delivery, status: int | None, error: str | None
) -> None:
    """`status` is the receiver's, if it answered. With no `error`, the message has arrived."""
    lock(session, delivery)
    delivery.attempts = [*delivery.attempts, {"at": now(), "status": status, "error": error}]
    if error is None:
        delivery.state, delivery.next_attempt_at = "delivered", None
    elif delivery.state == "pending" and delivery.failures < len(RETRY_SECONDS):
        delivery.next_attempt_at = now() + timedelta(seconds=RETRY_SECONDS[delivery.failures])
        delivery.failures += 1
    elif delivery.state == "pending":
        delivery.state, delivery.next_attempt_at = "failed", None


def forget_old_deliveries(session: Session) -> None:
    old = Delivery.created_at < now() - _LOG_KEPT
    session.execute(delete(Delivery).where(old, Delivery.state != "pending"))
