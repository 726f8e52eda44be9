"""Time the plain CCS search, beside the authors' program if its path is given.

    python -m benchmarks.ccs [--peer PATH] [--base-genes N] [--rest] [--hard] [MATRIX ...]

"search" is steps 1 to 5 on a matrix in memory. "command" is all of `bicmine run`, from starting
Python to the written result. Both programs read the same file: the prepared matrix, in variance
order and with ids of one length, as the authors' program needs it. That has one thread, so several
matrices go through it side by side, and its CPU seconds are counted.
"""

import argparse
import json
import re
import statistics
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from threadpoolctl import threadpool_limits

import bicmine
from benchmarks.measure import BICMINE, DATA, best_time, machine, print_table, run_command
from bicmine.ccs.ordering import order_genes
from bicmine.ccs.search import search
from bicmine.parameters import CcsParameters
from bicmine.preparation import prepare
from bicmine.resources import Resources, available_cores
from tests.ccs.test_expected import MATRICES, PLAIN

THREADS = 2
PEER_LINE = re.compile(
    r"for (\d+) th base_gene completed: rows=([1-9]\d*),columns=(\d+), score=(\d\.\d+)"
)


def prepared(file, parameters):
    matrix = bicmine.read(DATA / "expression" / file).matrix
    return prepare(matrix, CcsParameters(**PLAIN, **parameters)).matrix.dense()


def write_in_order(values, path):
    lines = ["\t".join(["gene", *(f"s{sample:04}" for sample in range(values.shape[1]))])]
    for gene, row in enumerate(order_genes(values).values):
        lines.append("\t".join([f"g{gene:06}", *map(repr, row.tolist())]))
    path.write_text("\n".join(lines) + "\n")


def time_search(values, base_genes, threads):
    parameters = CcsParameters(**PLAIN, base_genes=base_genes, backend="cpu")
    resources = Resources(threads=threads)
    with threadpool_limits(1):  # as in a job
        return best_time(lambda: search(order_genes(values), parameters, resources))[0]


def run_ours(path, base_genes):
    options = {**PLAIN, "base-genes": base_genes, "backend": "cpu", "threads": THREADS}
    arguments = [f"--{name}={value}" for name, value in options.items()]
    return run_command(BICMINE, "run", "ccs", path, "--out", path.with_suffix(".json"), *arguments)


def our_biclusters(path):
    return json.loads(path.with_suffix(".json").read_text())["biclusters"]


def run_peer(peer, path, base_genes):
    command = peer, "-t", 0.8, "-m", base_genes, "-i", path, "-o", path.with_suffix(".peer")
    return run_command("sh", "-c", '"$@" > "$0"', path.with_suffix(".log"), *command)


def same_biclusters(path):
    """The peer logs each base gene's sizes and BScore, and writes its members only after merging
    the biclusters that have the same genes. So those are compared without their samples.
    """
    ours = our_biclusters(path)
    logged = {
        (int(base) - 1, int(genes), int(samples)): float(bscore)
        for base, genes, samples, bscore in PEER_LINE.findall(path.with_suffix(".log").read_text())
    }
    scores = {
        (int(b["base_gene"][1:]), len(b["genes"]), len(b["samples"])): b["bscore"] for b in ours
    }
    if logged.keys() != scores.keys() or any(abs(logged[b] - scores[b]) > 1e-6 for b in scores):
        return False

    uses = Counter(frozenset(b["genes"]) for b in ours)

    def members(genes, samples):
        return frozenset(genes), frozenset(samples if uses[frozenset(genes)] == 1 else ())

    written = re.findall(r"^(g.*)\n(s.*)$", path.with_suffix(".peer").read_text(), re.MULTILINE)
    return {members(genes.split(), samples.split()) for genes, samples in written} == {
        members(b["genes"], b["samples"]) for b in ours
    }


def usual_cases(folder, names, base_genes, peer, rest):
    paths = {name: folder / f"{name}.tsv" for name in names}
    searches, commands = {}, {}

    def rows():
        for name, path in paths.items():
            values = prepared(*MATRICES[name])
            write_in_order(values, path)
            one, searches[name] = (time_search(values, base_genes, n) for n in (1, THREADS))
            cost = min((run_ours(path, base_genes) for _ in range(3)), key=lambda c: c.seconds)
            commands[name] = cost.seconds
            shape, found = "{:,} × {:,}".format(*values.shape), len(our_biclusters(path))
            gain = one / searches[name]
            yield name, shape, found, one, searches[name], gain, cost.seconds, cost.peak_mb

    header = "matrix", "size", "biclusters", "search, 1 thread (s)", f"{THREADS} threads (s)"
    print_table([*header, "gain", "command (s)", "peak (MB)"], rows())
    ours = {"search": searches, "command": commands}
    if rest:
        from benchmarks.jobs import whole_jobs

        ours["whole job"] = whole_jobs(names)
    if not peer:
        return

    with ThreadPoolExecutor(available_cores()) as pool:
        costs = list(pool.map(lambda path: run_peer(peer, path, base_genes), paths.values()))
    same = [same_biclusters(path) for path in paths.values()]
    table = [
        [name, cost.cpu_seconds, *(cost.cpu_seconds / seconds[name] for seconds in ours.values())]
        for name, cost in zip(names, costs, strict=True)
    ]
    means = map(statistics.geometric_mean, list(zip(*table, strict=True))[2:])
    print_table(
        ["matrix", "authors' program (CPU s)", *(f"× {way}" for way in ours), "same biclusters"],
        [
            *([*row, "yes" if agrees else "NO"] for row, agrees in zip(table, same, strict=True)),
            ["geometric mean", "", *means, ""],
        ],
    )
    if not all(same):
        raise SystemExit("the two programs found different biclusters")


def hard_cases(folder, base_genes):
    def row(name, values, all_bases):
        path, bases = folder / "hard.tsv", base_genes or all_bases
        write_in_order(values, path)
        cost = run_ours(path, bases)
        shape = "{:,} × {:,}".format(*values.shape)
        return name, shape, bases, len(our_biclusters(path)), cost.seconds, cost.peak_mb

    def rows():
        yield row("GSE3726, unlogged", prepared("GSE3726_chowdary_symbols.tsv.gz", {}), 1000)
        planted = bicmine.generate(genes=20_000, samples=500, biclusters=20)
        yield row("20 planted", planted.values, 20_000)

    time_search(bicmine.generate().values, 20, 1)  # compiles the kernels
    print_table(["matrix", "size", "base genes", "biclusters", "command (s)", "peak (MB)"], rows())


def main():
    parser = argparse.ArgumentParser(description=__doc__.splitlines()[0])
    parser.add_argument("matrices", nargs="*", help=f"some of {', '.join(MATRICES)}")
    parser.add_argument("--peer", type=Path, help="the authors' compiled C program")
    parser.add_argument("--base-genes", type=int, help="fewer, for a shorter run of both programs")
    parser.add_argument("--rest", action="store_true", help="also run `benchmarks.jobs`")
    parser.add_argument("--hard", action="store_true", help="time the two hard cases instead")
    given = parser.parse_args()
    print(f"{machine()}\n")
    with tempfile.TemporaryDirectory() as folder:
        if given.hard:
            hard_cases(Path(folder), given.base_genes)
        else:
            names = given.matrices or list(MATRICES)
            usual_cases(Path(folder), names, given.base_genes or 1000, given.peer, given.rest)


if __name__ == "__main__":
    main()
