"""Each step of the processor's back end keeps its promise, where float32 alone would not."""

import numpy as np
import pytest

from bicmine.ccs.bscore import bscore
from bicmine.ccs.cpu.backend import CpuBackend
from bicmine.ccs.ordering import order_genes
from bicmine.ccs.seeds import Seeds
from tests.ccs import naive
from tests.ccs.cases import TWISTS, hard_case, modules


def named(seeds):
    return list(zip(seeds.base.tolist(), seeds.partner.tolist(), seeds.rule.tolist(), strict=True))


def grown_in_full(backend, seeds, threshold):
    screened, every = backend.screen(seeds, threshold), np.arange(len(seeds))
    bounds = screened.bounds.copy()
    sizes, pairs = screened.grow(every, np.full(len(seeds), 2), np.ones(len(seeds)))
    members = [genes.tolist() for genes in screened.members(every)]
    assert sizes.tolist() == list(map(len, members))
    assert (bounds >= sizes).all()
    return members, pairs


@pytest.mark.parametrize("number", range(100, 100 + 2 * len(TWISTS)))
def test_every_seed_is_found_and_grows_as_the_naive_one(number):
    values, parameters = hard_case(number)
    threshold, ordered = parameters.threshold, order_genes(values)
    expected = list(naive.seeds(ordered_naively := naive.order(values), 2, threshold, 4))
    backend = CpuBackend(ordered)

    seeds = backend.seeds(range(2, 3), threshold, 4)
    members, _ = grown_in_full(backend, seeds, threshold)

    assert named(seeds) == [seed[:3] for seed in expected]
    assert seeds.r == pytest.approx([seed.r for seed in expected], abs=1e-9)
    assert members == [naive.grow(ordered_naively.values, seed, threshold) for seed in expected]


@pytest.mark.parametrize("twist", TWISTS)
def test_hundreds_of_candidates_grow_and_score_as_the_naive_ones(twist):
    random = np.random.default_rng(5)
    values = twist(random, modules(random, 700, 30))
    ordered = order_genes(values)
    backend = CpuBackend(ordered)
    seeds = backend.seeds(range(40), 0.7, 8)
    seeds = seeds[np.sort(np.argsort(-backend.screen(seeds, 0.7).bounds)[:300:100])]

    members, pairs = grown_in_full(backend, seeds, 0.7)

    assert len(seeds) == 3
    for names, samples, genes, count in zip(
        named(seeds), seeds.samples(ordered), members, pairs, strict=True
    ):
        assert genes == naive.grow(ordered.values, naive.Seed(*names, samples, None), 0.7)
        assert count == len(naive.pairs(ordered.values, genes, ~samples, 0.7))


@pytest.mark.parametrize("number", range(4))
def test_a_growth_is_given_up_only_when_it_cannot_reach_what_is_asked(number):
    backend = CpuBackend(order_genes(modules(np.random.default_rng(number), 1500, 36)))
    seeds = backend.seeds(range(4), 0.7, 8)[::40]
    members, pairs = grown_in_full(backend, seeds, 0.7)
    sizes = np.array(list(map(len, members)))
    bscores = pairs / (sizes * (sizes - 1) // 2)

    def grown(need, limit):
        return backend.screen(seeds, 0.7).grow(np.arange(len(seeds)), need, limit)

    assert sizes.max() > 200
    assert np.array_equal(grown(sizes, bscores), [sizes, pairs])
    assert np.array_equal(grown(sizes // 2, bscores), [sizes, pairs])
    assert (grown(sizes + 1, bscores)[1] == -1).all()
    _, past_the_limit = grown(sizes // 2, bscores - 1e-9)
    finished = past_the_limit >= 0
    assert finished.mean() < 0.5
    assert np.array_equal(past_the_limit[finished], pairs[finished])


@pytest.mark.parametrize("n_samples", [12, 60, 600])
def test_genes_a_hair_from_the_threshold_fall_on_their_own_side(n_samples):
    random = np.random.default_rng(n_samples)
    noise = random.standard_normal((n_samples, 3))
    profile, aside, _ = np.linalg.qr(noise - noise.mean(axis=0))[0].T
    r = 0.8 + np.resize([1e-9, -1e-9, 0], 90)
    inside = np.vstack(
        [profile, profile, np.outer(r, profile) + np.outer((1 - r**2) ** 0.5, aside)]
    )
    values = np.hstack([inside + 30, np.zeros((92, 5))]) * np.linspace(9, 1, 92)[:, None]
    seed = Seeds(*np.array([[0], [1], [0], [n_samples]], np.int32), np.ones(1))
    ordered = order_genes(values)

    [members], _ = grown_in_full(CpuBackend(ordered), seed, 0.8)

    assert members == [0, 1, *range(2, 92, 3)]


def test_the_bscore_is_undefined_with_two_other_samples():
    values, genes = modules(np.random.default_rng(6), 20, 20), np.arange(20)

    assert np.isnan(bscore(values, genes, genes < 18, 0.5))
    assert bscore(values, genes, genes < 17, 0.5) == naive.bscore(values, genes, genes < 17, 0.5)
