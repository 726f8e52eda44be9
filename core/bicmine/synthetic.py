"""Matrices with planted biclusters, for testing a method where the answer is known."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bicmine.matrix import Matrix
from bicmine.scoring import TRUTH_SUFFIX, Block, write_truth
from bicmine.synthetic_options import SyntheticOptions
from bicmine.validation import validated

_CONSTANT = 5.0
_SCALES = 0.7, 2.0


@dataclass(frozen=True, eq=False)
class Planted:
    """`values` has genes in rows. `truth` lists each bicluster's rows and columns."""

    values: NDArray[np.float64]
    truth: list[Block]

    @property
    def matrix(self) -> Matrix:
        genes, samples = self.values.shape
        return Matrix(
            self.values, [f"g{g:06}" for g in range(genes)], [f"s{s:04}" for s in range(samples)]
        )

    def save(self, path: str | Path) -> Path:
        """Write the matrix as TSV and the truth beside it. Returns the truth's path."""
        path, matrix = Path(path), self.matrix
        line = "%s" + "\t%.7g" * len(matrix.samples) + "\n"
        with path.open("w", encoding="utf-8") as file:
            file.write("\t".join(["gene", *matrix.samples]) + "\n")
            for gene, row in zip(matrix.genes, self.values, strict=True):
                file.write(line % (gene, *row.tolist()))
        truth_path = path.with_suffix(TRUTH_SUFFIX)
        write_truth(truth_path, self.truth)
        return truth_path


def generate(**keywords: Any) -> Planted:
    """Plant biclusters in random background. The keywords are the fields of `SyntheticOptions`.

    Each bicluster draws its samples afresh, so they overlap by chance. Only two that share genes
    avoid each other's samples, as one cell cannot follow two patterns.
    """
    options = validated(SyntheticOptions, keywords)
    random = np.random.default_rng(options.random_seed)
    shape = options.genes, options.samples
    if options.kind == "binary":
        values = (random.random(shape) < options.density).astype(np.float64)
    else:
        values = random.standard_normal(shape)

    rows = random.permutation(options.genes)
    truth: list[Block] = []
    for number in range(options.biclusters):
        first = number * (options.height - options.shared_genes)
        taken = truth[-1].samples if truth and options.shared_genes else []
        free = np.setdiff1d(np.arange(options.samples), taken)
        genes = np.sort(rows[first : first + options.height])
        samples = np.sort(random.choice(free, options.width, replace=False))
        values[np.ix_(genes, samples)] = _cells(options, random)
        truth.append(Block(genes.tolist(), samples.tolist()))
    return Planted(values, truth)


def _cells(options: SyntheticOptions, random: np.random.Generator) -> NDArray[np.float64]:
    shape = options.height, options.width
    if options.kind == "binary":
        return np.ones(shape)
    noise = random.normal(0, options.noise, shape)
    if options.kind == "constant":
        return _CONSTANT + noise
    shifts = random.standard_normal((options.height, 1))
    scales = random.uniform(*_SCALES, options.height) * random.choice([-1, 1], options.height)
    noise += shifts + np.outer(scales, random.standard_normal(options.width))
    return noise
