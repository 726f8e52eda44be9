import subprocess

import numpy as np
import pandas as pd
import pytest
from click.testing import CliRunner

import bicmine
from bicmine.errors import InputError
from bicmine.exports import FORMATS
from bicmine.result import Result
from bicmine.synthetic import generate
from bicmine_cli.main import main
from tests.bibit.cases import random_ones
from tests.services import BICMINE

HEADER = "NumOfRows;NumOfColumns;Rows;Columns\n"


def frame(values, genes=None):
    genes = genes or [f"g{row}" for row in range(len(values))]
    return pd.DataFrame(values * 1.0, genes, [f"s{column}" for column in range(values.shape[1])])


def text(result, format):
    return b"".join(FORMATS[format].chunks(result)).decode()


def parbibit_of(records):
    return HEADER + "".join(
        f"{r['n_genes']};{r['n_samples']};{','.join(r['genes'])};{','.join(r['samples'])}\n"
        for r in records
    )


def test_parbibit_is_one_file_for_each_level_even_an_empty_one(tmp_path):
    values = np.random.default_rng(0).integers(3, size=(40, 10))
    result = bicmine.bibit(frame(values), max_level=3, min_genes=3)
    result.save(tmp_path / "out", "parbibit")
    files = {path.name: path.read_text() for path in tmp_path.iterdir()}
    assert files == {
        f"out_{level}.txt": parbibit_of(each for each in result if each["level"] == level)
        for level in (1, 2, 3)
    }
    assert text(result, "parbibit") == HEADER + files["out_2.txt"] + files["out_1.txt"]


def test_parbibit_keeps_the_two_directions_apart(tmp_path):
    result = bicmine.bibit(np.random.default_rng(0).normal(size=(60, 20)), direction="both")
    result.save(tmp_path / "out", "parbibit")
    for side in ("up", "down"):
        expected = parbibit_of(each for each in result if each["direction"] == side)
        assert (tmp_path / f"out_1_{side}.txt").read_text() == expected


def test_a_stored_result_with_ids_of_any_length_is_written_whole(tmp_path):
    genes = [f"{row}{'é' * (row % 90)}" for row in range(1200)]
    result = bicmine.bibit(frame(random_ones(1200, 70, 0.15), genes), min_genes=20)
    result.save(tmp_path / "result.npz")
    Result.load(tmp_path / "result.npz").save(tmp_path / "all.parbibit.txt")
    assert (tmp_path / "all.parbibit.txt").stat().st_size > 3 * 2**20
    assert (tmp_path / "all.parbibit.txt").read_text() == parbibit_of(result)


def test_a_separator_within_an_id_cannot_split_it():
    result = bicmine.bibit(frame(np.ones((3, 2)), ["a,b", "c;d", "e f"]))
    assert text(result, "parbibit") == HEADER + "3;2;a_b,c_d,e f;s0,s1\n"
    assert text(result, "ccs") == "3\t2\tnan\na,b c;d e_f \ns0 s1 \n"


def test_a_result_cut_short_is_refused_as_parbibit_with_the_remedy(tmp_path):
    result = bicmine.bibit(random_ones(40, 10, 0.4), max_biclusters=2)
    with pytest.raises(InputError, match=f"max_biclusters {result.found}"):
        result.save(tmp_path / "out", "parbibit")
    assert not list(tmp_path.iterdir())


def test_the_command_never_cuts_parbibit_short_and_takes_names_from_files(tmp_path):
    (tmp_path / "in.arff").write_text(
        "@relation r\n@attribute a real\n@attribute b real\n@attribute c real\n@data\n"
        "1,1,1\n1,1,1\n1,1,0\n"
    )
    (tmp_path / "rows").write_text("TP53\nMYC\nKRAS\n")
    (tmp_path / "columns").write_text("x\ny\nz\n")
    options = "--gene-names rows --sample-names columns --max-biclusters 1 --min-genes 2"
    command = f"run bibit in.arff --format parbibit --out o {options}"
    subprocess.run([BICMINE, *command.split()], cwd=tmp_path, check=True)
    lines = "3;2;TP53,MYC,KRAS;x,y\n2;3;TP53,MYC;x,y,z\n"
    assert (tmp_path / "o_1.txt").read_text() == HEADER + lines


def test_a_levels_file_cannot_overwrite_the_input(tmp_path):
    frame(np.ones((3, 2))).to_csv(file := tmp_path / "data_1.txt", sep="\t")
    options = ["--format", "parbibit", "--out", str(tmp_path / "data")]
    assert "overwrite" in CliRunner().invoke(main, ["run", "bibit", str(file), *options]).output
    assert file.read_text().startswith("\ts0")


def test_the_ccs_programs_formats_give_names_or_the_rows_of_the_file():
    values = np.vstack([np.zeros(100), generate().values])  # the constant gene is dropped
    result = bicmine.ccs(frame(values), finish="none", permutations=0, base_genes=3)
    named, numbered = text(result, "ccs").splitlines(), text(result, "bibench").splitlines()
    assert len(named) == len(numbered) == 3 * len(result) > 0
    for place, each in enumerate(result):
        sizes, genes, samples = named[3 * place : 3 * place + 3]
        assert sizes == f"{each['n_genes']}\t{each['n_samples']}\t{each['bscore']:.6f}"
        assert (genes.split(), samples.split()) == (each["genes"], each["samples"])
        indices = [genes.replace("g", ""), samples.replace("s", ""), ""]
        assert numbered[3 * place : 3 * place + 3] == indices
    with pytest.raises(InputError, match="for BiBit"):
        text(result, "parbibit")
