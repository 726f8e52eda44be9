from itertools import combinations
from math import comb, log10

import numpy as np
import pytest
from scipy.stats import binom

import bicmine
from bicmine import bitsets
from bicmine.bibit.estimate import estimate
from bicmine.bibit.significance import fit_null
from bicmine.parameters import BibitParameters
from bicmine.readers import from_memory
from bicmine.resources import Resources
from tests.bibit.cases import random_ones, uneven_ones


def planted_ones(seed):
    ones, blocks = random_ones(2000, 60, 0.1, seed), []
    for genes, samples in ((100, 12), (60, 10), (15, 9)):
        start = 200 * len(blocks)
        blocks.append((range(start, start + genes), range(start // 20, start // 20 + samples)))
        ones[np.ix_(*blocks[-1])] = True
    return ones, blocks


def cells(result, rank):
    found = result.biclusters
    return {(g, s) for g in found.genes_of(rank - 1) for s in found.samples_of(rank - 1)}


def chances_of(ones):
    null = fit_null(bitsets.pack(ones), bitsets.pack(ones.T))
    return null.genes, null.relative * np.exp(null.log_densest)[:, None]


def test_the_null_keeps_each_samples_ones_even_if_all_or_none():
    ones = uneven_ones(0)
    ones[:, 0], ones[:, 1] = True, False
    genes, chances = chances_of(ones)
    assert chances @ genes == pytest.approx(ones.sum(axis=0), abs=0.01)


def test_the_p_value_is_the_binomial_tail_times_the_patterns_of_its_size():
    ones, _ = planted_ones(0)
    result, (genes, chances) = bicmine.bibit(ones, min_genes=10), chances_of(ones)
    checked = 0
    for each in result.records(genes=False):
        samples = result.biclusters.samples_of(each["rank"] - 1)
        mean, size = chances[samples].prod(axis=0) @ genes, len(samples)
        assert each["expected_genes"] == pytest.approx(mean, abs=0.0051)
        tail = binom.sf(each["n_genes"] - 1, 2000, mean / 2000)
        p_value = min(1, tail * comb(60, size) * (size - 1) * size)
        if p_value > 1e-250:
            assert p_value * 0.9999 <= each["p_value"] <= p_value * 1.1
            assert each["significance"] == pytest.approx(-log10(each["p_value"]), abs=0.0051)
            checked += p_value < 1
    assert checked > 20


def test_significance_goes_on_where_the_p_value_is_too_small_for_a_float():
    ones = random_ones(2000, 100, 0.05)
    ones[:300, :30] = True
    first = bicmine.bibit(ones, min_genes=200).record(1)
    assert first["p_value"] == 0
    assert 400 < first["significance"] < 1e5


@pytest.mark.parametrize("seed", range(10))
def test_noise_has_nothing_significant_even_in_dense_genes_and_samples(seed):
    for ones in (uneven_ones(seed), random_ones(600, 40, 0.2, seed)):
        result = bicmine.bibit(ones, min_genes=2)
        assert len(result) > 1000
        assert result.biclusters.scores["p_value"].min() > 0.05


@pytest.mark.parametrize("seed", range(3))
def test_the_representatives_are_the_planted_blocks(seed):
    ones, blocks = planted_ones(seed)
    result = bicmine.bibit(ones, min_genes=10)
    chosen = [cells(result, rank) for rank in result.select(representative=True)]
    assert len(result) > 1000
    assert len(chosen) == 3
    for found, (genes, samples) in zip(chosen, blocks, strict=True):
        block = {(gene, sample) for gene in genes for sample in samples}
        assert len(found & block) / len(found | block) > 0.9


def test_representatives_are_the_largest_that_overlap_little_when_none_is_significant():
    result = bicmine.bibit(random_ones(400, 60, 0.2), min_genes=3)
    chosen = [cells(result, rank) for rank in result.select(representative=True)]
    assert len(chosen) == 50
    assert chosen[0] == cells(result, 1)
    for one, other in combinations(chosen, 2):
        assert len(one & other) <= min(len(one), len(other)) / 4


def test_a_p_value_does_not_depend_on_how_many_are_kept():
    ones, _ = planted_ones(0)
    few, many = (bicmine.bibit(ones, min_genes=10, max_biclusters=n) for n in (5, 5000))
    assert list(few.biclusters.scores["p_value"]) == list(many.biclusters.scores["p_value"][:5])


def estimate_of(values, **parameters):
    return estimate(from_memory(values).matrix, BibitParameters(**parameters), Resources())


def test_the_estimate_of_a_short_search_is_exact():
    values = np.random.default_rng(0).normal(size=(300, 30))
    facts, result = estimate_of(values, direction="both"), bicmine.bibit(values, direction="both")
    assert facts["biclusters"] == result.found > 0
    assert facts["min_genes"] == result.details["min_genes"]
    assert facts["density"] == pytest.approx(0.16, abs=0.01)


@pytest.mark.parametrize(
    ("shape", "min_genes", "blocks"),
    [((4000, 100, 0.15), 5, 0), ((3000, 60, 0.4), 40, 0), ((3000, 100, 0.15), 30, 3)],
)
def test_the_estimate_of_a_long_search_is_near_its_count(shape, min_genes, blocks):
    ones = random_ones(*shape, blocks=blocks)
    found = bicmine.bibit(ones, min_genes=min_genes, max_biclusters=1).found
    facts = estimate_of(ones, min_genes=min_genes)
    assert found / 2 < facts["biclusters"] < found * 2
    assert facts["seconds"] > 0
