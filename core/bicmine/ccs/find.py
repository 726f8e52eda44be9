"""A CCS job: search, finish, test against chance, and rank."""

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from bicmine.biclusters import Biclusters, Findings
from bicmine.ccs.candidates import Genes, mean_correlation
from bicmine.ccs.finish import finish
from bicmine.ccs.ordering import order_genes
from bicmine.ccs.search import search
from bicmine.matrix import Matrix
from bicmine.parameters import CcsParameters
from bicmine.resources import Progress, Resources, no_progress


def find(
    matrix: Matrix,
    parameters: CcsParameters,
    resources: Resources,
    progress: Progress = no_progress,
) -> Findings:
    with threadpool_limits(1):
        ordered = order_genes(matrix.dense())
        searched = search(ordered, parameters, resources, progress)
        used = parameters.model_copy(update={"threshold": searched.threshold})
        finished = finish(Genes(ordered), searched, used, resources.threads, progress)
    candidates = finished.candidates
    scores: dict[str, NDArray[np.generic]] = {
        "bscore": np.array([c.bscore for c in candidates]),
        "kind": np.array([c.kind for c in candidates], np.str_),
        "r_inside": np.array(
            [mean_correlation(ordered.values[c.genes][:, c.samples]) for c in candidates]
        ),
        "r_outside": np.array(
            [mean_correlation(ordered.values[c.genes][:, ~c.samples]) for c in candidates]
        ),
        "strength": finished.strengths,
    }
    if parameters.finish == "none":
        bases = [matrix.genes[ordered.rows[b.base]] for b in searched.biclusters]
        scores["base_gene"] = np.array(bases, np.str_)
    biclusters = Biclusters.from_lists(
        [ordered.rows[c.genes] for c in candidates],
        [c.signs for c in candidates],
        np.array([c.samples for c in candidates], np.bool_).reshape(-1, len(matrix.samples)),
        scores,
    )
    return Findings(
        biclusters, len(biclusters), searched.stages + finished.stages, searched.details
    )
