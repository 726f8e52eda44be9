from datetime import datetime

from pydantic import AwareDatetime, BaseModel, Field

from bicmine.parameters import Strict
from bicmine_api.routing import Shown
from bicmine_store.models.projects import KeyState, Rights
from bicmine_store.requests import Name


class KeyRequest(Strict):
    name: Name = Field(description="What the key is for.")
    rights: Rights = Field(
        "write", description="read may only GET, and admin may also manage keys and webhooks."
    )
    expires_at: AwareDatetime | None = None


class KeyOut(Shown):
    id: str
    name: str
    start: str = Field(description="The key's first characters, to tell it by.")
    rights: Rights
    state: KeyState
    created_at: datetime
    expires_at: datetime | None
    revoked_at: datetime | None


class NewKey(KeyOut):
    secret: str = Field(description="The key itself. It is not shown again.")


class ProjectOut(BaseModel):
    name: str
    key: KeyOut = Field(description="The key of this request.")
    queued_jobs: int
    max_queued_jobs: int
    stored_bytes: int = Field(description="Matrices, libraries and results.")
    max_stored_bytes: int | None
