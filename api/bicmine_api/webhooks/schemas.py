from datetime import datetime
from typing import Any

from pydantic import BaseModel, Field

from bicmine_api.routing import Paging, Shown
from bicmine_store.models.webhooks import DeliveryState, Event


class WebhookOut(Shown):
    id: str
    url: str
    events: list[Event]
    created_at: datetime


class NewWebhook(WebhookOut):
    secret: str = Field(description="Verify each message with it. It is not shown again.")


class Message(BaseModel):
    """What a webhook is sent, signed as the Standard Webhooks specification says."""

    type: Event
    timestamp: datetime = Field(description="When the job or batch ended.")
    data: dict[str, Any] = Field(
        description="Its `id`, `state`, `tags` and `external_reference`. A job adds `algorithm`, "
        "`dataset_id`, `batch_id`, `found` and `error`; a batch adds `counts`."
    )


class Attempt(BaseModel):
    at: datetime
    status: int | None = Field(description="The receiver's HTTP status, if it answered.")
    error: str | None


class DeliveryFilter(Paging):
    state: DeliveryState | None = None


class DeliveryOut(Shown):
    id: str = Field(description="The message's `webhook-id`, the same at every attempt.")
    state: DeliveryState
    payload: Message
    attempts: list[Attempt]
    next_attempt_at: datetime | None
    created_at: datetime
