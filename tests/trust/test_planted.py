"""The default result on matrices whose biclusters are known."""

import numpy as np
import pytest

import bicmine
from tests.shared import shared

SYNTHETIC = ["constant_100_1", "constant_250_1", "shift_scale_100_1", "shift_scale_250_1"]
NOISY = ["constant_100x75", "constant_200x120", "shift_scale_250x120", "shift_scale_2000x100"]


def recovered(planted, **parameters):
    return min(bicmine.score(bicmine.ccs(planted.values, **parameters), planted.truth))


@pytest.mark.parametrize(
    "name",
    [f"synthetic/{name}" for name in [*SYNTHETIC, "shift_scale_250_3"]]
    + [f"noisy/{name}" for name in NOISY],
)
def test_the_public_matrices_are_recovered_whole(name):
    result = bicmine.ccs(shared(f"data/{name}.tsv"))
    assert min(bicmine.score(result, shared(f"data/{name}.truth.txt"))) >= 0.95
    assert all(bicluster["specific"] for bicluster in result)


@pytest.mark.parametrize("kind", ["constant", "shift_scale"])
@pytest.mark.parametrize("overlap", [0, 0.25])
def test_noisy_biclusters_are_recovered_even_if_they_share_genes(kind, overlap):
    assert recovered(bicmine.generate(kind=kind, noise=0.3, overlap=overlap, random_seed=11)) >= 0.9


@pytest.mark.parametrize("kind", ["constant", "shift_scale"])
def test_gaps_do_not_hide_a_bicluster(kind):
    planted = bicmine.generate(kind=kind, random_seed=12)
    planted.values[np.random.default_rng(12).random(planted.values.shape) < 0.03] = np.nan
    assert recovered(planted) >= 0.9


def test_biclusters_are_recovered_from_few_samples():
    planted = bicmine.generate(
        genes=600, samples=24, biclusters=2, bicluster_samples=12, random_seed=13
    )
    assert recovered(planted) >= 0.9


def test_a_level_is_recovered_from_counts():
    random = np.random.default_rng(14)
    means = random.lognormal(5, 1, (800, 1)) * random.uniform(0.5, 2, 40)
    means[:30, :14] *= 8
    result = bicmine.ccs(random.poisson(means * random.gamma(10, 0.1, means.shape)))
    assert bicmine.score(result, [(range(30), range(14))]).recovery >= 0.9
    assert result.record(1)["kind"] == "level"


@pytest.mark.parametrize("sign", [1, -1])
def test_a_level_says_whether_its_genes_are_high_or_low(sign):
    [level] = bicmine.ccs(sign * bicmine.generate(kind="constant", biclusters=1).values)
    assert (level["kind"], level["bscore"], set(level["signs"])) == ("level", None, {sign})


def test_a_noiseless_block_on_a_flat_background_is_specific():
    values = np.zeros((100, 40))
    values[:20, :15] = 1
    [block] = bicmine.ccs(values)
    assert (block["n_genes"], block["n_samples"], block["specific"]) == (20, 15, True)


def test_a_level_does_not_come_back_as_a_pattern():
    planted = bicmine.generate(
        kind="constant", samples=300, bicluster_samples=40, noise=0.3, overlap=0.25
    )
    assert [bicluster["kind"] for bicluster in bicmine.ccs(planted.values)] == ["level"] * 4
