"""Enrichment of 1,000 biclusters against GO BP beside GSEApy's offline test, and exports.

python -m benchmarks.enrichment [--peer-biclusters N] [--exported N]
"""

import argparse
import time
from dataclasses import replace
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np

import bicmine
from benchmarks.measure import BICMINE, DATA, best_time, machine, print_table, run_command
from bicmine.enrichment import enrich

BICLUSTERS = 1000
MATRIX = DATA / "expression/ALL_chiaretti_symbols.tsv.gz"
GO_BP = DATA / "genesets/GO_BP_human_symbols.gmt.gz"


def beside_gseapy(peer_biclusters):
    """Both start from a library in memory, and end with each term's overlap, genes, p and FDR.

    GSEApy has no size filter, so it is handed the terms that bicmine tests, cut to the universe.
    """
    import gseapy

    result = bicmine.bibit(MATRIX, min_genes=90, max_biclusters=BICLUSTERS, universe="searched")
    library = bicmine.read_library(GO_BP)

    def ours():
        enriched = enrich(result, replace(library))  # a copy has cached nothing
        return enriched, list(enriched.enrichment_rows())

    seconds, (enriched, _) = best_time(ours)
    genes, background = result.matrix.genes, enriched.enrichments[0].background
    sets = {term: [] for term in background.terms}
    for row, term in zip(background.terms_of.owners, background.terms_of.indices, strict=True):
        sets[background.terms[term]].append(genes[row])

    peer_seconds, worst = 0.0, 0.0
    ranks = np.linspace(1, BICLUSTERS, peer_biclusters).round().astype(int)
    for record in result.records(ranks):
        start = time.perf_counter()
        table = gseapy.enrich(record["genes"], sets, background=genes, no_plot=True).results
        peer_seconds += time.perf_counter() - start
        terms = enriched.enrichment_of(record["rank"], all_terms=True, genes=False)
        p_values = {term["term"]: term["p_value"] for term in terms}
        assert p_values.keys() == set(table["Term"])
        worst = max(worst, (table["Term"].map(p_values) / table["P-value"] - 1).abs().max())
    peer_seconds *= BICLUSTERS / peer_biclusters
    scaled = f" (from {peer_biclusters:,} biclusters)" * (peer_biclusters < BICLUSTERS)
    print_table(
        [
            *("biclusters", "median genes", "terms", "bicmine, s"),
            *(f"GSEApy {gseapy.__version__}, s{scaled}", "times faster", "p-values differ by"),
        ],
        [
            [
                *(len(result), int(np.median(result.biclusters.n_genes)), len(sets), seconds),
                *(peer_seconds, peer_seconds / seconds, f"{worst:.0e}"),
            ]
        ],
    )


def exports(count, folder):
    """The whole `bicmine export` command, at a tenth of the size too, to show its memory."""
    for kept in (count // 10, count):
        stored = folder / f"{kept}.npz"
        search = ["run", "bibit", MATRIX, "--min-genes", 10, "--max-biclusters", kept]
        run_command(BICMINE, *search, "--library", GO_BP, "--out", stored)
        for suffix in ("json", "tsv", "gmt", "xlsx", "zip"):
            out = folder / f"out.{suffix}"
            cost = run_command(BICMINE, "export", stored, "--out", out)
            size = out.stat().st_size / 1e6
            yield len(bicmine.Result.load(stored)), suffix, size, cost.seconds, cost.peak_mb
            out.unlink()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer-biclusters", type=int, default=100, help="GSEApy's share")
    parser.add_argument("--exported", type=int, default=1_000_000, help="0 skips the exports")
    arguments = parser.parse_args()
    print(machine(), end="\n\n")
    if arguments.exported:  # first: a child's peak memory starts from this process's
        with TemporaryDirectory() as scratch:
            header = ["biclusters", "format", "MB", "seconds", "peak memory, MB"]
            print_table(header, exports(arguments.exported, Path(scratch)))
    beside_gseapy(arguments.peer_biclusters)
