"""BiBit from a prepared matrix to ranked, scored biclusters."""

from typing import Any

import numpy as np

from bicmine import bitsets
from bicmine.bibit.binarise import Layer, binarise
from bicmine.bibit.ranking import Records, layers_of, samples_of, sizes_of
from bicmine.bibit.search import Search, search
from bicmine.bibit.table import tabulate
from bicmine.biclusters import Biclusters, DerivedGenes, Findings, Stage
from bicmine.bitsets import Bits
from bicmine.matrix import Matrix
from bicmine.parameters import BibitParameters
from bicmine.resources import Progress, Resources


def find(
    matrix: Matrix, parameters: BibitParameters, resources: Resources, progress: Progress
) -> Findings:
    """Nothing that is returned depends on `resources`."""
    progress("binarise", 0.0)
    layers, rule = binarise(matrix, parameters)
    job = Search(layers, parameters.min_samples, parameters.max_biclusters)
    outcome = search(job, resources, progress)
    biclusters = as_biclusters(outcome.records, layers, columns_of(layers))

    found = sum(outcome.found)
    most_ones = np.max([bitsets.sizes(layer.rows) for layer in layers], axis=0)
    on_enough = int(np.count_nonzero(most_ones >= parameters.min_samples))
    stages = [
        Stage("on in enough samples", "genes", on_enough, "min_samples"),
        Stage("completed", "biclusters", found, "min_genes"),
        Stage("kept", "biclusters", len(biclusters), "max_biclusters"),
    ]
    return Findings(biclusters, found, stages, describe(layers, rule, outcome.found))


def describe(layers: list[Layer], rule: dict[str, Any], found: list[int]) -> dict[str, Any]:
    """With several layers, `min_genes` is the lowest of theirs and `density` the mean."""
    return {
        "binarisation": rule,
        "min_genes": min(layer.min_genes for layer in layers),
        "density": sum(layer.density for layer in layers) / len(layers),
        "layers": [
            {
                "level": layer.level,
                "direction": layer.direction,
                "density": layer.density,
                "min_genes": layer.min_genes,
                "found": count,
            }
            for layer, count in zip(layers, found, strict=True)
        ],
    }


def columns_of(layers: list[Layer]) -> Bits:
    """For each layer and sample, the set of genes that are on."""
    n_samples, words = layers[0].n_samples, -(-len(layers[0].rows) // 64)
    columns = np.empty((len(layers), n_samples, words), np.uint64)
    for index, layer in enumerate(layers):
        table = tabulate(layer.rows, 0, 0)
        padded = table.columns[: n_samples * table.stride].reshape(n_samples, table.stride)
        columns[index] = padded[:, :words]
    return columns


def as_biclusters(records: Records, layers: list[Layer], columns: Bits) -> Biclusters:
    layer = layers_of(records)
    scores = {
        "level": np.array([each.level for each in layers], np.int16)[layer],
        "direction": np.array([each.direction for each in layers])[layer],
    }
    return Biclusters(samples_of(records), sizes_of(records), DerivedGenes(columns, layer), scores)
