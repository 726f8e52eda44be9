"""The chance test's first question: is a bicluster more than noise?

Each gene is shuffled on its own, and the same search and finish run on the shuffled matrix. To keep
that cheap, a shuffle searches from a random few of the base genes and counts as that share of a
matrix, and the shuffles stop once more of them would hardly change a decision.
"""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from bicmine.ccs.candidates import Genes
from bicmine.ccs.finish import finish
from bicmine.ccs.ordering import Ordered
from bicmine.ccs.search import search
from bicmine.kernels import kernel
from bicmine.parameters import CcsParameters
from bicmine.resources import Progress, Resources, no_progress
from bicmine.threads import map_threads

Floats = NDArray[np.float64]

_BASES_A_SHUFFLE = 48
_FEWEST_SHUFFLES = 3
_CLEAR = 10  # a rate this many times below `max_fdr` needs no more shuffles
_TAIL = 10  # how many of the strongest chance biclusters show how fast their number falls
_STEEPEST = 5.0  # nats: that number is never taken to fall by e in less
_CELLS_AT_ONCE = 1 << 24  # in the shuffled matrices that are searched side by side


@dataclass(frozen=True, eq=False)
class Tested:
    fdr: Floats
    shuffles: int


def compare_with_noise(
    ordered: Ordered,
    strengths: Floats,
    parameters: CcsParameters,
    resources: Resources,
    progress: Progress,
) -> Tested:
    """`parameters` must name the threshold and the back end that the search used."""
    if not len(strengths):
        return Tested(strengths, 0)
    n_bases = min(parameters.base_genes, len(ordered.values))
    few = parameters.model_copy(
        update={"base_genes": min(n_bases, _BASES_A_SHUFFLE), "relax_threshold": False}
    )
    room = _CELLS_AT_ONCE // ordered.values.size if parameters.backend == "cpu" else 1
    side_by_side = max(1, min(resources.threads, room))
    own = Resources(threads=resources.threads // side_by_side)

    def search_a_shuffle(number: int) -> Floats:
        random = np.random.default_rng([parameters.random_seed, number])
        shuffled = shuffle(ordered, n_bases, random)
        searched = search(shuffled, few, own)
        return finish(Genes(shuffled), searched, few, own.threads, no_progress).strengths

    progress("chance", 0.0)
    null = np.empty(0)
    found = map_threads(search_a_shuffle, range(parameters.permutations), side_by_side)
    for done, part in enumerate(found, start=1):
        null = np.concatenate([null, part])
        fdr = false_discovery_rates(strengths, null, done * few.base_genes / n_bases)
        progress("chance", done / parameters.permutations)
        if done >= _FEWEST_SHUFFLES and _CLEAR * fdr.max() <= parameters.max_fdr:
            break
    return Tested(fdr, done)


def false_discovery_rates(strengths: Floats, null: Floats, matrices: float) -> Floats:
    """For each strength, the lowest rate of any cut that keeps it.

    The rate of a cut is the mean count of `null` strengths that reach it, in that many `matrices`,
    over the count of real ones. One is added to their total, for what more shuffles might show.
    Beyond both the strongest of them and 0, that one decays as their tail does.
    """
    null, order = np.sort(null), np.argsort(strengths)
    rising = strengths[order]
    tail = null[-_TAIL - 1 :]
    scale = max(_STEEPEST, (tail[1:] - tail[0]).mean()) if len(tail) > 1 else _STEEPEST
    unseen = np.exp(-(rising - null.max(initial=0)).clip(0) / scale)
    expected = (len(null) - np.searchsorted(null, rising) + unseen) / matrices
    real = len(rising) - np.searchsorted(rising, rising)
    rates = np.empty_like(rising)
    rates[order] = np.minimum.accumulate(expected / real).clip(max=1)
    return rates


def shuffle(ordered: Ordered, n_bases: int, random: np.random.Generator) -> Ordered:
    """Shuffle each gene, and the order of the base genes, so that the first are a fair sample.

    Gaps stay where they are: genes that are missing together must not look related for that.
    """
    genes = np.concatenate([random.permutation(n_bases), np.arange(n_bases, len(ordered.values))])
    parts = ordered.values[genes], ordered.above[genes], ordered.below[genes]
    _shuffle_rows(*parts, random.random(ordered.values.shape, np.float32))
    return Ordered(ordered.rows[genes], *parts)


@kernel()
def _shuffle_rows(
    values: Floats, above: NDArray[np.bool_], below: NDArray[np.bool_], draws: NDArray[np.float32]
) -> None:
    """Fisher and Yates's shuffle of each row's cells that are off its mean, in place."""
    places = np.empty(values.shape[1], np.int64)
    for gene in range(len(values)):
        row, high, low, count = values[gene], above[gene], below[gene], 0
        for here in range(len(row)):
            if high[here] | low[here]:
                places[count] = here
                count += 1
                there = places[int(np.float64(draws[gene, here]) * count)]
                row[here], row[there] = row[there], row[here]
                high[here], high[there] = high[there], high[here]
                low[here], low[there] = low[there], low[here]
