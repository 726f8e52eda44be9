"""Start the ranks of a job."""

from collections.abc import Callable
from typing import TypeVar

from bicmine.ranks.team import Team
from bicmine.resources import Progress, Resources

Job = TypeVar("Job")
Outcome = TypeVar("Outcome")


def run_on_ranks(
    work: Callable[[Team, Job], Outcome], job: Job, resources: Resources, progress: Progress
) -> Outcome:
    """Call `work(team, job)` on each rank, and return what it returns on rank 0."""
    if resources.ranks > 1:
        raise NotImplementedError("several ranks")
    return work(Team(resources, progress), job)
