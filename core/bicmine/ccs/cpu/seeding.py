"""Step 2 on the processor.

A pair's r on its three sample sets needs only six sums for each. They are taken in float32 for a
block of partners at once, which gives a ceiling on r² that allows for all rounding. The few
pairs whose ceiling passes the threshold are then decided in float64.
"""

import math
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bicmine.ccs.cpu.exact import correlation
from bicmine.ccs.cpu.vectors import BLOCK, ZERO, load, repeat, store, where_positive
from bicmine.ccs.seeds import BOTH_ABOVE, BOTH_BELOW, OPPOSITE
from bicmine.kernels import kernel

Floats = NDArray[np.float32]


@kernel(_nrt=False, forceinline=True)
def _split(block: Floats, sides: Floats) -> None:
    """Fill `sides[below or above, sample]` with which partners are there, and with their values."""
    below, above = sides[0], sides[1]
    for sample in range(len(block)):
        y, at = load(block, sample * BLOCK, BLOCK), sample * 2 * BLOCK
        store(below, at, where_positive(-y, 1))
        store(below, at + BLOCK, where_positive(-y, y))
        store(above, at, where_positive(y, 1))
        store(above, at + BLOCK, where_positive(y, y))


@kernel(_nrt=False, forceinline=True)
def _add(sums: Any, side: Floats, starts: NDArray[np.uint32], xs: Floats, run: Any) -> Any:
    """Add a run of the base gene's samples to the sums of the partners that are on this side."""
    n, sx, sxx, sy, syy, sxy = sums
    for place in range(np.uint32(run[0]), np.uint32(run[1])):
        x, at = xs[place, 0], np.int64(starts[place])
        inside, y = load(side, at, BLOCK), load(side, at + BLOCK, BLOCK)
        n, sx, sxx = n + inside, sx + inside * x, sxx + inside * xs[place, 1]
        sy, syy, sxy = sy + y, syy + y * y, sxy + y * x
    return n, sx, sxx, sy, syy, sxy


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
    blocks: Floats,
    first_base: int,
    starts: NDArray[np.uint32],
    xs: Floats,
    counts: NDArray[np.intp],
    min_samples: int,
    margin: float,
    sides: Floats,
    ceilings: Floats,
) -> None:
    """Fill `ceilings[base, rule, partner]`.

    A base gene's samples below its mean come first, and `counts[base]` has how many are below it
    and how many are not above it. For each sample, `starts` has its place in a side and `xs` has
    the base gene's deviation and its square.
    """
    n_samples, width, zero = blocks.shape[1], ceilings.shape[2], repeat(0, BLOCK)
    for block in range(first_base // BLOCK, len(blocks)):
        _split(blocks[block], sides)
        for base in range(len(ceilings)):
            low, high = (ZERO, counts[base, 0]), (counts[base, 1], n_samples)
            for rule in (BOTH_ABOVE, BOTH_BELOW, OPPOSITE):
                sums = zero, zero, zero, zero, zero, zero
                if rule != BOTH_ABOVE:
                    sums = _add(sums, sides[int(rule == OPPOSITE)], starts[base], xs[base], low)
                if rule != BOTH_BELOW:
                    sums = _add(sums, sides[int(rule != OPPOSITE)], starts[base], xs[base], high)
                at = (base * 3 + rule) * width + block * BLOCK
                store(ceilings, at, _ceiling(sums, min_samples, margin))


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
