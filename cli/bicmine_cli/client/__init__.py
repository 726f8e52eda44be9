"""A typed client for a bicmine server. It imports only httpx and pydantic.

>>> with Client("https://bicmine.example.org", key) as client:
...     job = client.wait(client.upload_and_submit("expression.tsv", "ccs").id)
"""

from bicmine_cli.client.answers import (
    Batch,
    Bicluster,
    Dataset,
    Delivery,
    Job,
    Key,
    Library,
    Schedule,
    ScheduleRun,
    Webhook,
)
from bicmine_cli.client.calls import Client
from bicmine_cli.client.connection import ApiError

__all__ = [
    "ApiError",
    "Batch",
    "Bicluster",
    "Client",
    "Dataset",
    "Delivery",
    "Job",
    "Key",
    "Library",
    "Schedule",
    "ScheduleRun",
    "Webhook",
]
