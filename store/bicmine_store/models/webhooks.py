"""Who is told when a job or a batch ends, and what they were told."""

from datetime import datetime
from typing import Any, Literal

from sqlalchemy import JSON, ForeignKey, Text
from sqlalchemy.orm import Mapped, mapped_column

from bicmine_store.models.base import Identified, Owned, now

Event = Literal[
    "job.succeeded",
    "job.failed",
    "job.cancelled",
    "batch.succeeded",
    "batch.failed",
    "batch.cancelled",
]
DeliveryState = Literal["pending", "delivered", "failed"]


class Webhook(Owned):
    """`secret` is kept as it is, since every message is signed with it."""

    __tablename__ = "webhooks"

    url: Mapped[str]
    events: Mapped[list[str]]
    secret: Mapped[str]


class Delivery(Identified):
    """One message to one webhook. Each of `attempts` has its time `at`, `status` and `error`."""

    __tablename__ = "deliveries"

    webhook_id: Mapped[str] = mapped_column(ForeignKey(Webhook.id, ondelete="CASCADE"), index=True)
    payload: Mapped[dict[str, Any]]
    state: Mapped[DeliveryState] = mapped_column(Text, default="pending")
    next_attempt_at: Mapped[datetime | None] = mapped_column(default=now, index=True)
    failures: Mapped[int] = mapped_column(default=0)
    attempts: Mapped[list[dict[str, Any]]] = mapped_column(JSON, default=list)

    @property
    def event(self) -> str:
        return str(self.payload["type"])
