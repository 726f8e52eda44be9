"""BiBit from a prepared matrix to ranked, scored biclusters."""

from functools import cache
from typing import Any

import numpy as np
from numpy.typing import DTypeLike, NDArray

from bicmine import bitsets
from bicmine.bibit.binarise import Layer, binarise, describe
from bicmine.bibit.ranking import Records, layers_of, room, samples_of, sizes_of
from bicmine.bibit.representatives import representatives
from bicmine.bibit.search import Search, search
from bicmine.bibit.significance import fit_null, log_patterns, score
from bicmine.bibit.table import tabulate
from bicmine.biclusters import Biclusters, DerivedGenes, Findings, Stage
from bicmine.bitsets import Bits
from bicmine.matrix import Matrix
from bicmine.parameters import BibitParameters
from bicmine.resources import Progress, Resources
from bicmine.threads import map_threads

_RUN = 1 << 15
_SCORES: dict[str, DTypeLike] = {
    "level": np.int16,
    "direction": "U4",
    "expected_genes": np.float64,
    "p_value": np.float64,
    "significance": np.float64,  # −log10 of p_value, which is often too small for a float
    "representative": np.bool_,
}


def find(
    matrix: Matrix, parameters: BibitParameters, resources: Resources, progress: Progress
) -> Findings:
    """Nothing that is returned depends on `resources`."""
    progress("binarise", 0.0)
    layers, rule = binarise(matrix, parameters)
    job = Search(layers, parameters.min_samples, parameters.max_biclusters)
    outcome = search(job, resources, progress)
    progress("score", 0.0)
    biclusters = as_biclusters(outcome.records, layers, parameters.min_samples, resources)

    found = sum(outcome.found)
    most_ones = np.max([bitsets.sizes(layer.rows) for layer in layers], axis=0)
    on_enough = int(np.count_nonzero(most_ones >= parameters.min_samples))
    stages = [
        Stage("on in enough samples", "genes", on_enough, "min_samples"),
        Stage("completed", "biclusters", found, "min_genes"),
        Stage("kept", "biclusters", len(biclusters), "max_biclusters"),
    ]
    details = describe(layers, rule)
    for layer, count in zip(details["layers"], outcome.found, strict=True):
        layer["found"] = count
    return Findings(biclusters, found, stages, details)


def columns_of(layers: list[Layer]) -> Bits:
    """For each layer and sample, the set of genes that are on."""
    n_samples, words = layers[0].n_samples, -(-len(layers[0].rows) // 64)
    columns = np.empty((len(layers), n_samples, words), np.uint64)
    for index, layer in enumerate(layers):
        table = tabulate(layer.rows, 0, 0)
        padded = table.columns[: n_samples * table.stride].reshape(n_samples, table.stride)
        columns[index] = padded[:, :words]
    return columns


def as_biclusters(
    records: Records, layers: list[Layer], min_samples: int, resources: Resources
) -> Biclusters:
    """Score the records a run at a time, into columns that are on disk if they are long."""

    def column(kind: DTypeLike, *width: int) -> NDArray[Any]:
        return room((len(records), *width), kind, resources.memory // 16, resources.scratch)

    samples, n_genes = column(np.uint64, layers[0].rows.shape[1]), column(np.int32)
    genes, log_p = DerivedGenes(columns_of(layers), column(np.int16)), column(np.float64)
    scores = {name: column(kind) for name, kind in _SCORES.items()}
    corrections = log_patterns(layers[0].n_samples, min_samples, len(layers))
    null_of = cache(lambda index: fit_null(layers[index].rows, genes.columns[index]))

    def fill(start: int) -> None:
        run = slice(start, start + _RUN)
        samples[run], n_genes[run] = samples_of(records[run]), sizes_of(records[run])
        genes.layer[run] = layers_of(records[run])
        for index in np.flatnonzero(np.bincount(genes.layer[run])):
            own = run if len(layers) == 1 else start + np.flatnonzero(genes.layer[run] == index)
            expected, log_p[own] = score(null_of(index), corrections, samples[own], n_genes[own])
            scores["expected_genes"][own] = expected.round(2)
            scores["level"][own] = layers[index].level
            scores["direction"][own] = layers[index].direction
        capped = np.minimum(log_p[run], 0)
        scores["p_value"][run] = np.exp(capped)
        scores["significance"][run] = np.abs(capped / np.log(10)).round(2)
        scores["representative"][run] = False

    list(map_threads(fill, range(0, len(records), _RUN), resources.threads))
    scores["representative"][representatives(samples, n_genes, genes, log_p)] = True
    return Biclusters(samples, n_genes, genes, scores)
