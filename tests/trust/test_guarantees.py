"""What every default result promises, checked with plain numpy on part of a real matrix."""

import numpy as np
import pandas as pd
import pytest

import bicmine
from tests.shared import shared

BASE_GENES = 150


@pytest.fixture(scope="module")
def frame():
    path = shared("data/expression/ALL_chiaretti_symbols.tsv.gz")
    whole = pd.read_csv(path, sep="\t", index_col=0)
    return whole.loc[whole.std(axis=1).nlargest(2500).index]


@pytest.fixture(scope="module")
def found(frame):
    return list(bicmine.ccs(frame, base_genes=BASE_GENES, threads=1))


def sides(frame, bicluster):
    rows = frame.loc[bicluster["genes"]]
    return rows[bicluster["samples"]].to_numpy(), rows.drop(columns=bicluster["samples"]).to_numpy()


def pair_correlations(rows):
    return np.abs(np.corrcoef(rows))[np.triu_indices(len(rows), 1)]


def of_kind(found, kind):
    chosen = [bicluster for bicluster in found if bicluster["kind"] == kind]
    assert chosen
    return chosen


def test_the_list_is_short_and_keeps_its_limits(found):
    assert 5 <= len(found) <= 50
    for bicluster in found:
        assert min(bicluster["n_genes"], bicluster["n_samples"]) >= 11
        assert 0 < bicluster["fdr"] <= 0.05
        assert bicluster["strength"] > 0


def test_specific_biclusters_come_first_and_then_the_strongest(found):
    keys = [(not bicluster["specific"], -bicluster["strength"]) for bicluster in found]
    assert keys == sorted(keys)
    assert {bicluster["specific"] for bicluster in found} == {True, False}


def test_the_mean_correlations_are_those_of_the_gene_pairs(frame, found):
    for bicluster in found:
        means = [pair_correlations(side).mean() for side in sides(frame, bicluster)]
        assert [bicluster["r_inside"], bicluster["r_outside"]] == pytest.approx(means, abs=1e-4)


def test_a_patterns_genes_follow_its_profile_and_its_bscore_is_acceptable(frame, found):
    for pattern in of_kind(found, "pattern"):
        inside, outside = sides(frame, pattern)
        variances, axes = np.linalg.eigh(np.corrcoef(inside))
        r = axes[:, -1] * np.sqrt(variances[-1]) * pattern["signs"]
        assert (r * np.sign(r[0]) > 0.8).all()
        n, m = pair_correlations(inside) > 0.8, pair_correlations(outside) > 0.8
        assert pattern["bscore"] == pytest.approx((n & m).sum() / (n | m).sum())
        assert pattern["bscore"] < 0.01


def test_a_levels_genes_are_all_high_or_all_low(frame, found):
    for level in of_kind(found, "level"):
        inside, outside = sides(frame, level)
        assert set(np.sign(inside.mean(axis=1) - outside.mean(axis=1))) == set(level["signs"])
        assert len(set(level["signs"])) == 1


def test_a_specific_bicluster_is_the_t_lineage(found):
    sheet = pd.read_csv(shared("data/expression/ALL_chiaretti_samples.tsv"), sep="\t", dtype=str)
    lineage = set(sheet["sample"][sheet["BT"].str.startswith("T")])
    assert lineage in [set(bicluster["samples"]) for bicluster in found if bicluster["specific"]]


def test_the_threads_change_nothing(frame, found):
    assert list(bicmine.ccs(frame, base_genes=BASE_GENES, threads=3)) == found


def test_the_order_of_the_samples_changes_nothing(frame, found):
    reordered = bicmine.ccs(frame.sample(frac=1, axis=1, random_state=1), base_genes=BASE_GENES)
    assert [b | {"samples": set(b["samples"])} for b in reordered] == [
        b | {"samples": set(b["samples"])} for b in found
    ]
