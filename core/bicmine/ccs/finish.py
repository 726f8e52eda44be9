"""Steps 2 to 6 as one function, so that real and shuffled matrices go the same way."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bicmine.biclusters import Stage
from bicmine.ccs.candidates import Candidate, Genes, as_fragment, mean_correlation
from bicmine.ccs.merge import merge
from bicmine.ccs.refine import refine
from bicmine.ccs.repeats import distinct
from bicmine.ccs.search import Searched
from bicmine.ccs.strength import strength
from bicmine.parameters import CcsParameters
from bicmine.resources import Progress
from bicmine.threads import map_threads


@dataclass(frozen=True, eq=False)
class Finished:
    candidates: list[Candidate]
    strengths: NDArray[np.float64]
    stages: list[Stage]


def finish(
    genes: Genes, searched: Searched, parameters: CcsParameters, threads: int, progress: Progress
) -> Finished:
    """`parameters.threshold` must be the one that the search used."""
    values, biclusters, stages = genes.ordered.values, searched.biclusters, []
    if parameters.finish == "merge":
        biclusters = merge(values, biclusters, parameters, progress)
        stages.append(Stage("merge", "biclusters", len(biclusters), "merge_overlap"))
    candidates = [as_fragment(values, bicluster) for bicluster in biclusters]
    if parameters.finish == "refine":
        candidates += refine(genes, candidates, parameters, threads, progress)
        stages.append(Stage("refine", "biclusters", len(candidates)))
    table = genes.table
    strengths = np.fromiter(map_threads(lambda c: strength(table, c), candidates, threads), float)
    if parameters.finish != "refine":
        return Finished(candidates, strengths, stages)
    order = np.lexsort((-strengths, [c.kind == "fragment" for c in candidates]))
    kept = order[distinct([candidates[place] for place in order], values.shape)]
    stages.append(Stage("distinct", "biclusters", len(kept)))
    return Finished([candidates[place] for place in kept], strengths[kept], stages)
