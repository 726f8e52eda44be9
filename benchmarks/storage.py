"""A job with 1,000,000 biclusters in Postgres: storing it, its pages, filters and export.

python -m benchmarks.storage
"""

import time

import psutil

import bicmine
from benchmarks.measure import best_time, machine, print_table
from benchmarks.sites import new_site
from bicmine_store import leases, results
from tests.services import write_matrix

KEPT = 1_000_000
PARAMETERS = {"min_genes": 5, "max_biclusters": KEPT}


def store_a_million(site, api):
    """Do a worker's part here, to time the storing alone. Return the job and the seconds."""
    shape = {"kind": "binary", "genes": 4000, "samples": 200, "density": 0.15}
    matrix = write_matrix(site.folder / "binary.tsv", **shape)
    job = api.submit(api.upload(matrix), "bibit", **PARAMETERS)
    result = bicmine.bibit(matrix, **PARAMETERS)
    assert len(result) == KEPT
    with site.store.session() as session, site.store.files.scratch() as folder:
        lease = leases.claim(session, ["mpi"])
        session.commit()
        start = time.perf_counter()
        result.store(folder / "result.npz")
        assert results.accept(session, lease, folder / "result.npz")
        session.commit()
    return job, time.perf_counter() - start


def rows(site):
    server, api = psutil.Process(site.listen("api").pid), site.client()
    job, seconds = store_a_million(site, api)
    yield "store", seconds, ""

    path = f"/v1/jobs/{job['id']}"
    first = api.json(f"{path}/biclusters/1")
    for name, query in {
        "first page of 100": {},
        "middle page": {"cursor": KEPT // 2},
        "last page": {"cursor": KEPT - 100},
        "`?gene=`": {"gene": first["genes"][0]},
        "`?sample=`": {"sample": first["samples"][0]},
        "`?sort=-n_samples`": {"sort": "-n_samples"},
    }.items():
        times = [best_time(lambda q=query: api.json(f"{path}/biclusters", **q), 1) for _ in "123"]
        assert len(times[0][1]["items"]) == 100
        yield name, max(seconds for seconds, _ in times), "the worst of three"

    def held():
        memory = server.memory_info()
        return memory.rss - memory.shared

    before = peak = held()
    start, size = time.perf_counter(), 0
    with api.stream("GET", f"{path}/export") as export:
        for chunk in export.iter_bytes(2**22):
            size, peak = size + len(chunk), max(peak, held())
    note = f"{size / 1e6:,.0f} MB, while the API grew by {(peak - before) / 1e6:.0f} MB"
    yield "JSON export", time.perf_counter() - start, note
    yield "delete", best_time(lambda: api.delete(path).raise_for_status(), 1)[0], ""


def main():
    print(machine())
    with new_site() as site:
        print_table([f"{KEPT:,} biclusters", "seconds", ""], rows(site))


if __name__ == "__main__":
    main()
