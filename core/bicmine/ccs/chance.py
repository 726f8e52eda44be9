"""The chance test's first question: is a bicluster more than noise?

Each gene is shuffled on its own, and the same search and finish run on the shuffled matrix. To keep
that cheap, a shuffle searches from a random few of the base genes and counts as that share of a
matrix, and the shuffles stop once more of them would hardly change a decision.
"""

from dataclasses import dataclass
from itertools import chain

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

_BASES_A_PERMUTATION = 48
_MOST_SHARES = 5
_FIRST_SHUFFLES = 3
_CLEAR = 10  # a rate this many times below `max_fdr` needs no more shuffles
_LOWEST_RATE = 1e-12  # a fitted tail says nothing so far out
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
    room = _CELLS_AT_ONCE // ordered.values.size if parameters.backend == "cpu" else 1
    side_by_side = max(1, min(resources.threads, room))
    own = Resources(threads=resources.threads // side_by_side)
    sizes = _plan(n_bases, parameters.permutations)

    def search_a_shuffle(number: int) -> Floats:
        few = parameters.model_copy(update={"base_genes": sizes[number], "relax_threshold": False})
        shuffled = shuffle(ordered, n_bases, np.random.default_rng([few.random_seed, number]))
        searched = search(shuffled, few, own)
        finished = finish(Genes(shuffled), searched, few, own.threads, no_progress)
        return np.append(finished.strengths, finished.weak)  # the weak show the tail's shape

    progress("chance", 0.0)
    null, searched_bases, planned_bases = np.empty(0), 0, sum(sizes)
    numbers = range(len(sizes))
    rounds = numbers[:_FIRST_SHUFFLES], numbers[_FIRST_SHUFFLES:]  # none is begun in vain
    found = chain(*(map_threads(search_a_shuffle, part, side_by_side) for part in rounds))
    for done, part in enumerate(found, start=1):
        null, searched_bases = np.concatenate([null, part]), searched_bases + sizes[done - 1]
        fdr = false_discovery_rates(strengths, null, searched_bases / n_bases)
        progress("chance", searched_bases / planned_bases)
        clear = _CLEAR * fdr <= parameters.max_fdr
        lost = fdr * searched_bases / planned_bases > parameters.max_fdr  # even if no more turn up
        if done >= _FIRST_SHUFFLES and (clear | lost).all():
            break
    return Tested(fdr, done)


def _plan(n_bases: int, permutations: int) -> list[int]:
    """The base genes of each shuffle. Later ones take several shares, to save setting up."""
    share = min(n_bases, _BASES_A_PERMUTATION)
    first, most = min(permutations, _FIRST_SHUFFLES), min(n_bases // share, _MOST_SHARES)
    later = [min(most, left) for left in range(permutations - first, 0, -most)]
    return [share * shares for shares in [1] * first + later]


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
    rates[order] = np.minimum.accumulate(expected / real).clip(_LOWEST_RATE, 1)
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
