from concurrent.futures import ThreadPoolExecutor
from dataclasses import replace

import matplotlib
import numpy as np
import pytest
from scipy.sparse import csr_array

from bicmine import InputError
from bicmine.enrichment import enrich
from bicmine.heatmaps import heatmap
from bicmine.plots import FIGURES, render
from bicmine.sample_sheet import SampleSheet
from tests.meaning.examples import (
    bibit_example,
    blocks_of,
    ccs_example,
    empty_example,
    gene_names,
    library_of,
    listed_result,
    svg_texts,
)

# The garbage of earlier tests may be collected during these.
pytestmark = pytest.mark.filterwarnings("error", "ignore::ResourceWarning")


@pytest.mark.parametrize("figure", FIGURES)
def test_a_figure_fits_a_page_and_nothing_is_cut_off(tmp_path, figure):
    drawn = bibit_example(tmp_path).plot(figure)
    drawn.draw_without_rendering()
    (width, height), used = drawn.get_size_inches(), drawn.get_tightbbox()
    assert 0 <= used.x0 < used.x1 <= width <= 7.2
    assert 0 <= used.y0 < used.y1 <= height <= 9


@pytest.mark.parametrize(("format", "start"), [("png", b"\x89PNG"), ("pdf", b"%PDF")])
def test_png_and_pdf_are_written(tmp_path, format, start):
    assert render(ccs_example(tmp_path), "heatmap", format=format).startswith(start)


def test_a_figure_saved_in_python_has_editable_text_and_shows_in_a_notebook(tmp_path):
    drawn = ccs_example(tmp_path).plot("network", 2, other=1, over="other")
    drawn.savefig(tmp_path / "figure.svg")
    assert "Biclusters 2 and 1" in svg_texts((tmp_path / "figure.svg").read_bytes())
    assert drawn._repr_png_().startswith(b"\x89PNG")


def test_threads_draw_the_same_bytes_and_leave_the_settings_alone(tmp_path):
    result, settings = ccs_example(tmp_path), dict(matplotlib.rcParams.items())
    figures = ["heatmap", "enrichment"]
    alone = [render(result, figure) for figure in figures]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(lambda figure: render(result, figure), figures * 2)) == alone * 2
    assert dict(matplotlib.rcParams.items()) == settings


def test_a_heatmap_has_its_samples_first_and_the_most_telling_track_on_top(tmp_path):
    result = ccs_example(tmp_path)
    result.matrix.values[0, 0] = np.nan
    shown = heatmap(result, 1)
    assert set(shown["samples"][: shown["n_inside"]]) == set(result.record(1)["samples"])
    assert shown["signs"] == [1] * 14 + [-1] * 6
    rows, columns = ([int(id[1:]) for id in shown[name]] for name in ("genes", "samples"))
    values = result.matrix.values[np.ix_(rows, columns)]
    np.testing.assert_array_equal(np.array(shown["values"], float), values)
    assert shown["tracks"][0]["values"] == ["early"] * 14 + ["late"] * 26


def test_a_legend_names_the_biclusters_own_categories_in_full_and_fits_the_page():
    own = ["cerebellum", "dorsal root ganglion"]
    others = [f"primary cortical neurons, culture {number}" for number in range(9)]
    result = listed_result(gene_names(20), [range(20)], None, [range(4)])
    result = replace(result, sample_sheet=SampleSheet(categories={"tissue": own * 2 + others * 4}))
    assert {*own, *others[:6], "3 more"} <= set(svg_texts(render(result, "heatmap")))
    (drawn := result.plot("heatmap")).draw_without_rendering()
    used = drawn.get_tightbbox()
    assert (used.x1 <= 7.2, used.y0 >= 0) == (True, True)


def test_the_overview_does_not_cut_a_phenotype_into_its_opposite():
    result = listed_result(gene_names(20), [range(20)], None, [range(20)])
    sheet = SampleSheet(categories={"strain": ["a", "b", "c", "d"] * 5 + ["Sprague Dawley"] * 20})
    texts = svg_texts(render(replace(result, sample_sheet=sheet), "overview"))
    assert "strain: seldom Sprague Dawley" in texts


def test_a_thinned_figure_says_so():
    texts = svg_texts(render(listed_result(gene_names(1200), [range(1200)]), "heatmap"))
    assert any("showing 1,000 of 1,200 genes" in text for text in texts)


@pytest.mark.parametrize("figure", ["heatmap", "profiles", "network"])
def test_sparse_ones_in_every_sample_are_drawn(figure):
    result = listed_result(gene_names(5), [range(5)], None, [range(40)])
    ones = replace(result, matrix=replace(result.matrix, values=csr_array(np.ones((5, 40)))))
    assert "Bicluster 1: 5 genes × 40 samples" in svg_texts(render(ones, figure))


def test_a_dot_plot_says_that_its_library_does_not_match(tmp_path):
    library = library_of(tmp_path, blocks_of(list(map(str, range(100)))))
    result = enrich(listed_result(gene_names(100), [range(20)]), library)
    text = " ".join(svg_texts(render(result, "enrichment")))
    assert "only 0 of the 100 searched genes" in text
    assert "terms at FDR" not in text


@pytest.mark.parametrize("figure", FIGURES)
def test_an_empty_result_says_that_it_has_nothing_to_draw(tmp_path, figure):
    with pytest.raises(InputError, match="no bicluster"):
        render(empty_example(tmp_path), figure)
