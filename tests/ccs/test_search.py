"""The search and the merge give what the naive versions give."""

import numpy as np
import pytest

from bicmine.ccs.cpu import backend as cpu
from bicmine.ccs.merge import merge
from bicmine.ccs.ordering import order_genes
from bicmine.ccs.search import relax_threshold, search
from bicmine.parameters import CcsParameters
from bicmine.resources import Resources
from tests.ccs import naive
from tests.ccs.cases import hard_case, modules

ALONE = Resources(threads=1)


def outcome(searched):
    return naive.listed(searched.biclusters), searched.stages, searched.threshold


@pytest.mark.parametrize("number", range(36))
def test_the_search_and_the_merge_equal_the_naive_ones(number):
    values, parameters = hard_case(number)
    expected, threshold = naive.search(values, parameters)

    ordered = order_genes(values)
    found = search(ordered, parameters, ALONE).biclusters

    assert ordered.rows.tolist() == naive.order(values).rows
    assert naive.listed(found) == naive.listed(expected)
    assert naive.listed(merge(ordered.values, found, parameters)) == naive.listed(
        naive.merge(ordered.values, expected, parameters, threshold)
    )


@pytest.mark.parametrize("threshold", [1e-30, 0.01, 0.999999])
def test_extreme_thresholds_give_the_naive_biclusters(threshold):
    values = modules(np.random.default_rng(7), 35, 24)
    values[1:4] = 5 * values[0]
    parameters = CcsParameters(threshold=threshold, base_genes=5, min_genes=2, max_bscore=1)
    seeds = [s for base in range(5) for s in naive.seeds(naive.order(values), base, threshold, 11)]

    searched = search(order_genes(values), parameters, ALONE)

    assert searched.stages[1].count == len(seeds) > 0
    assert naive.listed(searched.biclusters) == naive.listed(naive.search(values, parameters)[0])


@pytest.mark.parametrize("select", ["largest", "most_specific"])
def test_seeds_screened_in_several_lots_give_the_same_biclusters(select, monkeypatch):
    ordered = order_genes(modules(np.random.default_rng(1), 150, 40))
    parameters = CcsParameters(base_genes=12, min_genes=4, max_bscore=0.5, select=select)
    at_once = search(ordered, parameters, ALONE)

    monkeypatch.setattr(cpu, "_MOST_SEEDS", 7)

    assert at_once.biclusters
    assert outcome(search(ordered, parameters, ALONE)) == outcome(at_once)


def test_the_stages_count_seeds_and_base_genes():
    values = modules(np.random.default_rng(2), 40, 40)
    parameters = CcsParameters(base_genes=30, min_genes=8)
    ordered = naive.order(values)
    seeds = [seed for base in range(30) for seed in naive.seeds(ordered, base, 0.8, 11)]
    grown = {seed.base for seed in seeds if len(naive.grow(ordered.values, seed, 0.8)) >= 8}

    searched = search(order_genes(values), parameters, ALONE)

    assert [stage.count for stage in searched.stages] == [
        30,
        len(seeds),
        len({seed.base for seed in seeds}),
        len(grown),
        len(searched.biclusters),
    ]


def test_the_threshold_is_relaxed_until_something_is_found():
    values = np.random.default_rng(3).standard_normal((60, 30))
    parameters = CcsParameters(base_genes=4, min_genes=5, max_bscore=0.5, relax_threshold=True)
    expected, threshold = naive.search(values, parameters)

    searched = search(order_genes(values), parameters, ALONE)

    assert 0.5 < searched.threshold == threshold < 0.8
    assert naive.listed(searched.biclusters) == naive.listed(expected)


@pytest.mark.parametrize(
    ("start", "relax", "tried"),
    [(0.62, True, [0.62, 0.57, 0.52, 0.5]), (0.4, True, [0.4]), (0.8, False, [0.8])],
)
def test_the_threshold_is_never_relaxed_below_a_half(start, relax, tried):
    assert list(relax_threshold(CcsParameters(threshold=start, relax_threshold=relax))) == tried


@pytest.mark.parametrize("resources", [Resources(threads=5), Resources(threads=1, ranks=2)])
def test_threads_and_ranks_change_nothing(resources):
    ordered = order_genes(modules(np.random.default_rng(4), 150, 50))
    parameters = CcsParameters(min_genes=5, max_bscore=0.3)
    alone = search(ordered, parameters, ALONE)
    fractions = []

    shared = search(ordered, parameters, resources, lambda _, done: fractions.append(done))

    assert len(alone.biclusters) > 50
    assert outcome(shared) == outcome(alone)
    assert fractions == sorted(fractions)
    assert (fractions[0], fractions[-1]) == (0, 1)
