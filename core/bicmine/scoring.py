"""Recovery and relevance: how well found biclusters match the true ones."""

from __future__ import annotations

from collections.abc import Sequence
from pathlib import Path
from statistics import fmean
from typing import TYPE_CHECKING, NamedTuple

import orjson

from bicmine.errors import InputError

if TYPE_CHECKING:
    from bicmine.matrix import Matrix
    from bicmine.result import Result

TRUTH_SUFFIX = ".truth.txt"


class Block(NamedTuple):
    """A bicluster as rows and columns of its file, counted from 0."""

    genes: list[int]
    samples: list[int]


class Score(NamedTuple):
    recovery: float
    relevance: float


def score(found: Result | Sequence[Block], truth: Sequence[Block] | str | Path) -> Score:
    """Compare biclusters by the Jaccard index of their cells. `truth` may be a truth file.

    Recovery is the mean, over true biclusters, of the best match among those found; relevance is
    the same with the roles swapped. Both are 0 if either list is empty.
    """
    true_blocks = read_truth(Path(truth)) if isinstance(truth, str | Path) else truth
    blocks = found if isinstance(found, Sequence) else _blocks_of(found)
    if not blocks or not true_blocks:
        return Score(0.0, 0.0)
    true_sets = [(set(genes), set(samples)) for genes, samples in true_blocks]
    matches = [[_jaccard(block, *true) for true in true_sets] for block in blocks]
    return Score(fmean(map(max, zip(*matches, strict=True))), fmean(map(max, matches)))


def read_truth(path: Path) -> list[Block]:
    """Read two lines for each bicluster, its rows and then its columns. Blank lines are skipped."""
    lists = []
    text = path.read_text(encoding="utf-8-sig", errors="replace")
    for number, line in enumerate(text.splitlines(), start=1):
        words = line.split()
        if wrong := next((word for word in words if not word.isdecimal()), None):
            raise InputError(f'"{wrong[:40]}" is not a row or column index', line=number)
        if words:
            lists.append([int(word) for word in words])
    if len(lists) % 2:
        raise InputError(f"the last bicluster of {path.name} has rows but no line of columns")
    return [Block(*pair) for pair in zip(lists[::2], lists[1::2], strict=True)]


def write_truth(path: Path, truth: Sequence[Block]) -> None:
    entries = ("".join(" ".join(map(str, part)) + "\n" for part in block) for block in truth)
    path.write_text("\n".join(entries), encoding="utf-8")


def read_found(path: Path, matrix: Matrix) -> list[Block]:
    """The biclusters of a result in JSON, as rows and columns of the matrix that was searched."""
    try:
        listed = [(b["genes"], b["samples"]) for b in orjson.loads(path.read_bytes())["biclusters"]]
    except (orjson.JSONDecodeError, KeyError, TypeError) as error:
        raise InputError(f"{path.name} is not a result in JSON") from error
    rows = {gene: row for row, gene in enumerate(matrix.genes)}
    columns = {sample: column for column, sample in enumerate(matrix.samples)}
    try:
        return [
            Block([rows[gene] for gene in genes], [columns[sample] for sample in samples])
            for genes, samples in listed
        ]
    except KeyError as error:
        raise InputError(f"{path.name} names {error}, which is not in the matrix") from error


def _blocks_of(result: Result) -> list[Block]:
    biclusters = result.biclusters
    return [
        Block(result.file_rows[biclusters.genes_of(b)].tolist(), biclusters.samples_of(b).tolist())
        for b in range(len(biclusters))
    ]


def _jaccard(block: Block, genes: set[int], samples: set[int]) -> float:
    own_genes, own_samples = block
    shared = len(genes.intersection(own_genes)) * len(samples.intersection(own_samples))
    return shared / (len(own_genes) * len(own_samples) + len(genes) * len(samples) - shared)
