"""A CCS job: search, finish, test against chance, and rank."""

from typing import Any

import numpy as np
from numpy.typing import NDArray
from threadpoolctl import threadpool_limits

from bicmine.biclusters import Biclusters, Findings, Stage
from bicmine.ccs.candidates import Candidate, Genes, mean_correlation
from bicmine.ccs.chance import compare_with_noise
from bicmine.ccs.finish import finish
from bicmine.ccs.ordering import order_genes
from bicmine.ccs.search import search
from bicmine.ccs.specificity import are_specific
from bicmine.matrix import Matrix
from bicmine.parameters import CcsParameters
from bicmine.resources import Progress, Resources, no_progress
from bicmine.threads import map_threads

Scores = dict[str, NDArray[Any]]


def find(
    matrix: Matrix,
    parameters: CcsParameters,
    resources: Resources,
    progress: Progress = no_progress,
) -> Findings:
    """The published finishes keep the order of their base genes, and `refine` is ranked."""
    if not matrix.genes:
        nothing = Biclusters.from_lists([], [], np.empty((0, len(matrix.samples)), np.bool_), {})
        return Findings(nothing, 0, [])
    threads = resources.threads
    with threadpool_limits(1):
        columns = _sample_order(values := matrix.dense())
        ordered = order_genes(values.take(columns, axis=1))
        searched = search(ordered, parameters, resources, progress)
        used = parameters.model_copy(
            update={"threshold": searched.threshold, "backend": searched.backend}
        )
        genes = Genes(ordered)
        finished = finish(genes, searched, used, threads, progress)
        candidates, stages = finished.candidates, searched.stages + finished.stages
        details = searched.details

        scores: Scores = {"strength": finished.strengths}
        if parameters.finish == "none":
            bases = [matrix.genes[ordered.rows[b.base]] for b in searched.biclusters]
            scores["base_gene"] = np.array(bases, np.str_)
        if parameters.permutations:
            tested = compare_with_noise(ordered, finished.strengths, used, resources, progress)
            scores["fdr"], details["shuffles"] = tested.fdr, tested.shuffles
            passed = np.flatnonzero(tested.fdr <= parameters.max_fdr)
            candidates, scores = _take(candidates, scores, passed)
            stages.append(Stage("chance", "biclusters", len(candidates), "max_fdr"))
            scores["specific"] = are_specific(genes.table, candidates, used.random_seed, threads)
        scores = _describe(ordered.values, candidates, threads) | scores
    if parameters.finish == "refine":
        candidates, scores = _take(candidates, scores, _ranking(scores))

    masks = np.array([c.samples for c in candidates], np.bool_).reshape(-1, len(columns))
    biclusters = Biclusters.from_lists(
        [ordered.rows[c.genes] for c in candidates],
        [c.signs for c in candidates],
        masks.take(np.argsort(columns), axis=1),
        scores,
    )
    return Findings(biclusters, len(biclusters), stages, details)


def _sample_order(values: NDArray[np.float64]) -> NDArray[np.intp]:
    """An order that only the values decide, so that the file's sways no rounding and no shuffle."""
    return np.argsort(values.T.astype(">f8", order="C").view(f"V{8 * len(values)}").ravel())


def _take(
    candidates: list[Candidate], scores: Scores, places: NDArray[np.intp]
) -> tuple[list[Candidate], Scores]:
    return [candidates[p] for p in places], {name: own[places] for name, own in scores.items()}


def _describe(values: NDArray[np.float64], candidates: list[Candidate], threads: int) -> Scores:
    def on_both_sides(candidate: Candidate) -> list[float]:
        rows, inside = values[candidate.genes], candidate.samples
        return [mean_correlation(rows[:, side]) for side in (inside, ~inside)]

    r = np.array(list(map_threads(on_both_sides, candidates, threads))).reshape(-1, 2)
    return {
        "bscore": np.array([c.bscore for c in candidates]),
        "kind": np.array([c.kind for c in candidates], np.str_),
        "r_inside": r[:, 0],
        "r_outside": r[:, 1],
    }


def _ranking(scores: Scores) -> NDArray[np.intp]:
    keys = [-scores["strength"]]
    if "specific" in scores:
        keys.append(~scores["specific"])
    return np.lexsort(keys)
