"""The whole default CCS job on public data through REST, from upload to enriched result.

    python -m benchmarks.jobs

Each matrix is left untransformed, as the authors' program gets it; only GDS589 is not in logarithms
already. The stages between upload and storing are timed in a second run, through the library.
"""

import time
from collections import Counter

import bicmine
from benchmarks.measure import DATA, best_time, machine, print_table
from benchmarks.sites import warm_service
from tests.ccs.test_expected import MATRICES

LIBRARIES = {"human": ["GO_BP_human_symbols.gmt.gz"], "yeast": ["sgd.gaf.gz", "go-basic.obo.gz"]}


def stage_seconds(dataset, library, parameters):
    seconds, last = Counter(), ["starting", time.perf_counter()]

    def progress(stage, _):
        seconds[last[0]] += time.perf_counter() - last[1]
        last[:] = stage, time.perf_counter()

    bicmine.ccs(dataset, libraries=library, progress=progress, **parameters)
    progress("", 1)
    return seconds


def add_library(api, sets, ontology=None):
    paths = {
        "file": DATA / "genesets" / sets,
        "ontology": ontology and DATA / "genesets" / ontology,
    }
    files = {role: (path.name, path.read_bytes()) for role, path in paths.items() if path}
    added = api.post("/v1/libraries", files=files).raise_for_status().json()
    return added["id"], bicmine.read_library(paths["file"], ontology=paths["ontology"])


def rows(api, names):
    libraries = {species: add_library(api, *files) for species, files in LIBRARIES.items()}
    for name in names:
        file, parameters = MATRICES[name]
        path = DATA / "expression" / file
        parameters = parameters | {"transform": "none"}
        library_id, library = libraries["yeast" if name == "yeast" else "human"]

        start = time.perf_counter()
        dataset = api.upload(path)
        uploaded = time.perf_counter()
        job = api.run(dataset, "ccs", [library_id], **parameters)
        fetching, _ = best_time(lambda job=job: api.json(f"/v1/jobs/{job['id']}/export"), 1)
        whole = time.perf_counter() - start

        stages = stage_seconds(bicmine.read(path), library, parameters)
        parts = {"upload": uploaded - start, **stages, "export": fetching}
        shown = (f"{stage} {seconds:.2f}" for stage, seconds in parts.items() if seconds >= 0.005)
        yield name, job["found"], whole, ", ".join(shown)


def whole_jobs(names):
    """Print the table, and return each matrix's seconds."""
    with warm_service() as (_, api):
        table = list(rows(api, names))
    print_table(["matrix", "biclusters", "whole job (s)", "stages (s)"], table)
    return {name: seconds for name, _, seconds, _ in table}


if __name__ == "__main__":
    print(f"{machine()}\n")
    whole_jobs(MATRICES)
