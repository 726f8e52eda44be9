"""Time the plain CCS search on the GPU, against the processor and the authors' CUDA program."""

import argparse
import tempfile
from functools import partial
from pathlib import Path

import pandas as pd

from benchmarks.measure import DATA, best_time, machine, print_table, run_command
from bicmine.ccs.gpu.check import self_check
from bicmine.ccs.gpu.device import GpuError, find_device
from bicmine.ccs.ordering import order_genes
from bicmine.ccs.search import search
from bicmine.resources import Resources
from tests.ccs.naive import listed
from tests.gpu.matrices import WITH_ANSWERS, load

MATRICES = WITH_ANSWERS | {"GSE3726 unlogged": ("expression/GSE3726_chowdary_symbols.tsv.gz", {})}
PEER_MOST_SAMPLES = 200


def plain_search(values, parameters, backend):
    """Steps 1 to 5, from the matrix in the host's memory to the biclusters there."""
    chosen = parameters.model_copy(update={"backend": backend})
    return search(order_genes(values), chosen, Resources()).biclusters


def against_the_processor(name, values, parameters):
    seconds, found = best_time(partial(plain_search, values, parameters, "gpu"))
    cpu_seconds, expected = best_time(partial(plain_search, values, parameters, "cpu"), repeats=1)
    if listed(found) != listed(expected):
        raise SystemExit(f"{name}: the GPU's biclusters differ from the processor's")
    return name, _size(values), len(found), seconds, cpu_seconds


def against_the_peer(name, values, parameters, peer):
    """The peer wants ids of equal length, and rows that are already in variance order."""
    with tempfile.TemporaryDirectory() as folder:
        matrix, out = Path(folder, "matrix.tsv"), Path(folder, "out.txt")
        frame = pd.DataFrame(values).rename(index="g{:07}".format, columns="s{:07}".format)
        frame.to_csv(matrix, sep="\t", index_label="gene")
        options = "-t", parameters.threshold, "-m", min(parameters.base_genes, len(values))
        peer_seconds = run_command(peer, *options, "-i", matrix, "-o", out).seconds
        if not out.exists():
            raise SystemExit(f"{peer} wrote no result for {name}")
    seconds, _ = best_time(partial(plain_search, values, parameters, "gpu"))
    return name, _size(values), seconds, peer_seconds, peer_seconds / seconds


def _size(values):
    return "{:,} × {:,}".format(*values.shape)


def parse_arguments():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--peer", type=Path, metavar="PATH", help="the authors' CUDA program")
    parser.add_argument(
        "--peer-genes",
        type=int,
        default=2000,
        metavar="N",
        help="against the peer, both search only the N most variable genes (%(default)s)",
    )
    return parser.parse_args()


def main(arguments):
    try:
        find_device()
    except GpuError as error:
        print(f"Nothing ran on a GPU, and nothing was timed: {error}.")
        return
    print(f"{self_check().name}; {machine()}\n")
    loaded = {name: load(DATA / file, **options) for name, (file, options) in MATRICES.items()}
    print_table(
        ["matrix", "genes × samples", "biclusters", "GPU, s", "processor, all cores, s"],
        (against_the_processor(n, matrix.dense(), p) for n, (matrix, _, p) in loaded.items()),
    )
    if arguments.peer:
        print_table(
            ["matrix", "genes × samples", "GPU, s", "peer, whole command, s", "ratio"],
            (
                against_the_peer(
                    name, ordered.values[: arguments.peer_genes], plain, arguments.peer.resolve()
                )
                for name, (_, ordered, plain) in loaded.items()
                if name in WITH_ANSWERS and ordered.values.shape[1] <= PEER_MOST_SAMPLES
            ),
        )


if __name__ == "__main__":
    main(parse_arguments())
