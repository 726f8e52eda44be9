"""The screen: which genes might be correlated with both genes of a seed.

A tile of genes stays in the cache while many seeds pass over it, each reading only its own samples.
A gene is ruled out only if it fails by more than float32 rounding could explain.
"""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from bicmine.ccs.cpu.exact import write_unit
from bicmine.ccs.cpu.seeding import split_samples
from bicmine.ccs.cpu.vectors import TILE, WHOLE_TILE, count_bits, load, repeat
from bicmine.kernels import kernel


class Genes(NamedTuple):
    """The matrix in the forms that kernels read."""

    values: NDArray[np.float64]
    signs: NDArray[np.int8]
    rows: NDArray[np.float32]
    tiles: NDArray[np.float32]
    margins: NDArray[np.float32]


@kernel(_nrt=False)
def screen_seeds(genes, base, partner, rule, cutoff, samples, units, counts, candidates, bounds):
    n_samples = genes.values.shape[1]
    tiles = genes.tiles
    for first in range(0, len(base), len(counts)):
        n_seeds = min(len(counts), len(base) - first)
        for place in range(n_seeds):
            seed = first + place
            n = split_samples(genes.signs, base[seed], partner[seed], rule[seed], samples[place])
            counts[place] = n
            write_unit(genes.values[base[seed]], samples[place, :n], units[place, 0])
            write_unit(genes.values[partner[seed]], samples[place, :n], units[place, 1])
        for tile in range(len(tiles)):
            for place in range(n_seeds):
                n = counts[place]
                total = squares = u = v = repeat(0, TILE)
                for s in range(np.uint64(n)):
                    y = load(tiles, (tile * n_samples + samples[place, s]) * TILE, TILE)
                    total += y
                    squares += y * y
                    u += y * units[place, 0, s]
                    v += y * units[place, 1, s]
                floor = (squares - total * total * (1 / n)) * (cutoff * cutoff) - squares * (
                    2 * genes.margins[n]
                )
                out = (floor > u * u) | (floor > v * v) | (repeat(1e-35, TILE) > squares)
                bits = out ^ WHOLE_TILE
                candidates[first + place, tile] = bits
                bounds[first + place] += count_bits(bits)
