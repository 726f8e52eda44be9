"""The time and memory that a job may take."""

import time

from bicmine_store.settings import Settings
from bicmine_worker.warm_child import WarmChild

_SECONDS_BETWEEN_LOOKS = 0.25
_REMEDY = "Search fewer genes, or use stricter parameters, or ask the operator to raise"


class Limits:
    """Watches one attempt. Its time counts from when the child has started up."""

    def __init__(self, settings: Settings, child: WarmChild) -> None:
        self.settings, self.child = settings, child
        self.started = self.looked = time.monotonic()

    def broken(self) -> str | None:
        """What to tell the user, if the job has passed a limit."""
        moment = time.monotonic()
        if not self.child.ready.is_set():
            self.started = self.looked = moment
        if moment - self.looked < _SECONDS_BETWEEN_LOOKS:
            return None
        self.looked = moment
        seconds, size = self.settings.max_job_seconds, self.settings.max_job_bytes
        if moment - self.started > seconds:
            return f"the job hit the time limit of {seconds:g} s. {_REMEDY} BICMINE_MAX_JOB_SECONDS"
        if self.child.memory() > size:
            limit = f"{size / 2**20:,.0f} MiB"
            return f"the job hit the memory limit of {limit}. {_REMEDY} BICMINE_MAX_JOB_BYTES"
        return None
