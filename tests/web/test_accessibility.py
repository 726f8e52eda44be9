"""The keyboard alone is enough, and axe finds no breach of WCAG 2.1 AA on any page."""

import re

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from bicmine_api.pages.site import GUARDED
from tests.web.steps import click, search, wait_for_charts

RULES = {
    "runOnly": ["wcag2a", "wcag2aa", "wcag21a", "wcag21aa", "best-practice"],
    "resultTypes": ["violations"],
}
FOCUSED = """() => {
    const control = document.activeElement;
    const words = control.labels?.[0]?.textContent ?? control.ariaLabel ?? control.textContent;
    const ringed = [control, control.parentElement].map((each) => getComputedStyle(each));
    return [words.trim(), ringed.some((style) => style.outlineStyle !== "none")];
}"""


def tab_to(page, words):
    """Every stop on the way must show that it has the focus."""
    page.wait_for_load_state()
    for _ in range(100):
        page.keyboard.press("Tab")
        name, has_ring = page.evaluate(FOCUSED)
        assert has_ring, name
        if name.startswith(words):
            return
    raise AssertionError(f"the Tab key does not reach {words!r}")


def enter(page, words):
    tab_to(page, words)
    with page.expect_navigation():
        page.keyboard.press("Enter")


def test_the_keyboard_alone_goes_from_a_file_to_a_figure(page, small_matrix):
    with page.expect_file_chooser() as chooser:
        tab_to(page, "Drop your matrix here")
        page.keyboard.press("Space")
    chooser.value.set_files(small_matrix)
    enter(page, "Upload and check")
    enter(page, "Find biclusters")
    tab_to(page, "Genes that rise and fall together")
    page.keyboard.press("ArrowRight")
    expect(page.locator("#preview")).to_contain_text("Cells that are on")
    enter(page, "Start the search")
    expect(page.locator("#biclusters")).to_be_visible()
    enter(page, "Bicluster ")
    wait_for_charts(page)

    tab_to(page, "SVG of the heatmap")
    with page.expect_download() as started:
        page.keyboard.press("Enter")
    assert b"<svg" in started.value.path().read_bytes()
    for chart, label in (("#heatmap", "Heatmap."), ("#network", "Network.")):
        tab_to(page, label)
        tips = set()
        for _ in range(3):
            page.keyboard.press("ArrowDown")
            tips.add(page.locator(f"{chart} .tip").inner_text())
        assert len(tips) == 3
    page.keyboard.press("Shift+Tab")
    page.keyboard.press("ArrowRight")
    expect(page.get_by_label("The others", exact=True)).to_be_checked()


def test_every_page_has_labels_and_contrast_and_fits_a_tablet(page, api):
    page.set_viewport_size({"width": 768, "height": 1024})
    click(page, "Try an example")
    expect(page.locator("h1")).to_have_text(re.compile("Synthetic example +Not real data"))
    search(page)
    [job] = api.items("/v1/jobs")
    nothing = {"algorithm": "bibit", "parameters": {"min_genes": 500}}
    batch = api.post("/v1/batches", json=nothing | {"dataset_ids": [job["dataset_id"]]}).json()
    nightly = {"name": "n", "cron": "0 2 1 1 *", "tag": "t", "job": nothing}
    schedule = api.post("/v1/schedules", json=nightly).json()
    api.post(f"/v1/schedules/{schedule['id']}/run")
    empty = api.wait({"id": batch["job_ids"][0]}, "succeeded")
    ids = {"job_id": job["id"], "dataset_id": job["dataset_id"], "rank": 1}
    ids |= {"batch_id": batch["id"], "schedule_id": schedule["id"]}
    routes = [route for router in GUARDED for route in router.routes if "GET" in route.methods]
    paths = [route.path.format(**ids) for route in routes if not route.path.endswith(".json")]

    breaches = {}
    for path in [*paths, f"/jobs/{empty['id']}", "/sign-in"]:
        if path == "/sign-in":
            page.context.clear_cookies()
        assert page.goto(path).ok, path
        page.evaluate("document.querySelectorAll('details').forEach((d) => (d.open = true))")
        if "/biclusters/" in path:
            wait_for_charts(page)
        assert page.evaluate("document.documentElement.scrollWidth") <= 768, path
        for violation in Axe().run(page, options=RULES).response["violations"]:
            breaches[path, violation["id"]] = [node["html"] for node in violation["nodes"][:3]]
    assert breaches == {}
