"""`bicmine convert`, on a small file and on the public ones."""

import json
import subprocess
import sys
from collections import Counter

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

from bicmine.readers import read
from bicmine.readers.sample_sheets import read_sample_sheet
from bicmine_cli.main import main
from tests.readers.examples import CSV, MTX, TSV, saved
from tests.readers.public_files import FIRST_CELLS, MISSING, NOT_ZERO, SHAPES
from tests.shared import shared


def convert(path, out, *options):
    return CliRunner().invoke(main, ["convert", str(path), "--out", str(out), *options])


def as_pandas_reads(path):
    return pd.read_csv(
        path, sep="\t", index_col=0, converters={0: str}, keep_default_na=False, na_values=[""]
    )


def test_the_matrix_is_written_plainly_and_the_report_printed(tmp_path):
    done = convert(saved(tmp_path, "Title\n" + CSV), tmp_path / "m.tsv", "--report")
    assert (tmp_path / "m.tsv").read_bytes() == TSV.encode()
    assert json.loads(done.stdout)["missing_cells"] == 1


@pytest.mark.parametrize(
    ("content", "out", "options", "said"),
    [
        (
            CSV.replace("7.5", "n.d."),
            "m.tsv",
            [],
            'line 4, column "ctrl A": "n.d." is not a number',
        ),
        (CSV, "upload", [], "the input file"),
        (CSV, "m.xlsx", [], "must end in"),
        (MTX, "m.tsv", ["--max-cells", "5"], "max_cells"),
    ],
)
def test_a_refusal_writes_nothing(content, out, options, said, tmp_path):
    done = convert(path := saved(tmp_path, content), tmp_path / out, *options)
    assert done.exit_code != 0
    assert said in done.stderr
    assert list(tmp_path.iterdir()) == [path]
    assert path.read_bytes() == content.encode()


def test_a_small_table_is_read_without_the_heavy_libraries(tmp_path):
    program = "import sys, bicmine.readers as r; r.read(sys.argv[1]); print(*sys.modules)"
    path = saved(tmp_path, "gene\tA\tB\ng1\t1.5\tNA\n")
    modules = subprocess.check_output([sys.executable, "-c", program, path], text=True).split()
    assert {"pandas", "polars", "scipy", "numba", "charset_normalizer"}.isdisjoint(modules)


@pytest.mark.parametrize("relative", SHAPES)
def test_a_public_file_holds_what_it_is_known_to(relative, tmp_path):
    path = shared(f"data/{relative}")
    done = convert(path, tmp_path / "m.tsv")
    assert done.exit_code == 0, done.output
    frame = as_pandas_reads(tmp_path / "m.tsv")
    assert frame.shape == SHAPES[relative]
    if path.name in FIRST_CELLS:
        gene, sample, value = FIRST_CELLS[path.name]
        assert (frame.index[0], frame.columns[0].rpartition("/")[2]) == (gene, sample)
        assert frame.iloc[0, 0] == pytest.approx(value)
    if path.name in MISSING:
        assert frame.isna().to_numpy().sum() == MISSING[path.name]
    if path.name in NOT_ZERO:
        assert np.count_nonzero(frame.to_numpy()) == NOT_ZERO[path.name]


def test_plain_public_tables_read_as_pandas_reads_them():
    paths = [*shared("data/synthetic").glob("*.tsv"), shared("data/expression/P53.txt.gz")]
    assert len(paths) == 6
    for path in [*paths, shared("data/expression/ALL_chiaretti_symbols.tsv.gz")]:
        matrix = read(path).matrix
        frame = as_pandas_reads(path).drop(columns="DESCRIPTION", errors="ignore")
        assert (matrix.genes, matrix.samples) == (list(frame.index), list(frame.columns))
        np.testing.assert_allclose(matrix.values, frame.to_numpy(), rtol=1e-12)


def test_a_public_series_without_a_table_is_refused(tmp_path):
    done = convert(shared("data/formats/GSE99709_series_matrix.txt.gz"), tmp_path / "m.tsv")
    assert (done.exit_code, "RNA-seq" in done.stderr) == (1, True)


def test_public_sheets_and_probe_tables_fit_their_matrices():
    folder = shared("data/expression")
    samples = read(folder / "ALL_chiaretti_symbols.tsv.gz").matrix.samples
    sheet = read_sample_sheet(folder / "ALL_chiaretti_samples.tsv", samples)
    assert sheet.only_in_sheet == sheet.only_in_matrix == []
    assert Counter(label[0] for label in sheet.categories["BT"]) == {"B": 95, "T": 33}
    labels = read_sample_sheet(folder / "P53.cls", list(map(str, range(50)))).categories["class"]
    assert Counter(labels) == {"MUT": 33, "WT": 17}
    probes = folder / "GPL96_probe_to_symbol.tsv"
    matrix = read(folder / "GSE3726_series_matrix.txt.gz", probe_table=probes).matrix
    assert matrix.values[matrix.genes.index("RFC2")].shape == (104,)
    assert not any("///" in gene or gene.endswith("_at") for gene in matrix.genes)
