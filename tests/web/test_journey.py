"""From a file to a figure, in Chromium. Every test also fails on an error in its console."""

import json
import re

from playwright.sync_api import expect

from bicmine.synthetic import generate
from tests.programs import eventually
from tests.web.steps import click, download, search, upload, wait_for_charts, wait_for_figures

HOSTILE = [
    "<script>alert(1)</script>",
    '"><img src=//elsewhere.test/x onerror=alert(1)>',
    "</textarea><b id=injected>",
    "{{7*7}}",
    "=1+1",
    "__proto__",
    "O'Neil & `Sons`",
]


def write_files(folder, genes=(), samples=()):
    """A matrix with two biclusters, the first of which has these names, a group and a gene set."""
    planted = generate(genes=120, samples=60, biclusters=2, bicluster_samples=26)
    first, matrix = planted.truth[0], planted.matrix
    gene_ids, sample_ids = list(matrix.genes), list(matrix.samples)
    for ids, places, names in (
        (gene_ids, first.genes, genes),
        (sample_ids, first.samples, samples),
    ):
        for place, name in zip(places, names, strict=False):
            ids[place] = name
    group, term = (genes[0], genes[1]) if genes else ("treated", "wound healing")
    tables = {
        "matrix.tsv": [
            ["gene", *sample_ids],
            *([gene, *row.round(4)] for gene, row in zip(gene_ids, planted.values, strict=True)),
        ],
        "samples.tsv": [
            ["sample", "group"],
            *([s, group if at in first.samples else "control"] for at, s in enumerate(sample_ids)),
        ],
        "sets.gmt": [[term, "", *(gene_ids[at] for at in first.genes)], ["all", "", *gene_ids]],
    }
    for name, rows in tables.items():
        cells = ((str(cell) for cell in row) for row in rows)
        (folder / name).write_text("".join("\t".join(row) + "\n" for row in cells))
    beside = {"sample_sheet": folder / "samples.tsv", "gene_sets": folder / "sets.gmt"}
    return folder / "matrix.tsv", beside, {gene_ids[at] for at in first.genes}


def test_a_scientist_goes_from_the_printed_link_to_a_figure_and_a_table(stranger, site, tmp_path):
    page = stranger
    matrix, beside, planted_genes = write_files(tmp_path)
    page.goto(eventually(lambda: re.search(r"http\S+/sign-in\S+", site.log.read_text()))[0])
    assert page.url == f"{site.url}/"
    assert page.evaluate("document.cookie") == ""

    upload(page, matrix, **beside)
    expect(page.locator(".tiles")).to_contain_text(re.compile(r"Genes\s*120\s*Samples\s*60"))
    expect(page.get_by_text("control (34), treated (26)")).to_be_visible()
    dataset = page.url

    search(page)
    wait_for_figures(page)
    document = json.loads(download(page, "Everything, as JSON"))
    assert page.locator(".biclusters tbody tr").count() == document["found"] > 1
    page.get_by_label("Search the biclusters").fill("wound")
    page.keyboard.press("Enter")
    expect(page.locator(".biclusters tbody tr")).to_have_count(1)
    expect(page.locator(".biclusters tbody tr")).to_contain_text("group: treated")

    page.locator(".biclusters tbody tr").click()
    wait_for_charts(page)
    wait_for_figures(page)
    expect(page.locator(".enrichment")).to_contain_text("wound healing")
    click(page, "Copy the genes")
    expect(page.get_by_role("button", name="Copied")).to_be_visible()
    assert set(page.evaluate("navigator.clipboard.readText()").split("\n")) == planted_genes
    page.locator("#heatmap canvas").hover()
    expect(page.locator("#heatmap .tip")).to_contain_text(re.compile(r"g\d+ in s\d+\s+Value"))
    inside = links(page, "Its samples", 26)
    assert inside > 500 > 10 * links(page, "The others", 34)
    assert download(page, "PNG of the heatmap").startswith(b"\x89PNG")

    page.goto(dataset)
    search(page, "Genes that are on together")
    click(page, "Genes")
    page.wait_for_url(re.compile("sort=-n_genes"))
    sizes = page.locator(".biclusters tbody td:nth-child(3)").all_inner_texts()
    assert len(sizes) > 1
    assert sizes == sorted(sizes, key=int, reverse=True)
    assert download(page, "Download for Excel").startswith(b"PK")
    click(page, "Bicluster ")
    wait_for_charts(page)
    expect(page.locator(".lead")).to_contain_text(f"{sizes[0]} genes are all high")


def links(page, view, n_samples):
    page.get_by_label(view, exact=True).check()
    summary = page.locator("#network-summary")
    expect(summary).to_contain_text(f"in {n_samples} samples")
    return int(summary.inner_text().split()[0].replace(",", ""))


def test_a_refusal_shows_the_cell_and_keeps_what_was_typed(page, api, complaints, tmp_path):
    rows = [f"g{n}\t1.5\t{'<b>oops' if n == 7 else n}\t{n}.5\n" for n in range(30)]
    (tmp_path / "bad.tsv").write_text("".join(["gene\tS1\tS2\tS3\n", *rows]))
    page.get_by_text("A name, and options").click()
    page.get_by_label("Name", exact=True).fill("My first try")
    upload(page, tmp_path / "bad.tsv")

    expect(page.get_by_role("alert")).to_contain_text('Line 9, column "S2"')
    expect(page.locator("mark")).to_have_text("<b>oops")
    expect(page.locator("#refusal")).to_be_focused()
    assert api.items("/v1/datasets") == []
    assert "422" in complaints.pop()  # Chromium logs every answer with an error's status

    page.get_by_label("Missing values").fill("<b>oops")
    click(page, "Upload and check")
    expect(page.locator("h1")).to_have_text("My first try")


def test_hostile_names_stay_text_on_every_page(page, complaints, tmp_path):
    page.on("dialog", lambda dialog: (complaints.append(dialog.message), dialog.dismiss()))
    matrix, beside, _ = write_files(tmp_path, HOSTILE, HOSTILE)
    page.get_by_text("A name, and options").click()
    page.get_by_label("Name", exact=True).fill(HOSTILE[1])
    upload(page, matrix, **beside)
    expect(page.locator("h1")).to_have_text(HOSTILE[1])
    search(page)
    page.get_by_label("Search the biclusters").fill(HOSTILE[1])
    page.keyboard.press("Enter")
    expect(page.locator(".term")).to_have_text(HOSTILE[1])
    expect(page.locator("td.roomy")).to_have_text(f"group: {HOSTILE[0]}")
    wait_for_figures(page)

    page.locator(".biclusters tbody tr").click()
    wait_for_charts(page)
    wait_for_figures(page)
    for members in ("#genes", "#samples"):
        assert set(HOSTILE) < set(page.locator(members).input_value().split("\n"))
    expect(page.locator("#heatmap-legend")).to_contain_text(HOSTILE[0])
    page.locator("#heatmap canvas").focus()
    page.keyboard.press("ArrowDown")
    expect(page.locator("#heatmap .tip")).to_contain_text(f"group: {HOSTILE[0]}")
    assert page.locator("main script, #injected, [onerror]").count() == 0


def test_a_file_dropped_anywhere_is_taken_as_the_matrix(page):
    page.evaluate(
        """() => {
            const dataTransfer = new DataTransfer();
            dataTransfer.items.add(new File(["gene,a,b\\nx,1.5,2\\ny,3,4\\n"], "dropped.csv"));
            const drop = new DragEvent("drop", {dataTransfer, bubbles: true, cancelable: true});
            document.querySelector("h1").dispatchEvent(drop);
        }"""
    )
    expect(page.get_by_text("dropped.csv (23 bytes)")).to_be_visible()
    click(page, "Upload and check")
    expect(page.locator("h1")).to_have_text("dropped.csv")


def test_the_rest_docs_work_under_their_policy(stranger):
    stranger.goto("/docs")
    expect(stranger.get_by_text("Upload Dataset")).to_be_visible()
