"""Steps 2 to 5 over all base genes, repeated at a lower threshold if step 7 asks for it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

from bicmine.biclusters import Stage
from bicmine.ccs.backend import Backend, open_backend
from bicmine.ccs.ordering import Ordered
from bicmine.ccs.selection import Bicluster, Selected, select
from bicmine.parameters import CcsParameters
from bicmine.resources import Progress, Resources, no_progress
from bicmine.threads import map_threads

RELAX_STEP = 0.05
LOWEST_RELAXED = 0.5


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


def search(
    ordered: Ordered,
    parameters: CcsParameters,
    resources: Resources,
    progress: Progress = no_progress,
) -> Searched:
    backend = open_backend(ordered, parameters.backend)
    n_bases = min(parameters.base_genes, len(ordered.values))
    for threshold in relax_threshold(parameters):
        relaxed = parameters.model_copy(update={"threshold": threshold})
        parts = _search_once(backend, ordered, n_bases, relaxed, resources, progress)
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
    return Searched(biclusters, stages, threshold, backend.name, backend.device)


def relax_threshold(parameters: CcsParameters) -> Iterator[float]:
    """Step 7: the thresholds to try, in turn."""
    threshold = parameters.threshold
    yield threshold
    while parameters.relax_threshold and threshold > LOWEST_RELAXED:
        threshold = max(round(threshold - RELAX_STEP, 12), LOWEST_RELAXED)
        yield threshold


def batches(backend: Backend, n_bases: int) -> list[range]:
    """The base genes, in runs of the size that suits the back end."""
    step = backend.bases_at_once
    return [range(n_bases)[start : start + step] for start in range(0, n_bases, step)]


def _search_once(
    backend: Backend,
    ordered: Ordered,
    n_bases: int,
    parameters: CcsParameters,
    resources: Resources,
    progress: Progress,
) -> list[Selected]:
    runs = batches(backend, n_bases)
    threads = resources.threads if backend.threaded else 1
    parts = []
    progress("search", 0.0)
    for part in map_threads(
        lambda bases: select(backend, ordered, bases, parameters), runs, threads
    ):
        parts.append(part)
        progress("search", len(parts) / len(runs))
    return parts
