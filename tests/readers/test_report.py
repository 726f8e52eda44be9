import numpy as np
import pandas as pd
import pytest
from scipy.sparse import csr_array

from bicmine.dataset import Dataset
from bicmine.readers import from_memory
from tests.readers.examples import GCT_13, NAN, SPARSE_ARFF, hints, names, read_content, refusal


def test_the_report_says_what_was_read():
    content = "Study 1\ngene;about;A;B;C\ng1;x;1;1;1\ng2;y;-2,5;;9\ng1;z;3;NA;3\n"
    report = read_content(content).report
    assert (report.format, report.encoding, report.id_column) == ("semicolon", "utf-8", "gene")
    assert (report.n_genes, report.n_samples, report.missing_cells) == (3, 3, 2)
    assert (report.constant_genes, report.repeated_genes) == (2, 1)
    assert (report.minimum, report.maximum, report.whole_numbers) == (-2.5, 9, False)
    assert names(report.columns_set_aside) == ["about"]
    assert names(report.rows_set_aside) == ["Study 1"]
    assert report.corner.values[1] == [-2.5, None, 9]
    assert sum(report.histogram.counts) == 7


def test_a_sparse_matrix_is_reported_as_the_same_dense_one():
    values = np.array([[0, 0, 0], [2, 2, 2], [0, -1, NAN], [0, 0, 300]])
    dense, sparse = (from_memory(form(values)).report for form in (np.array, csr_array))
    assert dense.constant_genes == 2
    unlike = {"sparse", "hints"}
    assert sparse.model_dump(exclude=unlike) == dense.model_dump(exclude=unlike)


def test_a_matrix_without_a_value_is_refused():
    assert "every cell is missing" in str(refusal("gene,A,B\ng1,NA,NA\n"))


def frame():
    values = np.random.default_rng(0).normal(7, 1, (40, 20))
    return pd.DataFrame(values, [f"ENSG{n}" for n in range(40)], [f"GSM{n}" for n in range(20)])


@pytest.mark.parametrize(
    ("change", "codes"),
    [
        (lambda f: f, []),
        (lambda f: (2**f).round(), ["looks_like_counts"]),
        (lambda f: 2**f, ["not_logarithms"]),
        (lambda f: 2**f - 100, ["negative_values"]),
        (lambda f: f > 7, ["binary"]),
        (lambda f: f.round(), ["looks_like_levels"]),
        (lambda f: f.T, ["looks_transposed"]),
        (lambda f: f.iloc[:, :6], ["too_few_samples"]),
        (lambda f: f.rename({"ENSG1": "2-Sep"}), ["ids_are_dates"]),
        (lambda f: f.rename({"ENSG1": "ENSG2"}), ["repeated_genes"]),
        (lambda f: f.rename(lambda gene: f"{gene[4:]}_at"), ["ids_are_probes"]),
        (lambda f: f.assign(GSM3=NAN), ["empty_samples"]),
        (lambda f: f.where(f > 7), ["many_missing"]),
    ],
)
def test_a_hint_comes_only_with_its_cause(change, codes):
    assert list(hints(from_memory(change(frame())))) == codes


def test_a_long_table_is_pointed_out():
    content = "gene,sample,value\ng1,A,1\ng1,B,2\ng2,A,3\ng2,B,4\n"
    assert "looks_long" in hints(read_content(content))


def test_the_hint_of_a_turned_matrix_carries_the_option_that_mends_it():
    content = frame().T.to_csv()
    options = hints(read_content(content))["looks_transposed"].options
    assert read_content(content, **options).matrix.genes[0] == "ENSG0"


@pytest.mark.parametrize("content", [GCT_13, SPARSE_ARFF], ids=["dense", "sparse"])
def test_a_stored_dataset_is_the_same(content, tmp_path):
    dataset = read_content(content)
    dataset.save(tmp_path / "dataset.npz")
    loaded = Dataset.load(tmp_path / "dataset.npz")
    assert (loaded.report, loaded.sample_sheet) == (dataset.report, dataset.sample_sheet)
    assert loaded.matrix.is_sparse == dataset.matrix.is_sparse
    assert loaded.matrix.dense().tolist() == dataset.matrix.dense().tolist()
