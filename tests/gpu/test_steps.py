"""Each step keeps its promise, where float32 alone would not, with no race and no stray access."""

import numpy as np
import pytest

from bicmine.ccs.cpu.backend import CpuBackend
from bicmine.ccs.gpu import check
from bicmine.ccs.gpu.backend import GpuBackend
from bicmine.ccs.ordering import order_genes
from bicmine.ccs.seeds import Seeds
from tests.ccs import naive
from tests.ccs.cases import TWISTS, hard_case, modules


@pytest.fixture(params=["watched", "real"])
def gpu(request):
    """Here the emulation checks every access to memory."""
    request.getfixturevalue(request.param)
    return check.find_device()


def named(seeds):
    return list(zip(seeds.base.tolist(), seeds.partner.tolist(), seeds.rule.tolist(), strict=True))


def assert_grow_as_the_reference(backend, ordered, seeds, threshold):
    screened, every = backend.screen(seeds, threshold), np.arange(len(seeds))

    sizes, pairs = screened.grow(every, np.full(len(seeds), 2), np.ones(len(seeds)))

    members = [genes.tolist() for genes in screened.members(every)]
    assert sizes.tolist() == list(map(len, members))
    assert (screened.bounds >= sizes).all()
    for names, samples, genes, count in zip(
        named(seeds), seeds.samples(ordered), members, pairs, strict=True
    ):
        assert genes == naive.grow(ordered.values, naive.Seed(*names, samples, None), threshold)
        assert count == len(naive.pairs(ordered.values, genes, ~samples, threshold))
    return members


@pytest.mark.parametrize("number", range(100, 100 + 2 * len(TWISTS)))
def test_every_seed_is_found_with_the_processors_very_r(gpu, number):
    values, parameters = hard_case(number)
    ordered, question = order_genes(values), (parameters.threshold, 4)
    expected = [
        seed for base in (2, 3) for seed in naive.seeds(naive.order(values), base, *question)
    ]

    seeds = GpuBackend(ordered, gpu).seeds(range(2, 4), *question)

    assert named(seeds) == [seed[:3] for seed in expected]
    assert seeds.n_samples.tolist() == [seed.samples.sum() for seed in expected]
    assert seeds.r.tolist() == CpuBackend(ordered).seeds(range(2, 4), *question).r.tolist()


def test_a_pair_a_hair_above_the_threshold_is_a_seed_and_one_on_it_is_not(gpu):
    values = modules(np.random.default_rng(8), 30, 50)
    values[:, ::2] += 300
    backend = GpuBackend(order_genes(values), gpu)
    seeds = backend.seeds(range(1), 0.3, 4)

    assert len(seeds) > 12
    for seed, r in zip(named(seeds[:12]), np.abs(seeds.r[:12]), strict=True):
        assert seed in named(backend.seeds(range(1), r - 1e-11, 4))
        assert seed not in named(backend.seeds(range(1), r, 4))


@pytest.mark.parametrize("twist", TWISTS)
def test_hundreds_of_candidates_grow_and_score_as_the_reference(gpu, twist):
    random = np.random.default_rng(5)
    ordered = order_genes(twist(random, modules(random, 700, 30)))
    cpu = CpuBackend(ordered)
    seeds = cpu.seeds(range(40), 0.7, 8)
    seeds = seeds[np.sort(np.argsort(-cpu.screen(seeds, 0.7).bounds)[:200:100])]

    assert len(seeds) == 2
    assert_grow_as_the_reference(GpuBackend(ordered, gpu), ordered, seeds, 0.7)


def one_seed(inside, outside):
    """A matrix in variance order, whose first two genes are both above their means `inside`."""
    values = np.hstack([inside, outside]) * 1.1 ** -np.arange(len(inside))[:, None]
    seed = Seeds(*np.array([[0], [1], [0], [inside.shape[1]]], np.int32), np.ones(1))
    return order_genes(values), seed


def near_threshold(n_samples):
    """Two equal genes, then genes whose r with them is just above 0.8, just below it, and on it."""
    noise = np.random.default_rng(n_samples).standard_normal((n_samples, 2))
    profile, aside = np.linalg.qr(noise - noise.mean(axis=0))[0].T
    r = np.append([1, 1], 0.8 + np.resize([1e-9, -1e-9, 0], 90))
    return np.outer(r, profile) + np.outer((1 - r**2) ** 0.5, aside)


@pytest.mark.parametrize(("inside", "outside"), [(12, 5), (128, 129), (129, 128), (20, 300)])
def test_genes_a_hair_from_the_threshold_fall_on_their_own_side(gpu, inside, outside):
    others = near_threshold(outside)[np.r_[:2, np.random.default_rng(0).permutation(90) + 2]]
    ordered, seed = one_seed(near_threshold(inside) + 3, others)

    [members] = assert_grow_as_the_reference(GpuBackend(ordered, gpu), ordered, seed, 0.8)

    assert members == [0, 1, *range(2, 92, 3)]


def test_a_growth_is_given_up_only_when_it_cannot_win(gpu):
    random = np.random.default_rng(9)
    inside = 30 + random.standard_normal(12) + 0.3 * random.standard_normal((400, 12))
    ordered, seed = one_seed(inside, random.standard_normal((400, 5)))
    backend = GpuBackend(ordered, gpu)
    [members] = assert_grow_as_the_reference(backend, ordered, seed, 0.8)
    size = len(members)
    pairs = len(naive.pairs(ordered.values, members, np.arange(17) >= 12, 0.8))
    bscore = pairs / (size * (size - 1) // 2)
    needs, limits = np.array([size, size + 1, size, 40]), np.array([bscore, 1, bscore / 2, -1])

    sizes, counts = backend.screen(seed[[0] * 4], 0.8).grow(np.arange(4), needs, limits)

    assert size > 256
    assert counts.tolist() == [pairs, -1, -1, -1]
    assert sizes[0] == sizes[2] == size >= sizes[1]
    assert 40 <= sizes[3] < size
