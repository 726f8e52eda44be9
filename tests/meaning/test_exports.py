import hashlib
import json
import tracemalloc
from dataclasses import replace
from zipfile import ZipFile

import fastexcel
import pytest

from bicmine import InputError
from bicmine.exports import FORMATS, workbook
from bicmine.exports.methods import methods
from bicmine.libraries import read_library
from tests.meaning.examples import (
    bibit_example,
    ccs_example,
    derived_result,
    empty_example,
    exported,
    gene_names,
    listed_result,
    tsv_rows,
)


def sheets_of(content):
    book = fastexcel.read_excel(content)
    return {name: book.load_sheet(name).to_polars() for name in book.sheet_names}


@pytest.mark.parametrize("example", [ccs_example, bibit_example])
def test_every_table_holds_what_the_document_holds(tmp_path, example):
    result = example(tmp_path)
    document = json.loads(exported(result, "json"))
    records = document.pop("biclusters")
    assert (document, records) == (result.summary(), list(result))

    for name in "genes", "samples":
        lists = [row[name].split(", ") for row in tsv_rows(exported(result, "tsv"))]
        assert lists == [record[name] for record in records]
    sheets = sheets_of(exported(result, "xlsx"))
    assert sheets["Genes"]["gene"].to_list() == [g for each in records for g in each["genes"]]
    for name in "enrichment", "phenotypes":
        expected = [(each["rank"], test["p_value"]) for each in records for test in each[name]]
        rows = tsv_rows(exported(result, name))
        assert [(int(row["rank"]), float(row["p_value"])) for row in rows] == expected != []
        in_sheet = sheets[name.title()]["p_value"].to_list()
        assert in_sheet == pytest.approx([p_value for _, p_value in expected], rel=1e-14, abs=0)

    result.save(tmp_path / "out.gmt")
    sets = read_library(tmp_path / "out.gmt")
    assert [sets.genes_of(term) for term in sets.terms] == [sorted(r["genes"]) for r in records]


def test_the_bundle_holds_tables_figures_methods_and_their_hashes(tmp_path):
    result = ccs_example(tmp_path)
    result.save(tmp_path / "out.zip")
    with ZipFile(tmp_path / "out.zip") as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    manifest = json.loads(files.pop("manifest.json"))
    assert manifest["files"] == {n: hashlib.sha256(f).hexdigest() for n, f in files.items()}
    assert manifest["parameters"] == result.parameters.model_dump()
    library_hash = hashlib.sha256((tmp_path / "sets.gmt").read_bytes()).hexdigest()
    assert manifest["libraries"][0]["sha256"] == library_hash
    assert files["result.json"] == exported(result, "json")
    assert {"methods.txt", "tables/enrichment.tsv", "figures/overview.svg"} <= files.keys()


def test_the_methods_say_what_the_job_did(tmp_path):
    relaxed = replace(ccs_example(tmp_path), details={"transform": "log2", "threshold": 0.7})
    for words in "log2(x + 1)", "|r| > 0.7 (lowered from 0.8)", "67% of the biclusters", "Fisher":
        assert words in methods(relaxed)
    cut = methods(replace(bibit_example(tmp_path), found=5000))
    assert "5,000 biclusters, of which the largest 30 were kept" in cut


def test_an_empty_bibit_result_has_every_export():
    result = derived_result(gene_names(8), 0)
    files = {format: exported(result, format) for format in FORMATS}
    assert json.loads(files["json"])["found"] == 0
    assert files["zip"].startswith(b"PK")


def test_an_empty_ccs_result_has_every_export_but_bibits_own(tmp_path):
    result = empty_example(tmp_path)
    files = {format: exported(result, format) for format in FORMATS if format != "parbibit"}
    assert json.loads(files["json"])["biclusters"] == []
    for format in "tsv", "enrichment", "all_terms", "phenotypes":
        assert files[format].startswith(b"rank\t")
        assert files[format].count(b"\n") == 1
    assert files["gmt"] == b""
    assert len(sheets_of(files["xlsx"])["Biclusters"]) == 0


@pytest.mark.parametrize("format", ["json", "tsv", "gmt"])
def test_memory_does_not_grow_with_the_number_of_biclusters(format):
    def peak(count):
        chunks = FORMATS[format].chunks(result := derived_result(gene_names(40), count))
        len(result.tested), next(chunks)
        tracemalloc.start()
        try:
            assert sum(chunk.count(b"\n") for chunk in chunks) > count // 2
            return tracemalloc.get_traced_memory()[1]
        finally:
            tracemalloc.stop()

    assert peak(30_000) < 1.5 * peak(7000)


def test_a_workbook_says_what_it_cuts(monkeypatch):
    genes = [f"gene-with-a-long-name-{number}" for number in range(1500)]
    sheets = sheets_of(exported(listed_result(genes, [range(1500)]), "xlsx"))
    assert "cut at Excel's limit" in sheets["Biclusters"]["genes"][0]
    assert len(sheets["Genes"]) == 1500
    monkeypatch.setattr(workbook, "MAX_BICLUSTERS", 1000)
    book = fastexcel.read_excel(exported(derived_result(gene_names(8), 1100), "xlsx"))
    ranks = book.load_sheet("Biclusters", dtypes="string").to_polars()["rank"]
    assert "1,001 of 1,100" in ranks[-1]


def test_the_suffix_names_the_format_and_a_failed_export_keeps_the_old_file(tmp_path):
    result = ccs_example(tmp_path)
    result.save(path := tmp_path / "A.Enrichment.TSV")
    with pytest.raises(InputError, match="does not say the format"):
        result.save(tmp_path / "out.txt")
    with pytest.raises(TypeError):
        replace(result, details={"not JSON": object()}).save(path, "json")
    assert path.read_bytes() == exported(result, "enrichment")
    assert sorted(each.name for each in tmp_path.iterdir()) == [path.name, "sets.gmt"]
