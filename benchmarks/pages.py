"""The pages of a job with 1,000,000 biclusters against those of one with 10, in Chromium.

python -m benchmarks.pages
"""

import shutil
import statistics
import time

from playwright.sync_api import sync_playwright

from benchmarks.measure import machine, print_table
from benchmarks.sites import new_site
from benchmarks.storage import KEPT, PARAMETERS, store_a_million
from tests.web.steps import wait_for_charts, wait_for_figures

FEW, REPEATS = 10, 9


def medians(visit, jobs):
    """Milliseconds for each job. They take turns, so that a noisy machine slows both alike."""
    times = {job: [] for job in jobs}
    for _ in range(REPEATS):
        for job in jobs:
            start = time.perf_counter()
            visit(job)
            times[job].append(1000 * (time.perf_counter() - start))
    return [statistics.median(times[job]) for job in jobs]


def rows(page, api, jobs):
    def html(query):
        return lambda job: api.get(f"/jobs/{job}?{query}").raise_for_status()

    def with_overview(job):
        page.goto(f"/jobs/{job}")
        wait_for_figures(page)

    def bicluster(job):
        page.goto(f"/jobs/{job}/biclusters/1")
        wait_for_charts(page)
        wait_for_figures(page)

    def loaded(job):
        page.goto(f"/jobs/{job}")

    for name, visit in {
        "the job's page, loaded": loaded,
        "with its overview drawn": with_overview,
        "its HTML alone": html(""),
        "HTML, the last page of all": html(f"all=true&page={KEPT}"),
        "HTML, all sorted by genes": html("all=true&sort=-n_genes"),
        "HTML, all searched for a gene": html("all=true&q=g000001"),
        "a bicluster's page, all drawn": bicluster,
    }.items():
        few, many = medians(visit, jobs)
        yield name, few, many, many / few


def main():
    print(machine())
    with new_site() as site, sync_playwright() as playwright:
        site.listen("api")
        api = site.client()
        large, _ = store_a_million(site, api)
        worker = site.start("worker", "--queues", "mpi")
        parameters = PARAMETERS | {"max_biclusters": FEW}
        small = api.run({"id": large["dataset_id"]}, "bibit", **parameters)
        worker.terminate()
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"))
        key = {"Authorization": f"Bearer {api.key}"}
        page = browser.new_page(base_url=site.url, extra_http_headers=key)
        header = ["median ms", f"{FEW} biclusters", f"{KEPT:,} biclusters", "ratio"]
        print_table(header, rows(page, api, [small["id"], large["id"]]))


if __name__ == "__main__":
    main()
