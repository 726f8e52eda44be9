"""The formats of ScalaParBiBit and of the CCS authors' program, for scripts that read those.

They cannot quote, so an underscore replaces each separator within an id.
"""

import re
from collections.abc import Iterable, Iterator
from itertools import chain

import numpy as np

from bicmine.errors import InputError
from bicmine.ragged import genes_of, samples_of
from bicmine.records import runs
from bicmine.result import Result

_HEADER = b"NumOfRows;NumOfColumns;Rows;Columns\n"


def parbibit_files(result: Result) -> dict[str, Iterator[bytes]]:
    """Each level's file, by the end of its name."""
    if result.algorithm != "bibit":
        raise InputError("the parbibit format is for BiBit's results: for CCS, use ccs or bibench")
    if result.found > len(result):
        raise InputError(
            f"the result keeps {len(result):,} of {result.found:,} biclusters, and the parbibit "
            f"format cannot say so: run the job with max_biclusters {result.found}, or with "
            "`bicmine run bibit --format parbibit`"
        )
    from bicmine.bibit.lines import Names, lines

    genes = Names.of(_without(",;", result.matrix.genes))
    samples = Names.of(_without(",;", result.matrix.samples))
    layers = result.details["layers"]
    sided = len({layer["direction"] for layer in layers}) > 1
    ending = "_{level}_{direction}.txt" if sided else "_{level}.txt"
    return {
        ending.format(**layer): chain([_HEADER], lines(result.biclusters, index, genes, samples))
        for index, layer in enumerate(layers)
    }


def parbibit(result: Result) -> Iterator[bytes]:
    """The levels' files one after another, the highest first, each with its header."""
    return chain.from_iterable(parbibit_files(result).values())


def ccs(result: Result) -> Iterator[bytes]:
    """Three lines a bicluster: its sizes and BScore (nan if it has none), genes, and samples."""
    biclusters, matrix = result.biclusters, result.matrix
    bscores = biclusters.scores.get("bscore", np.broadcast_to(np.nan, len(result)))
    names = (_without(r"\s", ids) for ids in (matrix.genes, matrix.samples))
    for place, genes, samples in _members(result, *names):
        sizes = f"{len(genes)}\t{len(samples)}\t{bscores[place]:f}"
        yield f"{sizes}\n{' '.join(genes)} \n{' '.join(samples)} \n".encode()


def bibench(result: Result) -> Iterator[bytes]:
    """Each bicluster's rows, then its columns, counted from 0 in the matrix as it was read."""
    names = map(str, result.file_rows.tolist()), map(str, range(len(result.matrix.samples)))
    for _, rows, columns in _members(result, *names):
        yield f"{' '.join(rows)} \n{' '.join(columns)} \n\n".encode()


def _members(
    result: Result, gene_names: Iterable[str], sample_names: Iterable[str]
) -> Iterator[tuple[int, list[str], list[str]]]:
    of_genes, of_samples = np.fromiter(gene_names, object), np.fromiter(sample_names, object)
    for run in runs(result, result.positions()):
        genes = genes_of(result.biclusters, run).lists(of_genes)
        samples = samples_of(result.biclusters, run).lists(of_samples)
        yield from zip(run.tolist(), genes, samples, strict=True)


def _without(separators: str, ids: list[str]) -> list[str]:
    unsafe = re.compile(f"[{separators}\x00-\x1f]")
    return [unsafe.sub("_", each) for each in ids] if unsafe.search("".join(ids)) else ids
