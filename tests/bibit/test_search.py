import numpy as np
import pytest

import bicmine
from bicmine import bitsets
from bicmine.bibit import planner
from bicmine.bibit.ranking import Ranking, samples_of, sizes_of
from bicmine.errors import InputError
from tests.bibit import naive
from tests.bibit.cases import job_of, random_ones, run

PLANS = ["auto", "pairs", "columns"]


def listed(outcome):
    samples = [bitsets.members(row).tolist() for row in samples_of(outcome.records)]
    return list(zip(samples, sizes_of(outcome.records).tolist(), strict=True))


def defined(ones, min_genes, min_samples):
    return [(samples, len(genes)) for samples, genes in naive.bibit(ones, min_genes, min_samples)]


def members(result, **wanted):
    scores, found = result.biclusters.scores, result.biclusters
    return [
        (found.samples_of(place).tolist(), result.file_rows[found.genes_of(place)].tolist())
        for place in range(len(result))
        if all(scores[name][place] == value for name, value in wanted.items())
    ]


def awkward_ones(seed):
    """Sizes around a word's, with repeated, empty and full genes and samples."""
    random = np.random.default_rng(seed)
    n_genes = random.choice([2, 3, 9, 30, 63, 64, 65])
    n_samples = random.choice([1, 2, 7, 20, 63, 64, 65, 128, 129])
    density = random.choice([0.05, 0.2, 0.5, 0.8] if n_samples <= 20 else [0.03, 0.1, 0.2])
    ones = random_ones(n_genes, n_samples, density, seed, blocks=random.integers(2))
    for lines in (ones, ones.T):
        for _ in range(random.integers(4)):
            one, other = random.integers(len(lines), size=2)
            lines[one] = [lines[other], lines[other], False, True][random.integers(4)]
    return ones, int(random.choice([2, 2, 3, 6])), int(random.choice([1, 2, 2, 4]))


@pytest.mark.parametrize("seed", range(150))
def test_each_plan_gives_the_defined_biclusters_in_rank_order(seed):
    case = awkward_ones(seed)
    expected = defined(*case)
    for plan in PLANS:
        outcome = run(job_of(*case, plan=plan), threads=1 + seed % 3)
        assert listed(outcome) == expected, plan
        assert outcome.found == [len(expected)]


@pytest.mark.parametrize("n_genes", [511, 512, 513, 1100])
def test_gene_sets_longer_than_a_block_give_the_defined_biclusters(n_genes):
    ones = random_ones(n_genes, 11, 0.3, n_genes, blocks=1)
    expected = defined(ones, 5, 2)
    for plan in PLANS:
        assert listed(run(job_of(ones, 5, plan=plan))) == expected, plan


def test_the_plans_agree_where_the_planner_mixes_them():
    ones = random_ones(3000, 70, 0.15, blocks=2)
    mixed, *pure = (run(job_of(ones, 40, plan=plan)) for plan in PLANS)
    assert mixed.counts[0, [planner.WORK_BY_COLUMNS, planner.PATTERNS]].min() > 10_000
    for outcome in pure:
        assert np.array_equal(outcome.records, mixed.records)


def test_patterns_that_outgrow_the_budget_are_made_in_several_passes(tmp_path):
    job = job_of(random_ones(300, 40, 0.3), 3, plan="pairs")
    roomy, tight = run(job, threads=1), run(job, threads=1, memory=8000, scratch=tmp_path)
    assert np.array_equal(tight.records, roomy.records)
    assert tight.counts[0, planner.ABANDONED] > 0 == roomy.counts[0, planner.ABANDONED]
    assert tight.counts[0, planner.MOST_PATTERNS] * 8 < 8000
    assert roomy.counts[0, planner.MOST_PATTERNS] * 8 > 8000


def test_results_beyond_the_budget_go_to_disk_and_leave_no_file(tmp_path):
    records = run(job_of(random_ones(300, 40, 0.3), 3)).records
    ranking = Ranking(1, 10**9, 4096, tmp_path)
    for start in range(7):
        ranking.add(records[start::7].copy())
    assert isinstance(ranking.records().base, np.memmap)
    assert np.array_equal(ranking.records(), records)
    assert not list(tmp_path.iterdir())


def test_a_small_budget_changes_nothing_in_the_result():
    ones = random_ones(200, 30, 0.3, blocks=1)
    roomy, tight = (bicmine.bibit(ones, min_genes=4, **own) for own in ({}, {"memory": 2048}))
    assert list(tight) == list(roomy)


@pytest.mark.parametrize("limit", [1, 7, 1000])
def test_a_list_cut_short_keeps_the_largest_and_the_exact_total(limit):
    ones = random_ones(1500, 50, 0.2)
    whole, cut = run(job_of(ones, 3)), run(job_of(ones, 3, limit=limit))
    assert np.array_equal(cut.records, whole.records[:limit])
    assert cut.found == whole.found == [len(whole.records)]


def test_each_level_is_searched_and_ties_rank_the_higher_level_first():
    values = np.random.default_rng(1).choice([0, 0, 1, 2, 3], (40, 12)).astype(float)
    result = bicmine.bibit(values, max_level=3, min_genes=3)
    for level in (1, 2, 3):
        assert members(result, level=level) == naive.bibit(values >= level, 3, 2)
    keys = [(-each["n_genes"] * each["n_samples"], -each["level"]) for each in result]
    assert keys == sorted(keys)


def test_both_directions_are_searched_and_a_missing_cell_is_off():
    random = np.random.default_rng(2)
    values = random.normal(size=(50, 30))
    values[random.random(values.shape) < 0.03] = np.nan
    values[0] = 0.1
    result = bicmine.bibit(values, z_score=0.7, direction="both", min_genes=3)
    for direction, sign in (("up", 1), ("down", -1)):
        ones = naive.beyond_z_score(values, 0.7, sign)
        assert members(result, direction=direction) == naive.bibit(ones, 3, 2) != []


def test_a_value_exactly_at_the_z_score_or_the_cutoff_is_on():
    values = np.array([[0.1, 0.2, 0.3], [1.1, 1.2, 1.3], [7.3, 7.5, 7.7]])
    assert members(bicmine.bibit(values, min_samples=1)) == [([2], [0, 1, 2])]
    assert members(bicmine.bibit(values, cutoff=1.2))[0] == ([1, 2], [1, 2])


def test_min_genes_defaults_to_what_two_samples_share_by_chance():
    ones = np.tile(np.eye(10, dtype=bool), (128, 1))
    assert bicmine.bibit(ones).details["min_genes"] == 12
    assert bicmine.bibit(ones[:50]).details["min_genes"] == 2


@pytest.mark.parametrize("value", [0, 1])
def test_a_matrix_of_one_value_has_one_bicluster_or_none(value):
    result = bicmine.bibit(np.full((5, 4), value))
    assert members(result) == [([0, 1, 2, 3], [0, 1, 2, 3, 4])] * value
    assert [each["p_value"] for each in result] == [1] * value


def test_a_direction_is_refused_for_binary_input():
    with pytest.raises(InputError, match="all 0 or 1"):
        bicmine.bibit(np.eye(5), direction="down")
