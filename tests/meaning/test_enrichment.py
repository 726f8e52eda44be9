from dataclasses import replace

import numpy as np
import pytest
from scipy import stats

from bicmine.enrichment import enrich
from bicmine.enrichment.matching import find_id, match_genes
from bicmine.libraries import read_library
from bicmine.significance import fisher_p_values, upper_tail
from tests.meaning.examples import (
    blocks_of,
    derived_result,
    gene_names,
    library_of,
    listed_result,
)
from tests.shared import shared

PUBLIC = [
    "GO_BP_human_symbols.gmt.gz",
    "ReactomePathways.gmt",
    "wikipathways-20201010-gmt-Homo_sapiens.gmt",
]


@pytest.fixture(scope="module", params=PUBLIC)
def public(request):
    """A public library, searched genes of which it lacks some, its terms cut to them, and lists."""
    library = read_library(shared(f"data/genesets/{request.param}"))
    rng = np.random.default_rng(1)
    known = [gene for gene in library.genes if gene == gene.upper() and rng.random() < 0.3]
    genes = known + gene_names(500)[100:]
    row_of = {gene: row for row, gene in enumerate(genes)}
    sets = {
        term: {library.genes[gene] for gene in library.members[at]} & row_of.keys()
        for at, term in enumerate(library.terms)
    }
    tested = {term: members for term, members in sets.items() if 10 <= len(members) <= 500}
    largest = sorted(row_of[gene] for gene in max(tested.values(), key=len))
    lists = [
        np.union1d(largest[:planted], rng.choice(len(genes), drawn, replace=False)).astype(int)
        for planted, drawn in [(0, 12), (15, 60), (150, 700)]
    ]
    return library, genes, tested, lists


@pytest.mark.parametrize("universe", ["annotated", "searched"])
def test_p_values_and_fdrs_equal_scipys(public, universe):
    library, genes, tested, lists = public
    result = enrich(listed_result(genes, lists, universe=universe), library)
    background = set(genes) & set(library.genes) if universe == "annotated" else set(genes)
    [report] = result.summary()["libraries"]
    assert (report["universe_genes"], report["tested_terms"]) == (len(background), len(tested))
    for rank, rows in enumerate(lists, 1):
        drawn = {genes[row] for row in rows} & background
        overlaps = np.array([len(members & drawn) for members in tested.values()])
        sizes = np.array([len(members) for members in tested.values()])
        p_values = stats.hypergeom.sf(overlaps - 1, len(background), sizes, len(drawn))
        folds = (overlaps / len(drawn)) / (sizes / len(background))
        expected = np.array([overlaps, folds, p_values, stats.false_discovery_control(p_values)]).T

        found = {term["term"]: term for term in result.enrichment_of(rank, all_terms=True)}
        hit = [term for term, overlap in zip(tested, overlaps, strict=True) if overlap]
        assert found.keys() == set(hit)
        ours = [[found[term][f] for f in ("overlap", "fold", "p_value", "fdr")] for term in hit]
        np.testing.assert_allclose(ours, expected[overlaps > 0], rtol=1e-9)
        assert all(set(found[term]["genes"]) == tested[term] & drawn for term in hit)


def test_p_values_equal_gseapys(public):
    import gseapy

    library, genes, tested, lists = public
    result = enrich(listed_result(genes, lists, universe="searched"), library)
    sets = {term: sorted(members) for term, members in tested.items()}
    table = gseapy.enrich([genes[row] for row in lists[1]], sets, background=genes).results
    theirs = dict(zip(table["Term"], table["P-value"], strict=True))
    ours = {term["term"]: term["p_value"] for term in result.enrichment_of(2, all_terms=True)}
    assert min(ours.values()) < 1e-3
    assert ours == pytest.approx(theirs, rel=1e-9, abs=0)


@pytest.mark.parametrize("total", [1, 2, 7, 14])
def test_the_tail_and_fishers_test_equal_scipys_in_every_small_case(total):
    overlap, marked, drawn = np.indices((total + 1,) * 3).reshape(3, -1)
    possible = (overlap <= np.minimum(marked, drawn)) & (overlap >= marked + drawn - total)
    overlap, marked, drawn = overlap[possible], marked[possible], drawn[possible]
    expected = stats.hypergeom.sf(overlap - 1, total, marked, drawn)
    np.testing.assert_allclose(upper_tail(overlap, marked, drawn, total), expected, rtol=1e-11)
    for k, m, n in zip(overlap.tolist(), marked.tolist(), drawn.tolist(), strict=True):
        table = [[k, m - k], [n - k, total - m - n + k]]
        assert fisher_p_values(m, n, total)[k] == pytest.approx(stats.fisher_exact(table).pvalue)


@pytest.mark.parametrize(
    ("genes", "known", "places", "ways"),
    [
        (["dl", "Dl"], ["Dl", "dl"], [1, 0], {"exact": 2}),
        (["dl", "Dl"], ["Dl"], [-1, 0], {"exact": 1}),
        (["DL"], ["Dl", "dl"], [-1], {}),
        (["dl", "Dl"], ["DL"], [-1, -1], {}),
        (["Tp53", "ACTB"], ["ACTB", "TP53"], [1, 0], {"exact": 1, "case": 1}),
        (["ENSG01.7", "ensmusg02"], ["ENSG01", "ENSMUSG02.3"], [0, 1], {"version": 2}),
        (["ENSG01.7", "ENSG01.8"], ["ENSG01"], [-1, -1], {}),
        (["AC0123.1", "NKX2.5"], ["AC0123", "NKX2"], [-1, -1], {}),
        (["YAL001C"], ["TFC3"], [0], {"alias": 1}),
        (["YAL001C", "TFC3"], ["TFC3"], [-1, 0], {"exact": 1}),
    ],
)
def test_ids_match_exactly_and_then_loosely_where_that_is_unique(genes, known, places, ways):
    found, counts = match_genes(genes, known, {"YAL001C": 0})
    assert found.tolist() == places
    assert {way: count for way, count in counts.items() if count} == ways


def test_a_typed_id_is_found_by_the_same_rules():
    ids = ["dl", "Dl", "TP53", "ENSG01.7"]
    typed = ["Dl", "DL", " tp53 ", "ENSG01", "absent"]
    assert [find_id(each, ids) for each in typed] == [1, None, 2, 3, None]


def test_the_summary_is_the_papers(tmp_path):
    genes = gene_names(400)
    lists = [range(20), range(20, 60), range(0, 400, 20)]
    result = enrich(listed_result(genes, lists), library_of(tmp_path, blocks_of(genes)))
    [report] = result.summary()["libraries"]
    assert (report["mean_enriched_terms"], report["enriched_share"]) == (1, 2 / 3)
    assert [each["leading_terms"] for each in result] == [["block 0"], ["block 1", "block 2"], []]


def test_terms_are_cut_to_the_searched_genes_before_their_size_is_judged(tmp_path):
    genes, absent = gene_names(100), [f"X{number}" for number in range(600)]
    sets = {"shrinks to fit": genes[:10] + absent, "too few": genes[:9] + absent[:5], "all": genes}
    result = enrich(listed_result(genes, [range(5)], max_term_genes=99), library_of(tmp_path, sets))
    [term] = result.enrichment_of(1)
    assert (term["term"], term["term_genes"]) == ("shrinks to fit", 10)


@pytest.mark.parametrize(
    ("sets", "cause"),
    [
        (blocks_of([*map(str, range(390)), *gene_names(10)]), "only 10 of the 400 searched genes"),
        (blocks_of(list(map(str, range(400)))), "only 0 of the 400 searched genes"),
        (blocks_of(gene_names(400), size=5), "none was tested"),
    ],
)
def test_a_library_that_cannot_tell_does_not_pass_for_no_enrichment(tmp_path, sets, cause):
    result = enrich(listed_result(gene_names(400), [range(20)]), library_of(tmp_path, sets))
    summary = result.summary()
    assert cause in summary["warnings"][0]
    assert summary["libraries"][0]["enriched_share"] is None


def test_every_significant_term_is_kept_and_the_best_of_the_rest(tmp_path):
    genes = gene_names(2000)
    sets = blocks_of(genes) | {f"copy {n}": genes[:20] for n in range(70)}
    lists = [[*range(20), *range(30, 2000, 100)], range(0, 2000, 20)]
    result = enrich(listed_result(genes, lists), library_of(tmp_path, sets))
    assert [len(result.enrichment_of(rank)) for rank in (1, 2)] == [71, 50]
    assert [len(result.enrichment_of(rank, all_terms=True)) for rank in (1, 2)] == [91, 170]


def test_a_large_result_tests_its_first_thousand_and_representatives_and_others_on_request(
    tmp_path,
):
    genes = gene_names(200)
    library = library_of(tmp_path, blocks_of(genes))
    whole = derived_result(genes, 1200)
    result = enrich(whole, library)
    records = list(result)
    assert [each["rank"] for each in records if each["enrichment"]] == [*range(1, 1001), 1200]
    assert not records[1100]["tested"]
    rows = [genes.index(gene) for gene in records[1100]["genes"]]
    alone = enrich(listed_result(genes, [rows]), library)
    assert result.record(1101)["enrichment"] == alone.enrichment_of(1) != []


def test_libraries_are_corrected_apart_and_applied_once(tmp_path):
    genes = gene_names(400)
    first, second = (library_of(tmp_path, blocks_of(genes, size)) for size in (20, 40))
    one = enrich(listed_result(genes, [range(20)]), first)
    both = enrich(enrich(one, second), replace(first, name="the same sets"))
    assert [each["library"] for each in both.summary()["libraries"]] == ["sets", "sets (2)"]
    assert [t for t in both.enrichment_of(1) if t["library"] == "sets"] == one.enrichment_of(1)
