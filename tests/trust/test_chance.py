"""The chance test's two questions."""

import numpy as np
import pytest

import bicmine
from bicmine.ccs.chance import false_discovery_rates, shuffle
from bicmine.ccs.ordering import order_genes
from tests.trust import matrices

RUNS = 10
LAX = {"base_genes": 200, "min_genes": 5, "max_bscore": 0.2}  # so that noise gives biclusters


def runs(make, shape, **parameters):
    return [bicmine.ccs(make(np.random.default_rng(n), shape), **parameters) for n in range(RUNS)]


@pytest.mark.parametrize(
    "make", [matrices.gaussian, matrices.log_normal, matrices.counts, matrices.with_shared_gaps]
)
@pytest.mark.parametrize("shape", [(300, 60), (400, 16)])
def test_noise_seldom_gives_anything(make, shape):
    assert sum(len(result) > 0 for result in runs(make, shape)) <= 1


@pytest.mark.parametrize("finish", ["none", "merge"])
def test_the_published_finishes_find_biclusters_in_noise_and_the_test_drops_them(finish):
    values = matrices.log_normal(np.random.default_rng(0), (1000, 30))
    untested = bicmine.ccs(values, finish=finish, **LAX, permutations=0)
    tested = bicmine.ccs(values, finish=finish, **LAX)
    assert len(untested) > 10
    assert "fdr" not in untested.record(1)
    assert [stage.count for stage in tested.stages[-2:]] == [len(untested), 0]
    assert "max_fdr (0.05) removed the most" in tested.details["explanation"]


def test_the_published_search_keeps_its_order_and_base_genes_when_tested():
    values = bicmine.generate().values
    untested = [b["base_gene"] for b in bicmine.ccs(values, finish="none", permutations=0)]
    tested = [b["base_gene"] for b in bicmine.ccs(values, finish="none")]
    assert tested
    assert tested == [gene for gene in untested if gene in tested]


@pytest.mark.parametrize("make", [matrices.one_factor, matrices.skewed_factor])
def test_a_factor_in_all_samples_is_kept_but_seldom_called_specific(make):
    results = runs(make, (400, 60))
    assert sum(len(result) > 0 for result in results) >= RUNS - 1
    assert sum(any(b["specific"] for b in result) for result in results) <= 1


def test_a_small_specific_bicluster_ranks_above_a_stronger_global_module():
    planted = bicmine.generate(genes=100, biclusters=1, bicluster_genes=15, noise=0.3)
    module = matrices.one_factor(np.random.default_rng(0), (1000, 100))
    first, *others = bicmine.ccs(np.vstack([planted.values, module]), base_genes=300)
    assert (first["n_genes"], first["specific"]) == (15, True)
    assert not any(other["specific"] for other in others)
    assert others[0]["strength"] > first["strength"]


def test_the_random_seed_alone_decides_the_shuffles():
    values = matrices.log_normal(np.random.default_rng(1), (1000, 30))

    def rates(**keywords):
        result = bicmine.ccs(values, finish="none", **LAX, max_fdr=1, **keywords)
        return [bicluster["fdr"] for bicluster in result]

    assert rates(threads=1) == rates(threads=4) != rates(random_seed=1)


def test_a_rate_is_the_null_count_plus_one_over_the_real_count():
    null = np.array([10.0, 30.0, 30.0, 90.0])
    rates = false_discovery_rates(np.array([20.0, 80.0, 5.0, 60.0]), null, matrices=10)
    assert rates == pytest.approx([0.5 / 4, 0.2 / 2, 0.5 / 4, 0.2 / 2])


def test_beyond_the_shuffles_a_rate_falls_as_their_tail_does():
    def rate(strength, null):
        return false_discovery_rates(np.array([strength]), np.array(null), matrices=20)[0]

    assert rate(-5.0, []) == pytest.approx(1 / 20)
    assert rate(140.0, [60.0, 100.0]) == pytest.approx(np.exp(-1) / 20)
    assert rate(140.0, [90.0, 100.0]) == pytest.approx(np.exp(-4) / 20)


def test_a_shuffle_keeps_each_genes_values_and_leaves_its_gaps_in_place():
    values = matrices.with_shared_gaps(np.random.default_rng(2), (60, 40))
    ordered = order_genes(values)
    shuffled = shuffle(ordered, 20, np.random.default_rng(3))
    original = values[shuffled.rows]
    assert set(shuffled.rows[:20]) == set(ordered.rows[:20])
    assert (~(shuffled.above | shuffled.below) == np.isnan(original)).all()
    assert (
        shuffled.above == (shuffled.values > np.nanmean(original, axis=1)[:, None] + 1e-9)
    ).all()
    present = np.where(np.isnan(original), np.nan, shuffled.values)
    np.testing.assert_array_equal(np.sort(present), np.sort(original))
    assert (present == original).mean() < 0.1
