"""Steps 2 to 5 over all base genes, repeated at a lower threshold if step 7 asks for it."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

from bicmine.biclusters import Stage
from bicmine.ccs.backend import open_backend
from bicmine.ccs.ordering import Ordered
from bicmine.ccs.selection import Bicluster, Selected, select
from bicmine.parameters import CcsParameters
from bicmine.ranks.launch import run_on_ranks
from bicmine.ranks.team import Team
from bicmine.resources import Progress, Resources, no_progress

RELAX_STEP = 0.05
LOWEST_RELAXED = 0.5

_RUNS_A_WORKER = 4


@dataclass(frozen=True, eq=False)
class Searched:
    """Each base gene's bicluster, if it has one, in base order; `threshold` is the one used."""

    biclusters: list[Bicluster]
    stages: list[Stage]
    threshold: float
    backend: str
    device: str | None

    @property
    def details(self) -> dict[str, Any]:
        return {"threshold": self.threshold, "backend": self.backend, "device": self.device}


class _Pass(NamedTuple):
    parts: list[Selected]
    backend: str
    device: str | None


def search(
    ordered: Ordered,
    parameters: CcsParameters,
    resources: Resources,
    progress: Progress = no_progress,
) -> Searched:
    n_bases = min(parameters.base_genes, len(ordered.values))
    for threshold in relax_threshold(parameters):
        relaxed = parameters.model_copy(update={"threshold": threshold})
        progress("search", 0.0)
        parts, backend, device = run_on_ranks(_search_once, (ordered, relaxed), resources, progress)
        progress("search", 1.0)
        biclusters = [bicluster for part in parts for bicluster in part.biclusters]
        if biclusters:
            break
    stages = [
        Stage("base_genes", "base genes", n_bases, "base_genes"),
        Stage("seeds", "seeds", sum(part.n_seeds for part in parts), "threshold"),
        Stage("seeded", "base genes", sum(part.n_seeded for part in parts), "threshold"),
        Stage("grow", "base genes", sum(part.n_grown for part in parts), "min_genes"),
        Stage("bscore", "biclusters", len(biclusters), "max_bscore"),
    ]
    return Searched(biclusters, stages, threshold, backend, device)


def relax_threshold(parameters: CcsParameters) -> Iterator[float]:
    """Step 7: the thresholds to try, in turn."""
    threshold = parameters.threshold
    yield threshold
    while parameters.relax_threshold and threshold > LOWEST_RELAXED:
        threshold = max(round(threshold - RELAX_STEP, 12), LOWEST_RELAXED)
        yield threshold


def batches(n_bases: int, most: int, workers: int = 1) -> list[range]:
    """The base genes in runs of up to `most`, and shorter if a worker would get too few runs."""
    step = max(1, min(most, n_bases // (_RUNS_A_WORKER * workers)))
    return [range(n_bases)[start : start + step] for start in range(0, n_bases, step)]


def _search_once(team: Team, job: tuple[Ordered, CcsParameters]) -> _Pass:
    """Steps 2 to 5, on each rank."""
    ordered, parameters = job
    backend = open_backend(ordered, parameters.backend)
    if not backend.threaded:
        team = replace(team, resources=team.resources.model_copy(update={"threads": 1}))
    # Ranks may have different back ends, and must still cut the base genes alike.
    own = backend.bases_at_once, team.resources.threads
    most, threads = zip(*(team.world.allgather(own) if team.world else [own]), strict=True)
    runs = batches(min(parameters.base_genes, len(ordered.values)), min(most), sum(threads))
    parts = team.map(lambda bases: select(backend, ordered, bases, parameters), runs, "search")
    return _Pass(parts, backend.name, backend.device)
