import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from bicmine import InputError
from bicmine.matrix import Matrix
from bicmine.parameters import BibitParameters, CcsParameters
from bicmine.preparation import prepare


def matrix(values, genes=None):
    n_genes, n_samples = np.shape(values)
    values = values if sparse.issparse(values) else np.array(values, float)
    genes = genes or [f"g{i}" for i in range(n_genes)]
    return Matrix(values, genes, [f"s{i}" for i in range(n_samples)])


@pytest.mark.parametrize("duplicates", ["highest_sd", "mean"])
@pytest.mark.parametrize("seed", range(5))
def test_the_steps_equal_their_obvious_form(seed, duplicates):
    random = np.random.default_rng(seed)
    values = random.lognormal(5, random.uniform(0.1, 2, (80, 1)), (80, 12))
    values[random.random(values.shape) < 0.15] = np.nan
    values[::9] = 700.5
    genes = [f"g{i}" for i in random.integers(0, 50, 80)]
    prepared = prepare(matrix(values, genes), CcsParameters(min_sd=0.5, duplicates=duplicates))

    frame = pd.DataFrame(values, index=genes)
    frame = np.log2(frame[frame.isna().mean(axis=1) <= 0.2] + 1)
    frame = frame[frame.std(axis=1) >= 0.5]
    if duplicates == "mean":
        frame = frame.groupby(level=0).mean()
    else:
        frame = frame.iloc[np.argsort(-frame.std(axis=1).to_numpy())]
        frame = frame[~frame.index.duplicated()]

    assert prepared.transform == "log2"
    assert sorted(prepared.matrix.genes) == sorted(frame.index)
    np.testing.assert_allclose(prepared.matrix.values, frame.loc[list(prepared.matrix.genes)])
    assert [genes[row] for row in prepared.file_rows] == list(prepared.matrix.genes)
    assert prepared.stages[-1].count == len(frame)


@pytest.mark.parametrize(
    ("values", "parameters", "transform"),
    [
        ([[1.5, 99.5], [-3, 14]], CcsParameters(), "none"),
        ([[1.5, 900], [3, 14]], CcsParameters(), "log2"),
        ([[0, 900], [3, 14]], CcsParameters(), "log2_cpm"),
        ([[0, 900], [3, 14]], BibitParameters(), "log2_cpm"),
        ([[0, 900], [3, 14]], BibitParameters(cutoff=10), "none"),
        ([[1.5, 9], [3, 14]], CcsParameters(transform="log2"), "log2"),
    ],
)
def test_auto_acts_only_on_values_that_cannot_be_logarithms(values, parameters, transform):
    assert prepare(matrix(values), parameters).transform == transform


def test_auto_refuses_large_values_with_negative_ones():
    with pytest.raises(InputError, match="Set transform to none"):
        prepare(matrix([[-2, 900], [3, 14]]), CcsParameters())


def test_sparse_counts_stay_sparse_and_equal_dense_ones():
    counts = np.random.default_rng(0).poisson(0.4, (30, 8)) * 400.0
    dense = prepare(matrix(counts), BibitParameters()).matrix.values
    kept = prepare(matrix(sparse.csr_array(counts)), BibitParameters()).matrix.values

    np.testing.assert_allclose(dense, np.log2(counts / counts.sum(axis=0) * 1e6 + 1))
    np.testing.assert_allclose(kept.toarray(), dense)


def test_only_ccs_drops_constant_genes():
    values = matrix([[0.1] * 3, [1, 2, 3]])
    assert list(prepare(values, CcsParameters()).matrix.genes) == ["g1"]
    assert list(prepare(values, BibitParameters()).matrix.genes) == ["g0", "g1"]
