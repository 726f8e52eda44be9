"""BiBit's speed, memory, planner, ranks and estimates: `python -m benchmarks.bibit [SECTION…]`."""

import multiprocessing
import os
import re
import signal
import tempfile
import time
from itertools import product
from pathlib import Path

import click
import numpy as np

import bicmine
from benchmarks.measure import BICMINE, DATA, best_time, machine, print_table, run_command
from bicmine import bitsets
from bicmine.bibit.binarise import binarise
from bicmine.bibit.estimate import estimate
from bicmine.bibit.find import find
from bicmine.bibit.planner import MOST_PATTERNS, PATTERNS, WORK_BY_COLUMNS, WORK_BY_PAIRS
from bicmine.parameters import MAX_COUNT, BibitParameters
from bicmine.preparation import prepare
from bicmine.readers import read
from bicmine.resources import Resources, available_cores, no_progress
from tests.bibit.cases import job_of, random_ones, run, uneven_ones
from tests.bibit.running import EndlessSearch

INPUTS = {
    "random_12800_100_10": ("binary/random_12800_100_10.arff.gz", {"min_genes": 128}),
    "random_12800_100_15": ("binary/random_12800_100_15.arff.gz", {"min_genes": 128}),
    "ALL": ("expression/ALL_chiaretti_symbols.tsv.gz", {"min_genes": 90, "z_score": 1}),
    "chess": ("binary/chess.tsv.gz", {"min_genes": 300}),
    "mushroom": ("binary/mushroom.tsv.gz", {"min_genes": 400}),
    "leukemia": ("binary/leukemia_levels.arff.gz", {"min_genes": 3, "cutoff": 7}),
    "KEA": ("binary/KEA_matrix.txt.gz", {"min_genes": 2}),
}


def in_child(function, *arguments):
    """A fresh process for each case keeps one's memory out of the next one's peak."""
    with multiprocessing.get_context("spawn").Pool(1) as pool:
        return pool.apply(function, arguments)


def load(name):
    file, chosen = INPUTS[name]
    parameters = BibitParameters(**chosen, max_biclusters=MAX_COUNT)
    return prepare(read(DATA / file).matrix, parameters).matrix, parameters


def search_and_write_arff(name, path):
    """The time from the prepared matrix to scored biclusters. The file is for both commands."""
    matrix, parameters = load(name)
    [layer], _ = binarise(matrix, parameters)
    genes = "".join(f"@ATTRIBUTE G{gene} REAL\n" for gene in range(len(layer.rows)))
    cells = bitsets.unpack(layer.rows, layer.n_samples).T
    np.savetxt(path, cells, "%d", ",", header=f"@RELATION r\n{genes}@DATA", comments="")
    seconds, findings = best_time(lambda: find(matrix, parameters, Resources(), no_progress), 5)
    return seconds, findings.found


def count_biclusters(path):
    with path.open("rb") as file:
        count = sum(1 for _ in file) - 1
    path.unlink()
    return count


def speed(folder, peer):
    """Both programs read the same binary ARFF file, and write every bicluster as parbibit."""

    def row(name):
        arff, out, least = folder / "in.arff", folder / "out", INPUTS[name][1]["min_genes"]
        seconds, found = in_child(search_and_write_arff, name, arff)
        command = [BICMINE, "run", "bibit", arff, "--min-genes", least, "--format=parbibit"]
        costs = []
        for _ in range(3):
            costs.append(run_command(*command, "--out", out))
            assert count_biclusters(folder / "out_1.txt") == found
        ours = min(costs, key=lambda cost: cost.seconds)
        cells = [name, found, seconds, ours.seconds, ours.peak_mb]
        if peer:
            options = ["-mr", least, "-mc", 2, "-mv", 1, "-t", available_cores()]
            theirs = run_command(peer, "-i", arff, "-o", out, *options)
            assert count_biclusters(folder / "out_1.txt") == found
            cells += [theirs.seconds, theirs.seconds / seconds, theirs.seconds / ours.seconds]
        return cells

    header = ["input", "biclusters", "search, s", "command, s", "peak MB"]
    print_table(header + ["peer, s", "search, ×", "command, ×"] * bool(peer), map(row, INPUTS))


def from_array_to_file(n_genes, n_samples, density, folder):
    ones, start = random_ones(n_genes, n_samples, density), time.perf_counter()
    result = bicmine.bibit(ones, min_genes=n_genes // 100, max_biclusters=MAX_COUNT)
    result.save(folder / "out", "parbibit")
    seconds, written = time.perf_counter() - start, folder / "out_1.txt"
    peak = re.search(r"VmHWM:\s*(\d+)", Path("/proc/self/status").read_text())[1]
    cells = [result.found, written.stat().st_size / 2**20, seconds, int(peak) // 1024]
    written.unlink()
    return [n_genes, n_samples, f"{density:.0%}", *cells]


def paper(folder):
    """The paper's twelve configurations, and ten times its largest."""
    in_child(from_array_to_file, 200, 20, 0.1, folder)  # compiles
    sizes = [*product((12800, 25600, 51200), (100, 200), (0.1, 0.15)), (512_000, 200, 0.15)]
    header = ["genes", "samples", "ones", "biclusters", "file, MB", "seconds", "peak MB"]
    print_table(header, (in_child(from_array_to_file, *size, folder) for size in sizes))


def cpu_seconds(job, limit):
    """The better of two runs on one thread, or infinity if the first passes `limit`."""
    times = []
    for _ in range(2):
        start = time.process_time()

        def watch(stage, fraction, start=start):
            if time.process_time() > start + limit:
                raise TimeoutError

        try:
            run(job, watch, threads=1)
        except TimeoutError:
            return min(times, default=np.inf)
        times.append(time.process_time() - start)
    return min(times)


def planner(folder):
    """The planner's time over the better single plan's. Searches under 5 ms are left out."""
    run(job_of(random_ones(100, 20, 0.2), 2))

    def row(shape, density):
        ratios = []
        for least, blocks in product((2, shape[0] // 100, shape[0] // 10), (0, 3)):
            ones = random_ones(*shape, density, seed=77, blocks=blocks)
            auto = cpu_seconds(job_of(ones, least, limit=100_000), 3)
            if auto > 0.005:
                plans = (job_of(ones, least, limit=100_000, plan=p) for p in ("pairs", "columns"))
                ratios.append(auto / min(cpu_seconds(job, min(auto, 3)) for job in plans))
        worst = (max(ratios) or "< 1") if ratios else ""
        faster = sum(ratio < 1 for ratio in ratios)
        return [f"{shape[0]:,} × {shape[1]}", f"{density:.0%}", len(ratios), faster, worst]

    cases = product(((800, 300), (2000, 64), (12_000, 32)), (0.05, 0.2, 0.4))
    header = ["matrix", "ones", "cases", "faster than both plans", "worst ratio"]
    print_table(header, (row(*case) for case in cases))


def long_job():
    run(job_of(random_ones(100, 20, 0.2), 2))
    return job_of(random_ones(36_000, 100, 0.3), 90, limit=100_000)


def scaling(folder):
    """One thread in each rank. The best of three turns each, with the start of the ranks."""
    job = long_job()
    turns = [
        [best_time(lambda n=n: run(job, ranks=n, threads=1), 1)[0] for n in (1, 2)] for _ in "123"
    ]
    times = np.min(turns, axis=0).tolist()
    rows = [[ranks, seconds, times[0] / seconds] for ranks, seconds in enumerate(times, 1)]
    print_table(["ranks", "seconds", "speed-up"], rows)


def balance(folder):
    """Counts, not times. All ranks share one core, since only then does each get an equal part."""
    job, totals, cores = long_job(), [], os.sched_getaffinity(0)
    os.sched_setaffinity(0, {max(cores)})

    def row(ranks):
        counts = run(job, ranks=ranks, threads=1).counts
        work = counts[:, WORK_BY_COLUMNS] + counts[:, WORK_BY_PAIRS]
        totals.append(work.sum())
        shares = [totals[-1] / totals[0], work.min() / work.mean(), work.max() / work.mean()]
        return [ranks, *shares, *counts[:, [PATTERNS, MOST_PATTERNS]].max(0).tolist()]

    header = ["ranks", "all work", "least / even", "most / even"]
    header += ["most patterns made by a rank", "most held at once"]
    print_table(header, map(row, (1, 32)))
    os.sched_setaffinity(0, cores)


def ending(folder):
    """Until no process, shared memory or temporary file is left."""
    ways = {
        "a rank is killed": lambda search: search.ranks[1].kill(),
        "the job is cancelled": lambda search: os.killpg(search.program.pid, signal.SIGTERM),
        "its process is killed": lambda search: search.program.kill(),
    }

    def row(name):
        with EndlessSearch(tempfile.mkdtemp(dir=folder)) as search:
            ways[name](search)
            return [name, best_time(search.wait_until_gone, 1)[0]]

    print_table(["event", "seconds"], map(row, ways))


def estimates(folder):
    def row(name):
        arguments = (*load(name), Resources())
        took, facts = best_time(lambda: estimate(*arguments), 2)
        seconds, findings = best_time(lambda: find(*arguments, no_progress), 2)
        return [name, facts["biclusters"], findings.found, facts["seconds"], seconds, took]

    header = ["input", "expected", "found", "expected, s", "search, s", "estimate, s"]
    print_table(header, map(row, INPUTS))


def chance(folder):
    """Of 100 matrices of noise, how many have any bicluster with a p_value of 0.05 or less."""
    kinds = {
        "even, 20% ones": lambda seed: random_ones(600, 40, 0.2, seed),
        "uneven genes and samples": uneven_ones,
        "Gaussian, z_score 1": lambda seed: np.random.default_rng(seed).normal(size=(600, 40)),
    }

    def row(name):
        results = (bicmine.bibit(kinds[name](seed), min_genes=2) for seed in range(100, 200))
        lowest = [result.biclusters.scores["p_value"].min() for result in results]
        return [name, int(np.count_nonzero(np.array(lowest) <= 0.05))]

    print_table(["noise, 600 × 40", "with a significant bicluster"], map(row, kinds))


SECTIONS = [speed, paper, planner, scaling, balance, ending, estimates, chance]
NAMED = {section.__name__: section for section in SECTIONS}


@click.command()
@click.argument("sections", nargs=-1, type=click.Choice(list(NAMED)))
@click.option("--peer", type=click.Path(exists=True, resolve_path=True), help="ScalaParBiBit.")
def main(sections, peer):
    print(machine(), end="\n\n")
    with tempfile.TemporaryDirectory() as folder:
        for name in sections or NAMED:
            print(f"## {name}\n")
            options = {"peer": peer} if name == "speed" else {}
            NAMED[name](Path(folder), **options)


if __name__ == "__main__":
    main()
