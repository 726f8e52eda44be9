"""The float64 arithmetic that decides whatever float32 leaves in doubt."""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bicmine.kernels import kernel

Samples = NDArray[np.uint32]


@kernel(_nrt=False)
def centre(row: NDArray[np.float64], samples: Samples) -> tuple[float, float, float]:
    """(origin, mean, scale), such that (x - origin - mean) * scale is centred and about 1.

    Taking one of the values as the origin keeps a small spread on a huge offset accurate. The
    scale is 0 if the gene is constant on the samples.
    """
    origin = row[samples[0]]
    total = largest = 0.0
    for sample in samples:
        total += row[sample] - origin
        largest = max(largest, abs(row[sample] - origin))
    return origin, total / len(samples), 1 / max(largest, 1e-300) if largest > 0 else 0.0


@kernel(_nrt=False)
def correlation(x: NDArray[np.float64], y: NDArray[np.float64], samples: Samples) -> float:
    """Pearson's r on the samples, or 0 if either gene is constant on them."""
    x_origin, x_mean, x_scale = centre(x, samples)
    if x_scale == 0:
        return 0.0
    y_origin, y_mean, y_scale = centre(y, samples)
    xx = yy = xy = 0.0
    for sample in samples:
        dx = (x[sample] - x_origin - x_mean) * x_scale
        dy = (y[sample] - y_origin - y_mean) * y_scale
        xx += dx * dx
        yy += dy * dy
        xy += dx * dy
    return xy / math.sqrt(xx * yy) if y_scale > 0 else 0.0


@kernel(_nrt=False)
def write_unit(
    row: NDArray[np.float64], samples: Samples, units: NDArray[Any], start: int, step: int
) -> None:
    """Write the gene on the samples, centred and of length 1; or zeros if it is constant there."""
    origin, mean, scale = centre(row, samples)
    squares = 0.0
    for sample in samples:
        squares += ((row[sample] - origin - mean) * scale) ** 2
    shrink = 1 / math.sqrt(squares) if scale > 0 else 0.0
    for place, sample in enumerate(samples):
        units[np.uint64(start + place * step)] = (row[sample] - origin - mean) * scale * shrink
