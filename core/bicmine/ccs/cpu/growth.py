"""Steps 3 and 4 on the processor."""

import math

import numpy as np

from bicmine.ccs.correlation import MAX_CANCELLATION
from bicmine.ccs.cpu.exact import correlation, write_unit
from bicmine.ccs.cpu.seeding import split_samples
from bicmine.ccs.cpu.vectors import (
    ONE,
    TILE,
    WHOLE_TILE,
    count_bits,
    load,
    lowest_bit,
    repeat,
    store,
    where_positive,
)
from bicmine.kernels import kernel


@kernel(_nrt=False)
def _write_units(genes, listed, samples, units):
    n = len(samples)
    for start in range(0, len(listed), TILE):
        block = start * n
        lanes = min(TILE, len(listed) - start)
        for s in range(n):
            store(units, block + s * TILE, repeat(0, TILE))
        for lane in range(lanes):
            row = genes.rows[listed[start + lane]]
            for s in range(n):
                units[np.uint64(block + s * TILE + lane)] = row[np.uint32(samples[s])]
        total = raw = squares = repeat(0, TILE)
        for s in range(n):
            y = load(units, block + s * TILE, TILE)
            total += y
            raw += y * y
        mean = total / n
        for s in range(n):
            y = load(units, block + s * TILE, TILE) - mean
            squares += y * y
        scale = where_positive(squares, repeat(1, TILE) / math.sqrt(squares))
        for s in range(n):
            store(units, block + s * TILE, (load(units, block + s * TILE, TILE) - mean) * scale)
        sound = squares * MAX_CANCELLATION**2 > raw
        for lane in range(lanes):
            if not sound >> np.uint64(lane) & ONE:
                write_unit(genes.values[listed[start + lane]], samples, units[block + lane :: TILE])


@kernel(_nrt=False)
def _correlated(genes, listed, samples, units, member, block, among, cutoff):
    n = len(samples)
    own = member // TILE * TILE * n + member % TILE
    r = repeat(0, TILE)
    for s in range(n):
        r += load(units, (block * n + s) * TILE, TILE) * units[np.uint64(own + s * TILE)]
    sure = (abs(r) > cutoff + genes.margins[n]) & among
    doubtful = (abs(r) > cutoff - genes.margins[n]) & among & ~sure
    while doubtful:
        lane = lowest_bit(doubtful)
        doubtful &= doubtful - ONE
        x, y = genes.values[listed[member]], genes.values[listed[block * TILE + np.int64(lane)]]
        if abs(correlation(x, y, samples)) > cutoff:
            sure |= ONE << lane
    return sure


@kernel(_nrt=False, forceinline=True)
def _first(count):
    return WHOLE_TILE if count >= TILE else (ONE << np.uint64(count)) - ONE


@kernel(_nrt=False)
def grow_seeds(
    genes,
    base,
    partner,
    rule,
    cutoff,
    candidates,
    which,
    need,
    limit,
    sizes,
    pairs,
    samples,
    listed,
    members,
    alive,
    units,
):
    n_genes, n_samples = genes.values.shape
    for turn in range(len(which)):
        seed = which[turn]
        n = split_samples(genes.signs, base[seed], partner[seed], rule[seed], samples)
        listed[0], listed[1] = base[seed], partner[seed]
        count = 2
        for tile in range(candidates.shape[1]):
            bits = candidates[seed, tile]
            while bits:
                gene = tile * TILE + np.int64(lowest_bit(bits))
                bits &= bits - ONE
                listed[count] = gene
                count += gene != base[seed] and gene != partner[seed]
        _write_units(genes, listed[:count], samples[:n], units)
        blocks = -(-count // TILE)
        for block in range(blocks):
            alive[block] = _first(count - block * TILE)
        size, left = 0, count
        for head in range(blocks):
            while alive[head] and size + left >= need[turn]:
                member = head * TILE + np.int64(lowest_bit(alive[head]))
                alive[head] &= alive[head] - ONE
                members[size] = listed[member]
                size += 1
                left = 0
                for block in range(head, blocks):
                    if alive[block]:
                        alive[block] = _correlated(
                            genes, listed, samples[:n], units, member, block, alive[block], cutoff
                        )
                        left += count_bits(alive[block])
        sizes[turn], pairs[turn] = size, -1
        if size < need[turn] or limit[turn] < 0:
            continue
        others = n
        place = 0
        for s in range(n_samples):
            if place < n and samples[place] == s:
                place += 1
            else:
                samples[others] = s
                others += 1
        _write_units(genes, members[:size], samples[n:n_samples], units)
        shared = 0
        for member in range(1, size):
            for block in range(-(-member // TILE)):
                shared += count_bits(
                    _correlated(
                        genes,
                        members,
                        samples[n:n_samples],
                        units,
                        member,
                        block,
                        _first(member - block * TILE),
                        cutoff,
                    )
                )
            if shared / (size * (size - 1) // 2) > limit[turn]:
                shared = -1
                break
        pairs[turn] = shared
        candidates[seed] = 0
        for gene in members[:size]:
            candidates[seed, gene // TILE] |= ONE << np.uint64(gene % TILE)
