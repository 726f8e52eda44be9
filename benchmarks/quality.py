"""How right the default CCS result is: `python -m benchmarks.quality [PART ...]`.

Every figure is a count or a score, so it is the same on a busy machine.
"""

import argparse
from functools import partial

import numpy as np
import pandas as pd

import bicmine
from benchmarks.measure import DATA, print_table
from tests.trust import matrices

OPTIONS = "kind", "genes", "samples", "biclusters", "bicluster_genes", "bicluster_samples", "noise"
NOISY = [  # like the six in data/noisy
    ("constant", 100, 75, 3, 25, 22, 0.1),
    ("constant", 200, 120, 5, 30, 25, 0.3),
    ("shift_scale", 150, 100, 4, 25, 30, 0.1),
    ("shift_scale", 200, 120, 6, 28, 35, 0.2),
    ("shift_scale", 250, 120, 7, 30, 30, 0.3),
    ("shift_scale", 2000, 100, 6, 50, 25, 0.25),
]
OTHER_SHAPES = [
    ("shift_scale", 1000, 24, 2, 40, 12, 0.1),
    ("constant", 1000, 24, 2, 40, 12, 0.3),
    ("shift_scale", 500, 500, 4, 40, 60, 0.2),
    ("constant", 500, 500, 4, 40, 60, 0.3),
    ("shift_scale", 300, 100, 3, 15, 15, 0.1),
    ("shift_scale", 300, 100, 2, 60, 70, 0.3),
]
DRAWS = 5
RUNS = 100
SMALL_SHAPES = [(300, 60), (500, 30), (200, 100), (400, 16), (1000, 40)]
REAL = {
    "ALL": "ALL_chiaretti_symbols.tsv.gz",
    "flu": "flu_GSE30550_symbols.tsv.gz",
    "GSE3726": "GSE3726_chowdary_symbols.tsv.gz",
}

# From expected/README.md of the public data: one run each, with default settings.
PEERS = ["UnPaSt 0.1.11", "QUBIC2 2.2", "ISA 0.3.6", "Plaid 2.0.3", "UniBic 1.0"]
PEER_FIGURES = {
    "planted": [".25 / .21", ".13 / .03", ".23 / .12", ".27 / .19", ".57 / .18"],
    "noise": ["0 / 6", "100 / 100", "40 / 8", "0 / 0", "98 / 98"],
    "ALL": [2, 1, 7, "0 of 2", 5],
    "flu": ["1 of 7", 0, 6, "4 of 5", "timed out"],
    "GSE3726": ["not run"] * 5,
    "lineage": ["1.00", ".33", ".82", ".68", ".31"],
}


def pair(scores):
    return "{:.2f} / {:.2f}".format(*np.mean(scores, axis=0))


def files(seed):
    paths = sorted(DATA.glob("synthetic/*.tsv")) + sorted(DATA.glob("noisy/*.tsv"))
    scores = [
        bicmine.score(bicmine.ccs(path, random_seed=seed), path.with_suffix(".truth.txt"))
        for path in paths
    ]
    rows = ([p.relative_to(DATA), pair([score])] for p, score in zip(paths, scores, strict=True))
    print_table(["matrix", "recovery / relevance"], rows)
    noise = matrices.gaussian(np.random.default_rng(seed), (2000, 100))
    reported = "{} / {}".format(*(len(bicmine.ccs(values)) for values in (noise, np.exp(noise))))
    print_table(
        ["", "bicmine", *PEERS],
        [
            ["recovery / relevance, mean of those", pair(scores), *PEER_FIGURES["planted"]],
            ["biclusters in 2,000 × 100 noise / in its exp()", reported, *PEER_FIGURES["noise"]],
        ],
    )


def planted(seed):
    def draws(case, overlap=0.0, gaps=0.0):
        for number in range(seed, seed + DRAWS):
            options = dict(zip(OPTIONS, case, strict=True), overlap=overlap, random_seed=number)
            made = bicmine.generate(**options)
            made.values[np.random.default_rng([number, 1]).random(case[1:3]) < gaps] = np.nan
            result = bicmine.ccs(made.values)
            yield bicmine.score(result, made.truth), [b["specific"] for b in result]

    def row(case):
        scores, specific = zip(*draws(case), strict=True)
        calls = [call for calls in specific for call in calls]
        variants = [draws(case, overlap=0.25) if 2 * case[5] <= case[2] else None]
        variants.append(draws(case, gaps=0.03))
        return [
            "{}, {:,} × {}; {} of {} × {}; {}".format(*case),
            pair(scores),
            f"{sum(calls)} of {len(calls)}",
            *(pair([score for score, _ in each]) if each else "do not fit" for each in variants),
        ]

    header = ["matrix; biclusters; noise", "recovery / relevance", "specific"]
    print_table([*header, "25% of genes shared", "3% missing"], map(row, NOISY + OTHER_SHAPES))


def chance(seed):
    def row(name, make, **parameters):
        results = [
            bicmine.ccs(
                make(np.random.default_rng([seed, run]), SMALL_SHAPES[run % len(SMALL_SHAPES)]),
                random_seed=run,
                **parameters,
            )
            for run in range(RUNS)
        ]
        return [
            name,
            sum(
                any(s.count for s in result.stages if s.unit == "biclusters") for result in results
            ),
            sum(len(result) > 0 for result in results),
            sum(any(b["specific"] for b in result) for result in results),
        ]

    def rows():
        yield row("Gaussian noise", matrices.gaussian)
        yield row("log-normal noise", matrices.log_normal)
        yield row("negative binomial counts", matrices.counts)
        yield row("noise with shared gaps", matrices.with_shared_gaps)
        for name, file in ("ALL", REAL["ALL"]), ("GDS589", "GDS589.soft.gz"):
            real = bicmine.read(DATA / "expression" / file).matrix.dense()
            yield row(f"shuffled {name}", partial(matrices.shuffled, real=real))
        lax = {"finish": "none", "min_genes": 5, "max_bscore": 0.2}
        yield row(f"log-normal noise, with {lax}", matrices.log_normal, **lax)
        yield row("one factor in all samples", matrices.one_factor)
        yield row("its exp()", matrices.skewed_factor)

    header = [f"{RUNS} runs on", "had candidates", "reported any", "called any specific"]
    print_table(header, rows())


def real(seed):
    library = bicmine.read_library(DATA / "genesets/GO_BP_human_symbols.gmt.gz")
    sheet = pd.read_csv(DATA / "expression/ALL_chiaretti_samples.tsv", sep="\t", dtype=str)
    lineage = set(sheet["sample"][sheet["BT"].str.startswith("T")])

    def rows():
        for name, file in REAL.items():
            path = DATA / "expression" / file
            found = list(
                bicmine.ccs(path, libraries=[library], universe="searched", random_seed=seed)
            )
            counts = f"{len(found)} ({sum(b['specific'] for b in found)})"
            yield [f"{name}: biclusters (specific)", counts, *[""] * len(PEERS)]
            enriched = [any(t["fdr"] < 0.01 for t in b["enrichment"]) for b in found[:10]]
            figure = f"{sum(enriched)} of {len(enriched)}"
            yield [f"{name}: first ten enriched in GO BP", figure, *PEER_FIGURES[name]]
            if name == "ALL":
                inside = [set(b["samples"]) for b in found]
                sides = inside + [set(sheet["sample"]) - samples for samples in inside]
                best = max(len(side & lineage) / len(side | lineage) for side in sides)
                yield ["ALL: best match to the T lineage", f"{best:.2f}", *PEER_FIGURES["lineage"]]

    print_table(["", "bicmine", *PEERS], rows())


def order(seed):
    def row(name):
        frame = pd.read_csv(DATA / "expression" / REAL[name], sep="\t", index_col=0)
        before, after = (
            [(b["genes"], sorted(b["samples"]), b["fdr"]) for b in bicmine.ccs(f, base_genes=200)]
            for f in (frame, frame.sample(frac=1, axis=1, random_state=seed))
        )
        return [name, len(before), len(after), sum(map(tuple.__eq__, before, after))]

    header = ["200 base genes of", "biclusters", "with samples reordered", "the same"]
    print_table(header, map(row, ["ALL", "flu"]))


PARTS = {part.__name__: part for part in (files, planted, chance, real, order)}

if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", metavar="PART", help=f"of {', '.join(PARTS)}")
    parser.add_argument("--seed", type=int, default=7000, help="for matrices and shuffles")
    arguments = parser.parse_args()
    for part in arguments.parts or PARTS:
        PARTS[part](arguments.seed)
