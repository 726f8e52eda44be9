"""A TSV from upload to ready beside pandas' reading of it, at two sizes; and quick refusals.

python -m benchmarks.reading [--genes N]
"""

import argparse
import gzip
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd

import bicmine
from benchmarks.measure import best_time, machine, print_table
from benchmarks.sites import new_site
from bicmine.readers.writer import write_table

SAMPLES = 200
# ru_maxrss would start at this process's own peak.
ADDED_MEMORY = """
import re, sys, polars, bicmine
from bicmine.readers import read
def peak(): return int(re.search(r"VmHWM:\\s*(\\d+)", open("/proc/self/status").read())[1])
before = peak()
try: read(sys.argv[1])
except bicmine.InputError: pass
print((peak() - before) / 1024)
"""


def added_mb(path):
    """What reading adds to the peak memory of a new process."""
    return float(subprocess.check_output([sys.executable, "-c", ADDED_MEMORY, path]))


def write_matrix(path, n_genes, kind):
    logs = np.random.default_rng(0).normal(7, 2, (n_genes, SAMPLES))
    values = logs.round(4) if kind == "4 decimals" else np.exp2(logs).round()
    genes, samples = [f"G{n}" for n in range(n_genes)], [f"S{n}" for n in range(SAMPLES)]
    write_table(bicmine.Matrix(values, genes, samples), path)


def time_upload(api, path):
    """Each upload is deleted, so that the next is stored anew."""
    seconds, dataset = best_time(lambda: api.upload(path), repeats=1)
    api.delete(f"/v1/datasets/{dataset['id']}").raise_for_status()
    return seconds


def uploads(api, path, n_genes):
    for size, kind in [(n_genes, "4 decimals"), (n_genes, "counts"), (10 * n_genes, "4 decimals")]:
        write_matrix(path, size, kind)
        repeats = 5 if size == n_genes else 2
        pandas, _ = best_time(lambda: pd.read_csv(path, sep="\t", index_col=0), repeats)
        read, _ = best_time(lambda: bicmine.read(path), repeats)
        upload = min(time_upload(api, path) for _ in range(repeats))
        yield f"{size:,} × {SAMPLES}", kind, pandas, read, upload, upload / pandas, added_mb(path)


def refusals(path):
    def vast(start, line):
        return gzip.compress(start) + gzip.compress(line * (2**23 // len(line))) * 1000

    def refuse():
        try:
            bicmine.read(path)
        except bicmine.InputError:
            return
        raise AssertionError("the file was read")

    header = "\t".join(["gene", *(f"S{n}" for n in range(1000))]).encode() + b"\n"
    files = {
        "gzip of 8 GB, too many genes": vast(b"gene\tS\n", b"g\t1.5\n"),
        "gzip of 8 GB, too many cells": vast(header, b"g" + b"\t0" * 1000 + b"\n"),
        "MatrixMarket, 10⁹ × 10⁹": b"%%MatrixMarket matrix coordinate real general\n"
        b"1000000000 1000000000 1\n1 1 1\n",
    }
    for name, content in files.items():
        path.write_bytes(content)
        yield name, best_time(refuse, repeats=1)[0], added_mb(path)


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--genes", type=int, default=20_000)
    n_genes = parser.parse_args().genes
    print(machine(), end="\n\n")
    with TemporaryDirectory() as folder, new_site() as site:
        site.listen("api")
        path = Path(folder, "matrix.tsv")
        times = ["pandas, s", "read, s", "upload to ready, s", "upload ÷ pandas"]
        print_table(["TSV", "values", *times, "read, MB"], uploads(site.client(), path, n_genes))
        print_table(["file", "refused in, s", "MB"], refusals(path))


if __name__ == "__main__":
    main()
