"""Ids that a spreadsheet, a browser or a typesetter would take for something else."""

import io
import json
import re
from dataclasses import replace
from xml.etree import ElementTree
from zipfile import ZipFile

import fastexcel
import networkx as nx
import pytest

from bicmine.enrichment import enrich
from bicmine.networks import graphml, network
from bicmine.phenotypes import with_sample_sheet
from bicmine.plots import FIGURES, render
from bicmine.sample_sheet import SampleSheet
from tests.meaning.examples import (
    exported,
    gene_names,
    library_of,
    listed_result,
    svg_texts,
    tsv_rows,
)

MISREAD = ["=1+1", "+1", "-1", "@SUM(A1)", "SEPT2", "MARCH1", "01005", "2310009E13", "1-2", "3/4"]
OTHERS = ["<script>", "<r>x</r>", "{=1+1}", r"$\frac$", "_hidden", "../up", 'a"&b', "_x0041_", "β"]
IDS = MISREAD + OTHERS


@pytest.fixture(scope="module")
def result(tmp_path_factory):
    """The ids are genes, samples, terms and the sheet's words. Later biclusters have one gene."""
    genes, samples = IDS + gene_names(200), IDS + gene_names(21)
    lists = [range(len(IDS)), *([row] for row in range(len(IDS)))]
    planted = listed_result(genes, lists, samples, lists, min_term_genes=1)
    sets = {"<script>": IDS, r"$\frac$": IDS[1:], "=1+1": IDS[2:], "rest": gene_names(200)}
    library = replace(library_of(tmp_path_factory.mktemp("sets"), sets), name="../=1+1")
    values = ["<script>"] * 19 + ["_hidden", r"$\frac$", "SEPT2"] * 7
    return enrich(with_sample_sheet(planted, SampleSheet(categories={"=1+1": values})), library)


def test_json_and_gmt_keep_ids_as_they_are(result):
    assert json.loads(exported(result, "json"))["biclusters"][0]["genes"] == IDS
    assert exported(result, "gmt").decode().splitlines()[0].split("\t")[2:] == IDS


def test_tsv_marks_as_text_just_the_cells_that_a_spreadsheet_would_change(result):
    rows = tsv_rows(exported(result, "tsv"))
    for name in "genes", "samples":
        assert [row[name] for row in rows[1:]] == [f"'{id}" for id in MISREAD] + OTHERS
        assert rows[0][name] == "'" + ", ".join(IDS)
    for format in "enrichment", "all_terms", "phenotypes":
        cells = {cell for row in tsv_rows(exported(result, format)) for cell in row.values()}
        assert "'=1+1" in cells
        assert not [cell for cell in cells if cell.startswith(tuple("=+-@")) or cell == "SEPT2"]


def test_a_workbook_holds_ids_as_text_and_no_formula(result):
    content = exported(result, "xlsx")
    book = fastexcel.read_excel(content)
    for sheet, column in ("Genes", "gene"), ("Samples", "sample"):
        assert book.load_sheet(sheet).to_polars()[column].to_list() == IDS * 2
    with ZipFile(io.BytesIO(content)) as archive:
        parts = [archive.read(name) for name in archive.namelist() if "worksheets/" in name]
    assert len(parts) == 6
    assert not any(ElementTree.fromstring(part).findall(".//{*}f") for part in parts)


@pytest.mark.parametrize("figure", FIGURES)
def test_a_figure_shows_ids_as_they_are(result, figure):
    svg = render(result, figure)
    expected = {
        "heatmap": IDS,
        "profiles": IDS,
        "network": IDS,
        "enrichment": ["<script>", r"$\frac$", "=1+1"],
        "overview": ["<script> · =1+1: <script>"],
    }
    assert set(expected[figure]) <= set(svg_texts(svg))
    assert b"<script" not in svg


def test_a_heatmaps_legend_names_every_category(result):
    sheet = SampleSheet(categories={"kind": ["_one", "$t$wo"] * 20})
    assert {"_one", "$t$wo"} <= set(svg_texts(render(with_sample_sheet(result, sheet), "heatmap")))


def test_graphml_keeps_ids(result):
    assert list(nx.parse_graphml(graphml(network(result, 1)).decode()))[: len(IDS)] == IDS


def test_control_characters_break_no_file():
    odd = listed_result(["a\tb", "c\nd", "e\x01f"], [range(3)])
    spaced = ["a b", "c d", "e f"]
    assert tsv_rows(exported(odd, "tsv"))[0]["genes"] == "a\tb, c\nd, e\x01f"
    assert exported(odd, "gmt").decode().rstrip().split("\t")[2:] == spaced
    assert list(nx.parse_graphml(graphml(network(odd, 1)).decode())) == spaced
    assert set(spaced) <= set(svg_texts(render(odd, "heatmap")))


def test_no_name_in_a_bundle_comes_from_the_user(result):
    with ZipFile(io.BytesIO(exported(result, "zip"))) as archive:
        names = archive.namelist()
    assert len(names) > 10
    assert all(re.fullmatch(r"([a-z]+/)?[a-z][a-z0-9_-]+\.[a-z]+", name) for name in names)
