"""Each format's own rules."""

import datetime
import gzip
import io
import tracemalloc

import numpy as np
import pandas as pd
import polars as pl
import pytest
from scipy.sparse import csr_array

from bicmine import InputError
from bicmine.readers import ReadOptions, from_memory, read
from tests.readers import examples
from tests.readers.examples import (
    DENSE_ARFF,
    GCT_12,
    GCT_13,
    MTX,
    SERIES,
    SOFT,
    SPARSE_ARFF,
    TEN_X,
    assert_matrix,
    hints,
    read_content,
    refusal,
    saved,
    tarred,
    workbook,
    zipped,
)

GENES, VALUES = ["g1", "g2"], [[1, 2.5], [3, 4]]
FEATURE_COUNTS = (
    "# Program:featureCounts v2; Command:x\nGeneid\tChr\tStart\tEnd\tStrand\tLength\tA\tB\n"
    "g1\t1;1;1;1\t1;2;3;4\t5;6;7;8\t+;+;+;+\t90\t1\t2.5\ng2\t2;2;2\t1;2;3\t5;6;7\t-;-;-\t80\t3\t4\n"
)
TEXTS = [
    ("gct", GCT_12, "AB"),
    ("gct", GCT_13, "AB"),
    ("series_matrix", SERIES, ["GSM1", "GSM2"]),
    ("soft", SOFT, ["GSM1", "GSM2"]),
    ("arff", DENSE_ARFF, ["sample_1", "sample_2"]),
    ("featurecounts", FEATURE_COUNTS, "AB"),
    ("cbioportal", "Hugo_Symbol\tEntrez_Gene_Id\tA\tB\ng1\t7157\t1\t2.5\ng2\t\t3\t4\n", "AB"),
    (
        "pcl",
        "YORF\tNAME\tGWEIGHT\tA\tB\nEWEIGHT\t\t\t1\t1\ng1\tx\t1\t1\t2.5\ng2\t\t1\t3\t4\n",
        "AB",
    ),
    (
        "cdt",
        "GID\tORF\tNAME\tGWEIGHT\tA\tB\nAID\t\t\t\tARRY0X\tARRY1X\nEWEIGHT\t\t\t\t1\t1\n"
        "GENE1X\tg1\tx\t1\t1\t2.5\nGENE0X\tg2\ty\t1\t3\t4\n",
        "AB",
    ),
]
RESAVED = {
    "as it is": str.encode,
    "on Windows": lambda text: text.replace("\n", "\r\n").encode("utf-8-sig"),
    "in UTF-16": lambda text: text.encode("utf-16"),
    "with commas": lambda text: text.replace("\t", ",").encode(),
    "with trailing tabs": lambda text: text.replace("\n", "\t\n").encode(),
    "gzipped": lambda text: gzip.compress(text.encode()),
}


@pytest.mark.parametrize("way", RESAVED)
@pytest.mark.parametrize(("format", "content", "samples"), TEXTS, ids=[t[0] for t in TEXTS])
def test_a_text_format_is_known_by_its_content(format, content, samples, way):
    dataset = read_content(RESAVED[way](content))
    assert dataset.report.format == format
    assert_matrix(dataset, GENES, list(samples), VALUES)


@pytest.mark.parametrize(
    ("content", "categories", "numbers"),
    [
        (GCT_13, {"tissue": ["liver", None]}, {"dose": [0.5, 10]}),
        (SERIES, {"title": ["first", "second"], "tissue": ["liver", "lung"]}, {"age": [30, 41.5]}),
        (SOFT, {"tissue": [None, "liver"]}, {}),
        (DENSE_ARFF, {"class": ["ill", "not ill"]}, {}),
        (SPARSE_ARFF, {"kind": ["b", "a", "a"]}, {}),
    ],
    ids=["gct", "series", "soft", "dense arff", "sparse arff"],
)
def test_annotation_in_the_file_becomes_the_sample_sheet(content, categories, numbers):
    sheet = read_content(content).sample_sheet
    assert (sheet.categories, sheet.numbers) == (categories, numbers)


@pytest.mark.parametrize(
    "content", [GCT_12, GCT_13, SERIES, SOFT, MTX], ids=["1.2", "1.3", "series", "soft", "mtx"]
)
def test_a_file_that_has_lost_its_last_line_is_refused(content):
    assert "cut off" in str(refusal("".join(content.splitlines(keepends=True)[:-1])))


def test_a_gct_header_must_fit_its_size_line():
    assert refusal(GCT_12.replace("2\t2\n", "2\t3\n", 1)).line == 3


def test_a_series_without_values_says_where_to_find_them():
    content = SERIES.replace('"g1"\t1\t2.5\n"g2"\t3\t4\n', "")
    assert "supplementary files" in str(refusal(content))


def test_a_dataset_can_be_read_by_probe():
    assert read_content(SOFT, id_column="ID_REF").matrix.genes == ["1_at", "2_at"]


def test_a_value_that_a_sparse_arff_row_omits_is_the_first_label():
    matrix = read_content(SPARSE_ARFF).matrix
    assert matrix.values.dtype == np.uint8
    assert matrix.dense().tolist() == [[1, 0, 0], [1, 1, 0]]


def test_arff_instances_can_be_the_genes():
    assert read_content(DENSE_ARFF, genes_in_rows=True).matrix.samples == GENES


@pytest.mark.parametrize("row", ["{3 1}", "{0 1,0 1}", "{0 1", "{0 x}"])
def test_a_bad_sparse_arff_row_is_refused(row):
    assert refusal(f"{SPARSE_ARFF}{row}\n").line == 9


@pytest.mark.parametrize("entry", ["3 2 1,5", "4 2 1", "1 1 7", "3 2 x"])
def test_a_bad_matrix_market_entry_is_refused(entry):
    assert refusal(MTX.replace("3 2 20", entry))


def test_a_fraction_in_a_matrix_of_integers_is_not_cut_short():
    assert read_content(MTX.replace("3 2 20", "3 2 1.5")).matrix.values[2, 1] == 1.5


def ten_x_as_geo_names_it():
    files = {name.replace("run/", "GSM1_tcells_"): text for name, text in TEN_X.items()}
    return tarred({f"{name}.gz": gzip.compress(text.encode()) for name, text in files.items()})


@pytest.mark.parametrize("content", [zipped(TEN_X), ten_x_as_geo_names_it()], ids=["zip", "tar"])
def test_a_10x_folder_gives_its_genes_and_sets_antibodies_aside(content):
    dataset = read_content(content)
    assert_matrix(dataset, ["A", "B"], ["AAAC-1", "AAAG-1"], [[5, 0], [0, 1]])
    assert dataset.report.rows_set_aside[0].name == "1 of type Antibody Capture"
    assert read_content(content, id_column="id").matrix.genes == ["E1", "E2"]


def test_10x_files_of_two_runs_are_refused():
    assert "1 barcodes" in str(refusal(zipped(TEN_X | {"run/barcodes.tsv": "AAAC-1\n"})))


def test_a_sparse_binary_matrix_is_never_dense(tmp_path):
    entries = "".join(f"{n} {n}\n" for n in range(1, 10_001))
    path = saved(
        tmp_path, f"%%MatrixMarket matrix coordinate pattern general\n20000 10000 10000\n{entries}"
    )
    read_content(MTX)  # imports
    tracemalloc.start()
    dataset = read(path)
    dataset.save(tmp_path / "saved.npz")
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert (dataset.report.binary, dataset.matrix.values.dtype) == (True, np.uint8)
    assert peak < 20_000 * 10_000 / 8


def test_a_workbook_keeps_text_ids_and_every_digit():
    ids = ["01005", "1e5", "NA", "NaN", 7157, datetime.date(2020, 9, 2)]
    row = [0.1234567890123, 1e-12, 1e20]
    dataset = read_content(
        workbook(data=[["gene", "NA", 1005, "01005"], *([i, *row] for i in ids)])
    )
    genes = [*ids[:4], "7157", "2020-09-02 00:00:00"]
    assert_matrix(dataset, genes, ["NA", "1005", "01005"], [row] * 6)
    assert "ids_are_dates" in hints(dataset)


@pytest.mark.parametrize("cell", ["n.d.", datetime.date(2020, 9, 2)])
def test_a_workbook_error_names_the_row_of_the_sheet(cell):
    error = refusal(workbook((2, 1), data=[["gene", "A", "B"], ["g1", 1, 2], ["g2", 3, cell]]))
    assert (error.line, error.column) == (5, "B")


def test_other_sheets_are_named_and_can_be_chosen():
    content = workbook(raw=[["gene", "A"], ["g1", 1]], scaled=[["gene", "B"], ["g1", 2]])
    first = read_content(content)
    assert (first.report.sheet, first.matrix.samples) == ("raw", ["A"])
    assert read_content(content, **hints(first)["other_sheets"].options).matrix.samples == ["B"]
    assert '"raw", "scaled"' in str(refusal(content, sheet="third"))


def polars_frame():
    columns = dict(zip(examples.SAMPLES, zip(*examples.VALUES, strict=True), strict=True))
    return pl.DataFrame({"gene": examples.GENES, "length": [1, 2, 3, 4], **columns})


def test_parquet_is_read_and_refused_when_cut_off():
    polars_frame().write_parquet(stream := io.BytesIO())
    assert_matrix(read_content(stream.getvalue()))
    assert "cut off" in str(refusal(stream.getvalue()[:-9]))


def test_parquet_from_pandas_has_its_index_last():
    frame = pl.DataFrame({"A": [1, 3], "B": [2.5, 4.0], "__index_level_0__": [7157, 1956]})
    metadata = {"pandas": '{"index_columns": ["__index_level_0__"]}'}
    frame.write_parquet(stream := io.BytesIO(), metadata=metadata)
    assert_matrix(read_content(stream.getvalue()), ["7157", "1956"], ["A", "B"], VALUES)


def test_frames_and_arrays_are_taken_from_memory():
    frame = pd.DataFrame(examples.VALUES, examples.GENES, examples.SAMPLES)
    for data in (frame, frame.reset_index(), polars_frame()):
        assert_matrix(from_memory(data))
    assert_matrix(from_memory(frame.T, ReadOptions(samples_in_rows=True)))
    for data in (VALUES, np.array(VALUES, np.float32), csr_array(VALUES)):
        assert_matrix(from_memory(data), ["gene_1", "gene_2"], ["sample_1", "sample_2"], VALUES)


@pytest.mark.parametrize("data", [[1, 2], [[1, np.inf]], [["a"]], [[1j]], np.empty((0, 3))])
def test_an_array_that_is_no_matrix_is_refused(data):
    with pytest.raises(InputError):
        from_memory(data)


@pytest.mark.parametrize("form", [np.array, csr_array])
def test_h5ad_is_turned_and_its_observations_describe_the_samples(form, tmp_path):
    anndata = pytest.importorskip("anndata")
    samples = pd.DataFrame({"tissue": pd.Categorical(["liver", None])}, ["A", "B"])
    genes = pd.DataFrame({"ensembl": ["E1", "E2"]}, GENES)
    path = tmp_path / "m.h5ad"
    with anndata.settings.override(allow_write_nullable_strings=True):
        anndata.AnnData(form(np.array(VALUES).T), samples, genes).write_h5ad(path)
    dataset = read(path)
    assert_matrix(dataset, GENES, ["A", "B"], VALUES)
    assert dataset.matrix.is_sparse == (form is csr_array)
    assert dataset.sample_sheet.categories == {"tissue": ["liver", None]}
    assert read(path, ReadOptions(id_column="ensembl")).matrix.genes == ["E1", "E2"]
    assert "cut off" in str(refusal(path.read_bytes()[:-2000]))


def test_hdf5_that_points_to_another_file_is_refused(tmp_path):
    h5py = pytest.importorskip("h5py")
    with h5py.File(tmp_path / "m.h5ad", "w") as file:
        file["X"] = h5py.ExternalLink(str(tmp_path / "other.h5"), "X")
    assert "refers to other files" in str(refusal((tmp_path / "m.h5ad").read_bytes()))
