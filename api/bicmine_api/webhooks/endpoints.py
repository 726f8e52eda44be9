from typing import Annotated

from fastapi import Query, Response

from bicmine_api.once import Once, OnceWithSecret
from bicmine_api.problems import declare
from bicmine_api.routing import WRITING, Caller, Page, Paging, Session, resource
from bicmine_api.webhooks.schemas import DeliveryFilter, DeliveryOut, NewWebhook, WebhookOut
from bicmine_store import webhooks
from bicmine_store.models import Delivery, Webhook
from bicmine_store.queries import matching, of_project, one, owned, page
from bicmine_store.requests import WebhookRequest

router = resource("webhooks", admin=True)


@router.post("", status_code=201, responses=declare(*WRITING, 409))
def create_webhook(
    webhook: WebhookRequest,
    caller: Caller,
    session: Session,
    response: Response,
    once: OnceWithSecret,
) -> NewWebhook:
    """Be told whenever one of the project's jobs or batches ends."""
    row = webhooks.create(session, caller.project_id, webhook)
    response.headers["Location"] = f"/v1/webhooks/{row.id}"
    return NewWebhook.model_validate(row)


@router.get("")
def list_webhooks(
    query: Annotated[Paging, Query()], caller: Caller, session: Session
) -> Page[WebhookOut]:
    """Newest first."""
    rows = of_project(Webhook, caller.project_id)
    found = page(session, Webhook, rows, query.limit, query.cursor)
    return Page[WebhookOut].of(found, WebhookOut.model_validate)


@router.get("/{webhook_id}", responses=declare(404))
def get_webhook(webhook_id: str, caller: Caller, session: Session) -> WebhookOut:
    return WebhookOut.model_validate(owned(session, Webhook, caller.project_id, webhook_id))


@router.delete("/{webhook_id}", status_code=204, responses=declare(404))
def delete_webhook(webhook_id: str, caller: Caller, session: Session) -> None:
    """Its log goes with it, and so do the messages that have not arrived."""
    session.delete(owned(session, Webhook, caller.project_id, webhook_id))


@router.get("/{webhook_id}/deliveries", responses=declare(404))
def list_deliveries(
    webhook_id: str, query: Annotated[DeliveryFilter, Query()], caller: Caller, session: Session
) -> Page[DeliveryOut]:
    """The messages of the last 30 days and the attempts at each, newest first."""
    rows = webhooks.deliveries(owned(session, Webhook, caller.project_id, webhook_id))
    found = page(session, Delivery, matching(rows, state=query.state), query.limit, query.cursor)
    return Page[DeliveryOut].of(found, DeliveryOut.model_validate)


@router.post(
    "/{webhook_id}/deliveries/{delivery_id}/resend", status_code=202, responses=declare(404, 409)
)
def resend_delivery(
    webhook_id: str, delivery_id: str, caller: Caller, session: Session, once: Once
) -> DeliveryOut:
    """Send a message now, under the same `webhook-id`, with a new day of retries."""
    rows = webhooks.deliveries(owned(session, Webhook, caller.project_id, webhook_id))
    delivery = one(session, Delivery, rows, delivery_id)
    webhooks.resend(session, delivery)
    return DeliveryOut.model_validate(delivery)
