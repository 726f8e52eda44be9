"""From values to ones and zeros. A missing cell is 0."""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
from numpy.typing import NDArray

from bicmine import bitsets
from bicmine.bitsets import Bits
from bicmine.errors import InputError
from bicmine.matrix import Matrix
from bicmine.parameters import BibitParameters

Values = NDArray[np.float64]
Mask = NDArray[np.bool_]

_BLOCK_CELLS = 1 << 16
_TOLERANCE = 1e-12  # of a gene's largest value: rounding must not decide a tie with the z-score


@dataclass(frozen=True, eq=False)
class Layer:
    """One binary matrix to search. `rows[gene]` is the set of samples in which the gene is on."""

    level: int
    direction: Literal["up", "down"]
    rows: Bits
    n_samples: int
    density: float
    min_genes: int


def binarise(matrix: Matrix, parameters: BibitParameters) -> tuple[list[Layer], dict[str, Any]]:
    """The layers in rank order, and the rule that made them."""
    names = _layer_names(parameters)
    way = next((w for w in ("max_level", "cutoff", "z_score") if _given(parameters, w)), None)
    rule: dict[str, Any] = {"method": way, way: getattr(parameters, way)} if way else {}
    if not rule and (rows := _as_it_is(matrix)) is not None:
        if parameters.direction != "up":
            raise InputError(
                f"the values are all 0 or 1, so direction {parameters.direction} has no meaning: "
                "leave it out, or give a z_score"
            )
        return [_layer(1, "up", rows, matrix.shape[1], parameters)], {"method": "binary"}
    rule = rule or {"method": "z_score", "z_score": 1.0}

    def masks(block: Values) -> list[Mask]:
        if "z_score" in rule:
            return _beyond_z_score(block, rule["z_score"], [side for _, side in names])
        return [block >= rule.get("cutoff", level) for level, _ in names]

    packed = zip(names, _pack(matrix, len(names), masks), strict=True)
    return [_layer(*name, rows, matrix.shape[1], parameters) for name, rows in packed], rule


def describe(layers: list[Layer], rule: dict[str, Any]) -> dict[str, Any]:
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
            }
            for layer in layers
        ],
    }


def _given(parameters: BibitParameters, name: str) -> bool:
    return getattr(parameters, name) is not None


def _layer_names(parameters: BibitParameters) -> list[tuple[int, Literal["up", "down"]]]:
    if parameters.direction == "both":
        return [(1, "up"), (1, "down")]
    return [(level, parameters.direction) for level in range(parameters.max_level or 1, 0, -1)]


def _layer(
    level: int,
    direction: Literal["up", "down"],
    rows: Bits,
    n_samples: int,
    parameters: BibitParameters,
) -> Layer:
    ones, cells = int(np.bitwise_count(rows).sum()), max(1, len(rows) * n_samples)
    by_chance = len(rows) * ones**2 // cells**2
    min_genes = parameters.min_genes or max(2, by_chance)
    return Layer(level, direction, rows, n_samples, ones / cells, min_genes)


class _NotBinary(Exception):
    pass


def _as_it_is(matrix: Matrix) -> Bits | None:
    def masks(block: Values) -> list[Mask]:
        on = block == 1
        others = np.count_nonzero(block != 0) - np.count_nonzero(on)
        if others and others != np.count_nonzero(np.isnan(block)):
            raise _NotBinary
        return [on]

    try:
        return _pack(matrix, 1, masks)[0]  # type: ignore[no-any-return]
    except _NotBinary:
        return None


def _beyond_z_score(block: Values, z_score: float, directions: list[Any]) -> list[Mask]:
    """A gene that is constant, or has only one value, is never on."""
    present = ~np.isnan(block)
    counts = present.sum(axis=1, keepdims=True)
    filled = np.where(present, block, 0)
    slack = _TOLERANCE * np.abs(filled).max(axis=1, keepdims=True)
    filled -= filled.sum(axis=1, keepdims=True) / np.maximum(counts, 1)
    filled *= present
    spread = np.sqrt(np.einsum("gs,gs->g", filled, filled)[:, None] / np.maximum(counts - 1, 1))
    bar = np.maximum(z_score * spread - slack, np.nextafter(slack, np.inf))
    return [filled >= bar if side == "up" else filled <= -bar for side in directions]


def _pack(matrix: Matrix, n_layers: int, masks: Callable[[Values], list[Mask]]) -> Bits:
    n_genes, n_samples = matrix.shape
    rows = np.empty((n_layers, n_genes, -(-n_samples // 64)), np.uint64)
    for genes in _blocks(n_genes, n_samples):
        for layer, mask in enumerate(masks(matrix.dense(genes))):
            rows[layer, genes] = bitsets.pack(mask)
    return rows


def _blocks(n_genes: int, n_samples: int) -> Iterator[slice]:
    step = max(1, _BLOCK_CELLS // n_samples)
    return (slice(start, start + step) for start in range(0, n_genes, step))
