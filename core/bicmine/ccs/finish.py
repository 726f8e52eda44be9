"""Steps 2 to 6 as one function, so that real and shuffled matrices go the same way."""

from dataclasses import dataclass, field
from functools import partial

import numpy as np
from numpy.typing import NDArray

from bicmine.biclusters import Stage
from bicmine.ccs.candidates import Candidate, Genes, as_fragment
from bicmine.ccs.merge import merge
from bicmine.ccs.refine import refine
from bicmine.ccs.repeats import Covered
from bicmine.ccs.search import Searched
from bicmine.ccs.strength import strength
from bicmine.parameters import CcsParameters
from bicmine.resources import Progress
from bicmine.threads import map_threads


@dataclass(frozen=True, eq=False)
class Finished:
    """`weak` has the strengths, at most 0, of the biclusters that refinement dropped for that."""

    candidates: list[Candidate]
    strengths: NDArray[np.float64]
    stages: list[Stage]
    weak: list[float] = field(default_factory=list)


def finish(
    genes: Genes, searched: Searched, parameters: CcsParameters, threads: int, progress: Progress
) -> Finished:
    """`parameters.threshold` must be the one that the search used."""
    values, biclusters = genes.ordered.values, searched.biclusters
    stages = []
    if parameters.finish == "merge":
        biclusters = merge(values, biclusters, parameters, progress)
        stages.append(Stage("merge", "biclusters", len(biclusters), "merge_overlap"))
    fragments = list(map_threads(partial(as_fragment, values), biclusters, threads))
    if parameters.finish != "refine":
        return Finished(fragments, _strengths(genes, fragments, threads), stages)
    refined = refine(genes, fragments, parameters, threads, progress)
    return _distinct(genes, refined, fragments, threads)


def _distinct(
    genes: Genes, refined: list[Candidate], fragments: list[Candidate], threads: int
) -> Finished:
    """Keep those that repeat no better one and whose evidence outweighs their choice."""
    covered = Covered(genes.ordered.values, refined)
    kept, strengths, weak = [], [], []
    for group in refined, fragments:
        new = [candidate for candidate in group if not covered.holds(candidate)]
        scored = zip(new, _strengths(genes, new, threads), strict=True)
        for candidate, own in sorted(scored, key=lambda pair: -_precedence(*pair)):
            if covered.holds(candidate):
                continue
            if own > 0:
                covered.add(candidate)
                kept.append(candidate)
                strengths.append(own)
            else:
                weak.append(own)
    stages = [
        Stage("refine", "biclusters", len(refined) + len(fragments)),
        Stage("distinct and strong", "biclusters", len(kept), "finish"),
    ]
    return Finished(kept, np.array(strengths), stages, weak)


def _strengths(genes: Genes, candidates: list[Candidate], threads: int) -> NDArray[np.float64]:
    return np.fromiter(map_threads(partial(strength, genes.table), candidates, threads), float)


def _precedence(candidate: Candidate, own_strength: float) -> float:
    """Of two that repeat each other, the one with more evidence a gene on fewer samples stays."""
    return own_strength / len(candidate.genes) * float(1 - candidate.samples.mean())
