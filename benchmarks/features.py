"""Time each feature through the library, the command and REST, on a small and a large input.

    python -m benchmarks.features [--random-seed N]

Each cell is seconds, and the peak MB of the process that does the work. The large matrix has ten
times the cells of the medium one, and ten times its planted biclusters.
"""

import argparse
import secrets
from pathlib import Path

import numpy as np
import psutil

import bicmine
from benchmarks.measure import BICMINE, best_time, machine, print_table, run_command
from benchmarks.sites import warm_service
from bicmine.enrichment import enrich
from bicmine.parameters import CcsParameters
from bicmine.plots import render
from bicmine.preparation import prepare
from tests.services import write_matrix

SIZES = {"small": (200, 60, 2), "medium": (2000, 200, 3), "large": (20_000, 200, 30)}
JOBS = {
    "CCS search": ("ccs", {"finish": "none", "permutations": 0}),
    "+ refinement": ("ccs", {"permutations": 0}),
    "+ chance test (the default)": ("ccs", {}),
    "BiBit": ("bibit", {"z_score": 1.5}),
}


def write_library(path, genes, random):
    with path.open("w") as file:
        for term in range(5000):
            chosen = random.choice(genes, random.integers(10, 100), replace=False)
            print(f"term {term}", "", *chosen, sep="\t", file=file)
    return path


def features(api, folder, matrix, random):
    """Each feature's name, and how the library, the command and REST do it."""
    dataset, uploaded = bicmine.read(matrix), api.upload(matrix)
    yield (
        "reading",
        lambda: bicmine.read(matrix),
        ["convert", matrix, "--out", folder / "copy.tsv"],
        lambda: api.upload(matrix),
    )
    preview = f"/v1/datasets/{uploaded['id']}/preview"
    yield (
        "preparation",
        lambda: prepare(dataset.matrix, CcsParameters()),
        None,
        lambda: api.post(preview, json={"algorithm": "ccs"}).raise_for_status(),
    )
    for name, (algorithm, given) in JOBS.items():
        options = [f"--{option.replace('_', '-')}={value}" for option, value in given.items()]
        yield (
            name,
            lambda a=algorithm, g=given: getattr(bicmine, a)(dataset, **g),
            ["run", algorithm, matrix, "--out", folder / "run.npz", *options],
            lambda a=algorithm, g=given: api.run(uploaded, a, **g),
        )

    gmt = write_library(folder / "terms.gmt", dataset.matrix.genes, random)
    library, added = (
        bicmine.read_library(gmt),
        {"library_ids": [api.upload(gmt, "libraries")["id"]]},
    )
    bare, job = bicmine.ccs(dataset), f"/v1/jobs/{api.run(uploaded, 'ccs')['id']}"
    result, stored = enrich(bare, library), folder / "result.npz"
    result.store(stored)
    gene = result.record(1)["genes"][0]

    def get(path, **query):
        return lambda: api.get(job + path, params=query).raise_for_status()

    yield (
        "enrichment, 5,000 terms",
        lambda: enrich(bare, library),
        ["enrich", stored, "--library", gmt],
        lambda: api.post(f"{job}/enrichment", json=added).raise_for_status(),
    )
    yield (
        "listing by gene",
        lambda: list(result.records(result.select(gene=gene))),
        ["find", stored, "--gene", gene],
        get("/biclusters", gene=gene),
    )
    for figure in ("heatmap", "network"):
        yield (
            f"{figure}, SVG",
            lambda f=figure: render(result, f),
            ["plot", figure, stored, "--out", folder / "figure.svg"],
            get(f"/biclusters/1/{figure}.svg"),
        )
    for name, format in {
        "storing": "npz",
        "JSON": "json",
        "Excel": "xlsx",
        "bundle": "zip",
    }.items():
        out = folder / f"export.{format}"
        yield (
            name,
            lambda o=out: result.save(o),
            ["export", stored, "--out", out],
            get("/export", format=format),
        )


def within(processes, work):
    """The cost of work that these running processes do. Linux can reset their peaks."""
    folders = [Path(f"/proc/{process.pid}") for process in processes]
    for folder in folders:
        (folder / "clear_refs").write_text("5")
    seconds, _ = best_time(work, 2)
    statuses = [(folder / "status").read_text() for folder in folders if folder.exists()]
    return seconds, max(int(status.split("VmHWM:")[1].split()[0]) for status in statuses) / 1024


def rows(site, api, matrix, random):
    for name, library, command, rest in features(api, site.folder, matrix, random):
        costs = [within([psutil.Process()], library), None]
        if command:
            cost = min((run_command(BICMINE, *command) for _ in "12"), key=lambda c: c.seconds)
            costs[1] = cost.seconds, cost.peak_mb
        costs.append(within(psutil.Process(site.processes[0].pid).children(recursive=True), rest))
        yield name, *("{:.3f} s, {:,.0f} MB".format(*cost) if cost else "" for cost in costs)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--random-seed", type=int, default=secrets.randbelow(2**31))
    seed = parser.parse_args().random_seed
    print(f"{machine()}; random seed {seed}\n")
    help_seconds = min(run_command(BICMINE, "--help").seconds for _ in range(5))
    print(f"`bicmine --help`: {help_seconds:.3f} s\n")
    with warm_service() as (site, api):
        for size, (genes, samples, biclusters) in SIZES.items():
            shape = {"genes": genes, "samples": samples, "biclusters": biclusters}
            matrix = write_matrix(site.folder / f"{size}.tsv", **shape, random_seed=seed)
            header = [f"{size}: {genes:,} × {samples}", "library", "command", "REST"]
            print_table(header, rows(site, api, matrix, np.random.default_rng(seed)))


if __name__ == "__main__":
    main()
