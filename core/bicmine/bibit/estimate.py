"""How many biclusters a search will find, and in what time, from a sample of its branches.

The planner runs for a moment on each branch of a small crowd. What it leaves undone is thinned at
random to the crowd's size, and each survivor then stands for those that were dropped (Knuth's
estimate of a search tree, with resampling). A short search ends before any thinning, and its count
is exact.
"""

import time
from typing import Any

import numpy as np

from bicmine.bibit.binarise import binarise, describe
from bicmine.bibit.columns import WHOLE_SHARE
from bicmine.bibit.planner import FOUND, WORK_BY_COLUMNS, WORK_BY_PAIRS
from bicmine.bibit.search import Piece, Search, Searcher
from bicmine.matrix import Matrix
from bicmine.parameters import BibitParameters
from bicmine.resources import Resources

_FIRST_WORK, _LATER_WORK = 1e7, 1e5  # for the whole job, and then for each branch
_BUDGET = 1e8  # the crowd shrinks as this much work is passed
_CROWD, _SMALLEST_CROWD = 128, 4
_SECONDS_TO_RANK = 4e-7  # one bicluster


def estimate(matrix: Matrix, parameters: BibitParameters, resources: Resources) -> dict[str, Any]:
    """`density` and `min_genes` are exact; `biclusters` and `seconds` are estimates."""
    layers, rule = binarise(matrix, parameters)
    job = Search(layers, parameters.min_samples, parameters.max_biclusters)
    found, seconds = sample_search(Searcher(job, resources, resources.ranks))
    seconds += _SECONDS_TO_RANK * min(found, job.limit)
    facts = describe(layers, rule)
    return {
        "density": facts["density"],
        "min_genes": facts["min_genes"],
        "biclusters": round(found),
        "seconds": seconds / (resources.ranks * resources.threads),
    }


def sample_search(searcher: Searcher) -> tuple[float, float]:
    """The expected number of biclusters, and seconds of one thread."""
    random = np.random.default_rng(0)
    crowd = [(piece, 1.0) for piece in searcher.first_pieces()]
    found = seconds = spent = 0.0
    work = max(_LATER_WORK, _FIRST_WORK / len(crowd))
    while crowd:
        left = []
        for piece, weight in crowd:
            start = time.thread_time()
            turn, branches = searcher.take_turn(piece, work)
            seconds += weight * (time.thread_time() - start)
            found += weight * float(turn.counts[FOUND])
            spent += turn.counts[WORK_BY_COLUMNS] + turn.counts[WORK_BY_PAIRS]
            left += [(Piece(piece.layer, branch[None]), weight) for branch in branches]
        size = max(_SMALLEST_CROWD, int(_CROWD / (1 + (2 * spent / _BUDGET) ** 2)))
        crowd, work = _thin(left, size, random), _LATER_WORK
    return found, seconds


def _thin(
    crowd: list[tuple[Piece, float]], size: int, random: np.random.Generator
) -> list[tuple[Piece, float]]:
    """Keep about `size`, evenly spaced, and more surely those that stand for many pairs."""
    if len(crowd) <= size:
        return crowd
    weights = np.array([weight for _, weight in crowd])
    shares = np.array([piece.branches[0, -1] for piece, _ in crowd]) / WHOLE_SHARE
    importance = weights * (np.sqrt(shares) + 0.2 * np.sqrt(shares).mean() + 1e-12)
    chances = np.minimum(1, importance * (size / importance.sum()))
    kept = np.flatnonzero(np.diff(np.floor(chances.cumsum() + random.random()), prepend=0))
    return [(crowd[place][0], float(weights[place] / chances[place])) for place in kept]
