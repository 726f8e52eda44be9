import numpy as np
import pytest
from scipy import stats

from bicmine import InputError
from bicmine.phenotypes import associations, leading_phenotype, with_sample_sheet
from bicmine.sample_sheet import SampleSheet
from tests.meaning.examples import gene_names, listed_result


@pytest.mark.parametrize("seed", range(3))
def test_the_tests_and_their_fdrs_equal_scipys(seed):
    rng = np.random.default_rng(seed)
    labels = {"tissue": ["gut", "lung", "skin", None], "sex": ["F", "M", None]}
    sheet = SampleSheet(
        categories={name: rng.choice(values, 60).tolist() for name, values in labels.items()},
        numbers={"age": rng.choice([None, *range(12)], 60).tolist(), "dose": list(rng.random(60))},
    )
    masks = rng.random((4, 60)) < np.array([[0.15], [0.3], [0.5], [0.8]])
    for mask, tests in zip(masks, associations(sheet, masks, best=None), strict=True):
        assert sorted(t["column"] for t in tests) == ["age", "dose", "sex", *["tissue"] * 3]
        for test in tests:
            values = np.array((sheet.categories | sheet.numbers)[test["column"]], object)
            sides = [[v for v in values[side] if v is not None] for side in (mask, ~mask)]
            if test["test"] == "fisher":
                sides = [np.array(side) == test["value"] for side in sides]
                expected = stats.fisher_exact([[side.sum(), (~side).sum()] for side in sides])
                centres = list(map(np.mean, sides))
            else:
                expected = stats.mannwhitneyu(*sides, method="asymptotic")
                centres = list(map(np.median, sides))
            assert test["p_value"] == pytest.approx(expected.pvalue, rel=1e-9)
            assert [test["inside"], test["outside"]] == pytest.approx(centres)
            assert [test["n_inside"], test["n_outside"]] == list(map(len, sides))
        rates = stats.false_discovery_control([test["p_value"] for test in tests])
        assert [test["fdr"] for test in tests] == pytest.approx(rates)


@pytest.mark.parametrize(
    ("sheet", "words"),
    [
        ({"categories": {"lineage": ["T"] * 15 + ["B"] * 25}}, "lineage: T"),
        ({"categories": {"lineage": ["B"] * 22 + ["T"] * 18}}, "lineage: B"),
        ({"categories": {"site": [*"abc" * 5, *"d" * 25]}}, "site: seldom d"),
        ({"numbers": {"age": list(range(40))}}, "age: low"),
        ({"numbers": {"age": list(range(40, 0, -1))}}, "age: high"),
        ({"categories": {"sex": ["F", "M"] * 20}}, None),
    ],
)
def test_the_leading_phenotype_names_the_column_and_the_side(sheet, words):
    [tests] = associations(SampleSheet(**sheet), np.arange(40)[None] < 15, best=None)
    assert leading_phenotype(tests) == words


def test_columns_that_can_show_nothing_are_not_tested():
    sheet = SampleSheet(
        categories={"id": gene_names(6), "same": ["x"] * 6, "empty": [None] * 6},
        numbers={"constant": [1] * 6, "unknown": [None] * 6},
    )
    assert associations(sheet, np.arange(6)[None] < 3, best=None) == [[]]


def test_a_bicluster_of_all_samples_is_associated_with_nothing():
    sheet = SampleSheet(categories={"sex": ["F", "M"] * 3}, numbers={"age": list(range(6))})
    [tests] = associations(sheet, np.ones((1, 6), bool), best=None)
    assert [(test["p_value"], test["outside"]) for test in tests] == [(1, None)] * 2


def test_a_sheet_of_another_length_is_refused():
    with pytest.raises(InputError, match='column "age": 2 values for 40 samples'):
        with_sample_sheet(listed_result(gene_names(5), []), SampleSheet(numbers={"age": [1, 2]}))
