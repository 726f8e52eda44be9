import json
import shutil
import subprocess
import sys
from pathlib import Path
from zipfile import ZipFile

import numpy as np
import pytest
from click.testing import CliRunner

from bicmine.result import Result
from bicmine_cli.main import main
from tests.meaning.examples import (
    bibit_example,
    blocks_of,
    ccs_example,
    empty_example,
    exported,
    gene_names,
    library_of,
    listed_result,
    svg_texts,
    tsv_rows,
)
from tests.meaning.test_libraries import GAF, OBO

JOB = "run bibit matrix.csv --samples-in-rows --sample-sheet sheet.csv --library sets.gmt"


def bicmine(line, status=0):
    outcome = CliRunner().invoke(main, line, catch_exceptions=False)
    assert outcome.exit_code == status, outcome.output
    return outcome


def write_inputs(folder):
    """One block of ones, with samples in rows."""
    genes, values = gene_names(40), np.zeros((12, 40), int)
    values[:6, :20] = 1
    rows = [["sample", *genes], *([f"S{at}", *row] for at, row in enumerate(values))]
    (folder / "matrix.csv").write_text("".join(",".join(map(str, row)) + "\n" for row in rows))
    groups = "".join(f"S{at},{'ab'[at // 6]}\n" for at in range(12))
    (folder / "sheet.csv").write_text("sample,group\n" + groups)
    library_of(folder, blocks_of(genes))


@pytest.fixture
def stored(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (result := ccs_example(tmp_path)).store("a.npz")
    return result


@pytest.fixture(scope="module")
def finished(tmp_path_factory):
    write_inputs(folder := tmp_path_factory.mktemp("job"))
    (folder / "go.gaf").write_text(GAF)
    (folder / "go.obo").write_text(OBO)
    with pytest.MonkeyPatch.context() as patch:
        patch.chdir(folder)
        bicmine(f"{JOB} --out job.npz")
        go = "--annotations go.gaf --ontology go.obo --aspect biological_process"
        bicmine(f"enrich job.npz {go} --out job.zip")
    return folder


@pytest.fixture
def job(finished, tmp_path, monkeypatch):
    monkeypatch.chdir(shutil.copytree(finished, tmp_path / "job"))


def test_enrich_adds_a_library_and_a_sheet_to_a_stored_result(stored, tmp_path):
    library_of(tmp_path, blocks_of(gene_names(200), 50), "wide")
    Path("sheet.csv").write_text("id,dose\n" + "".join(f"S{n},{n}.5\n" for n in range(40)))
    shown = bicmine("enrich a.npz --library wide.gmt --sample-sheet sheet.csv --out a.npz")
    assert [each["matched"]["exact"] for each in json.loads(shown.stdout)] == [200, 200]
    record = json.loads(bicmine("enrich a.npz --rank 1").stdout)
    assert {term["library"] for term in record["enrichment"]} == {"sets", "wide"}
    assert record["phenotype"] == "dose: low"


def test_enrich_warns_of_a_library_of_other_ids(stored, tmp_path):
    library_of(tmp_path, blocks_of(list(map(str, range(200)))), "entrez")
    assert "Warning: only 0 of the 200" in bicmine("enrich a.npz --library entrez.gmt").stderr


def test_enrich_changes_the_universe_and_term_sizes_of_all_libraries_or_none(stored, tmp_path):
    library_of(tmp_path, blocks_of(gene_names(50), 5), "small")
    line = "enrich a.npz --library small.gmt --universe searched --min-term-genes 5 --out a.npz"
    assert "give these again too: sets" in bicmine(line, 1).stderr
    shown = json.loads(bicmine(f"{line} --library sets.gmt").stdout)
    assert [(each["universe_genes"], each["tested_terms"]) for each in shown] == [(200, 10)] * 2
    assert "Nothing was saved" in bicmine("enrich a.npz --library small.gmt").stderr
    assert "greater than" in bicmine("enrich a.npz --max-term-genes 4", 1).stderr
    assert Result.load("a.npz").parameters.min_term_genes == 5


def test_a_result_with_changed_term_sizes_is_run_again(job):
    go = "--annotations go.gaf --ontology go.obo"
    bicmine(f"enrich job.npz --library sets.gmt {go} --min-term-genes 1 --out new.zip")
    bicmine("rerun new.zip matrix.csv sets.gmt go.gaf go.obo")


def test_run_says_what_was_read_and_done(job):
    Path("sheet.csv").write_text(Path("sheet.csv").read_text().replace("S11,", "s-11,"))
    said = bicmine(f"{JOB} --out x.json").stderr
    assert "Read 40 genes × 12 samples" in said
    assert 'no row for "S11"' in said
    assert "not transformed" in said
    assert "CCS" not in said
    Path("turned.tsv").write_text("id\tGene1\tGene2\nGSM1\t500.5\t1\n2-Sep\t1\t900\n")
    said = bicmine("run bibit turned.tsv --out x.json").stderr
    for words in "--samples-in-rows", "turned into dates", "log2(x + 1)", "at least 1 SD":
        assert words in said
    Path("levels.tsv").write_text("gene\tA\tB\nG1\t0\t3\nG2\t1\t2\n")
    assert "--max-level 3" in bicmine("run bibit levels.tsv --out x.json").stderr
    assert "--max-level" not in bicmine("run bibit levels.tsv --max-level 2 --out x.json").stderr


@pytest.mark.parametrize(
    "line",
    [
        f"{JOB} --format tsv --out sheet.csv",
        f"{JOB} --out sets.gmt",
        "convert matrix.csv --sample-sheet sheet.csv --out sheet.csv",
        "enrich job.npz --library sets.gmt --out sets.gmt",
        "enrich job.npz --format json --out job.npz",
        "export job.npz --format json --out job.npz",
    ],
)
def test_no_input_is_written_over(job, line):
    before = (out := Path(line.split()[-1])).read_bytes()
    assert "would overwrite the input" in bicmine(line, 2).stderr
    assert out.read_bytes() == before


def test_a_read_only_folder_is_named_before_the_search(job, monkeypatch):
    monkeypatch.setattr("os.access", lambda path, mode: not Path(path).is_dir())
    assert "cannot be written to" in bicmine(f"{JOB} --out x.json", 2).stderr


def test_an_interrupted_convert_leaves_no_part_of_a_table(job, monkeypatch):
    def interrupted(*_):
        yield b"gene\tS0\n"
        raise KeyboardInterrupt

    before = set(Path().iterdir())
    monkeypatch.setattr("bicmine.readers.writer.table_lines", interrupted)
    bicmine("convert matrix.csv --out x.tsv", 1)
    assert set(Path().iterdir()) == before


def test_find_lists_the_matches_of_several_results(stored, tmp_path):
    empty_example(tmp_path).store("empty.npz")
    (bibit := bibit_example(tmp_path)).store("b.npz")
    rows = tsv_rows(bicmine("find empty.npz a.npz b.npz --gene G16").stdout_bytes)
    expected = [("a.npz", 1), ("a.npz", 2), *(("b.npz", n) for n in bibit.select(gene="G16"))]
    assert [(row["result"], int(row["rank"])) for row in rows] == expected


def test_an_empty_table_says_why(stored):
    assert "not among the searched genes" in bicmine("find a.npz --gene TP53").stderr
    assert "none of its 3 biclusters" in bicmine("find a.npz --gene G199").stderr
    listed_result(gene_names(20), [range(20)]).store("bare.npz")
    assert "apply a library" in bicmine("find bare.npz --term x").stderr
    assert "apply a library" in bicmine("export bare.npz --out x.enrichment.tsv").stderr
    assert "apply a sample sheet" in bicmine("export bare.npz --out x.phenotypes.tsv").stderr


def test_a_stored_result_scores_as_its_json_does(job):
    bicmine("generate --kind binary --out m.tsv")
    bicmine("run bibit m.tsv --max-biclusters 20 --out r.npz")
    bicmine("export r.npz --out r.json")
    assert bicmine("score r.npz m.truth.txt").stdout == bicmine("score r.json m.truth.txt").stdout


def test_export_plot_and_network_write_their_files(stored):
    bicmine("export a.npz --format all_terms --out terms.txt")
    assert Path("terms.txt").read_bytes() == exported(stored, "all_terms")
    bicmine("plot network a.npz --rank 2 --other 1 --over other --out figure.svg")
    assert "Biclusters 2 and 1" in svg_texts(Path("figure.svg").read_bytes())
    bicmine("network a.npz --rank 2 --over outside --out network.json")
    assert json.loads(Path("network.json").read_bytes())["n_samples"] == 25
    bicmine("network a.npz --out network.graphml")
    assert b'<node id="G0">' in Path("network.graphml").read_bytes()


@pytest.mark.parametrize(
    ("line", "status", "message"),
    [
        ("plot heatmap a.npz --rank 9 --out x.svg", 1, "no bicluster 9"),
        ("plot heatmap a.npz --out x.jpg", 1, 'no image format "jpg"'),
        ("network a.npz --out x.png", 2, "`bicmine plot` draws"),
        ("plot heatmap a.npz --other 2 --out x.svg", 2, "go with the network"),
        ("generate --out x.xlsx", 2, "end it in .tsv"),
        ("export a.npz --out x.csv", 1, "end it in one of .json, .tsv"),
        ("export sets.gmt --out x.json", 1, "not a stored result"),
        ("enrich a.npz --aspect biological_process", 2, "go with --annotations"),
        ("rerun a.npz sets.gmt --out x.json", 1, "not a bundle"),
    ],
)
def test_a_mistake_is_named_and_nothing_is_written(stored, line, status, message):
    assert message in bicmine(line, status).stderr
    assert not list(Path().glob("x.*"))


def test_rerun_gives_the_bundles_document_from_renamed_inputs(job):
    Path("sheet.csv").unlink()
    Path("sets.gmt").rename("renamed")
    shown = bicmine("rerun job.zip matrix.csv go.obo renamed go.gaf --out again.npz")
    assert "the result is the bundle's" in shown.stderr
    again = Result.load("again.npz")
    with ZipFile("job.zip") as bundle:
        assert exported(again, "json") == bundle.read("result.json")
    assert (again.record(1)["phenotype"], len(again.enrichments)) == ("group: a", 2)


def test_rerun_refuses_a_missing_or_changed_input_and_overwrites_none(job):
    assert 'the ontology of "go"' in bicmine("rerun job.zip matrix.csv sets.gmt go.gaf", 1).stderr
    assert "overwrite" in bicmine("rerun job.zip matrix.csv --out job.zip", 2).stderr
    Path("matrix.csv").write_text(Path("matrix.csv").read_text().replace(",1,", ",0,", 1))
    assert "the matrix matrix.csv is not" in bicmine("rerun job.zip matrix.csv", 1).stderr


def test_rerun_fails_if_the_result_differs(job):
    with ZipFile("job.zip") as old, ZipFile("edited.zip", "w") as new:
        for name in old.namelist():
            new.writestr(name, old.read(name).replace(b'"min_samples": 2', b'"min_samples": 7'))
    shown = bicmine("rerun edited.zip matrix.csv sets.gmt go.gaf go.obo", 1)
    assert "0 biclusters found, but the result is not the bundle's" in shown.stderr


def test_a_run_to_json_imports_no_slow_library(job):
    code = "import sys, bicmine_cli.main as m; m.main(standalone_mode=False); print(*sys.modules)"
    command = [sys.executable, "-c", code, *JOB.split(), "--out", "x.json"]
    modules = set(subprocess.check_output(command, text=True).split())
    assert json.loads(Path("x.json").read_bytes())["biclusters"][0]["leading_terms"] == ["block 0"]
    assert not modules & {"scipy.stats", "pandas", "matplotlib", "networkx", "xlsxwriter"}
