"""Step 2 on the processor.

A pair's r on its three sample sets needs only six sums for each. They are taken in float32 for a
register of partners at once, which gives a ceiling on r² that allows for all rounding. The few
pairs whose ceiling passes the threshold are then decided in float64.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bicmine.ccs.cpu.exact import correlation
from bicmine.ccs.cpu.vectors import LANES, load, repeat, store, where_positive
from bicmine.ccs.seeds import BOTH_ABOVE, BOTH_BELOW, OPPOSITE
from bicmine.kernels import kernel

Floats = NDArray[np.float32]


@kernel(_nrt=False, forceinline=True)
def _add_sample(sums: Any, x: Any, y: Any, side: Any) -> Any:
    """Add one sample to the sums of the partners whose `side` is positive."""
    n, sx, sxx, sy, syy, sxy = sums
    inside, y = where_positive(side, 1), where_positive(side, y)
    return n + inside, sx + inside * x, sxx + inside * (x * x), sy + y, syy + y * y, sxy + y * x


@kernel(_nrt=False, forceinline=True)
def _ceiling(sums: Any, min_samples: int, margin: float) -> Any:
    n, sx, sxx, sy, syy, sxy = sums
    x_mean, y_mean = sx / n, sy / n
    covariance = abs(sxy - sx * y_mean) + math.sqrt(sxx) * math.sqrt(syy) * margin
    x_spread, y_spread = sxx * (1 - margin) - sx * x_mean, syy * (1 - margin) - sy * y_mean
    spreads = where_positive(x_spread, x_spread), where_positive(y_spread, y_spread)
    return where_positive(
        n - (min_samples - 1), covariance / spreads[0] * (covariance / spreads[1])
    )


@kernel(_nrt=False)
def scan_pairs(
    tiles: Floats,
    first_base: int,
    sorted_samples: NDArray[np.intp],
    sorted_deviations: Floats,
    sides: NDArray[np.intp],
    min_samples: int,
    margin: float,
    ceilings: Floats,
) -> None:
    """Fill `ceilings[base, rule, partner]`. Each base gene's samples come by rising deviation:
    those before `sides[base, 0]` are below its mean, and those from `sides[base, 1]` above it.
    """
    n_samples, width = tiles.shape[1], ceilings.shape[2]
    zero = repeat(0, LANES)
    for tile in range(first_base // LANES, len(tiles)):
        for base in range(len(ceilings)):
            above = below = opposite = (zero, zero, zero, zero, zero, zero)
            samples, deviations = sorted_samples[base], sorted_deviations[base]
            for place in range(sides[base, 0]):
                y = load(tiles, (tile * n_samples + samples[place]) * LANES, LANES)
                below = _add_sample(below, deviations[place], y, -y)
                opposite = _add_sample(opposite, deviations[place], y, y)
            for place in range(sides[base, 1], n_samples):
                y = load(tiles, (tile * n_samples + samples[place]) * LANES, LANES)
                above = _add_sample(above, deviations[place], y, y)
                opposite = _add_sample(opposite, deviations[place], y, -y)
            start = base * 3 * width + tile * LANES
            store(ceilings, start + BOTH_ABOVE * width, _ceiling(above, min_samples, margin))
            store(ceilings, start + BOTH_BELOW * width, _ceiling(below, min_samples, margin))
            store(ceilings, start + OPPOSITE * width, _ceiling(opposite, min_samples, margin))


@kernel(_nrt=False)
def list_samples(
    signs: NDArray[np.int8], base: int, partner: int, rule: int, samples: NDArray[np.uint32]
) -> int:
    """List a seed's samples, and return how many there are."""
    x, y = signs[base], signs[partner]
    product = -1 if rule == OPPOSITE else 1
    total = 0 if rule == OPPOSITE else 2 if rule == BOTH_ABOVE else -2
    count = 0
    for sample in range(len(x)):
        samples[np.uint64(count)] = sample
        count += (x[sample] * y[sample] == product) & (x[sample] + y[sample] == total)
    return count


@kernel(_nrt=False)
def confirm_seeds(
    values: NDArray[np.float64],
    signs: NDArray[np.int8],
    base: NDArray[np.int32],
    partner: NDArray[np.int32],
    rule: NDArray[np.int32],
    n_samples: NDArray[np.int32],
    r: NDArray[np.float64],
    samples: NDArray[np.uint32],
) -> None:
    """Fill `n_samples` and `r`."""
    for seed in range(len(base)):
        count = list_samples(signs, base[seed], partner[seed], rule[seed], samples)
        n_samples[seed] = count
        r[seed] = correlation(values[base[seed]], values[partner[seed]], samples[:count])
