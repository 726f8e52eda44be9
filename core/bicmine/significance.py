"""The hypergeometric tail, Fisher's test and the Benjamini-Hochberg correction.

They give scipy's values. scipy.stats takes longer to import than a small job takes to run, and its
tail costs microseconds for each of the millions of terms that a job tests.
"""

from functools import lru_cache
from math import lgamma
from typing import Any

import numpy as np
from numpy.typing import NDArray

Counts = NDArray[np.integer[Any]]
Floats = NDArray[np.float64]

_NEGLIGIBLE = 2.0**-55  # adding this share of a sum cannot change it
_SAME_PROBABILITY = 1 + 1e-7  # as in R's fisher.test


def upper_tail(overlap: Counts, marked: Counts, drawn: Counts, total: int) -> Floats:
    """P(X ≥ overlap), where X of `drawn` items out of `total` are among the `marked` ones.

    Each distinct case is summed once, away from the mode, where its terms fall quickly. A tail that
    holds the mode is one minus the opposite tail.
    """
    shape = [int(counts.max(initial=0)) + 1 for counts in (overlap, marked, drawn)]
    keys = np.ravel_multi_index((overlap, marked, drawn), shape)
    cases, case_of = np.unique(keys, return_inverse=True)
    k, m, n = np.unravel_index(cases, shape)
    opposite = k * total <= m * n
    k, n = np.where(opposite, m - k + 1, k), np.where(opposite, total - n, n)
    possible = k <= np.minimum(m, n)
    tail = np.zeros(len(cases))
    tail[possible] = _falling_sum(k[possible], m[possible], n[possible], total)
    return np.where(opposite, 1 - tail, tail).clip(0, 1)[case_of]


def _falling_sum(k: Counts, marked: Counts, drawn: Counts, total: int) -> Floats:
    first = _log_probability(k, marked, drawn, total)
    sums, terms, live = np.ones(len(k)), np.ones(len(k)), np.arange(len(k))
    while len(live):
        terms *= (marked - k) * (drawn - k) / ((k + 1) * (total - marked - drawn + k + 1))
        sums[live] += terms
        going = np.flatnonzero(terms > _NEGLIGIBLE)
        live, terms = live[going], terms[going]
        k, marked, drawn = k[going] + 1, marked[going], drawn[going]
    return np.exp(first + np.log(sums))


@lru_cache(maxsize=1024)
def fisher_p_values(marked: int, drawn: int, total: int) -> Floats:
    """The two-sided p-value of each possible overlap, indexed by overlap."""
    lowest = max(0, marked + drawn - total)
    overlaps = np.arange(lowest, min(marked, drawn) + 1)
    chances = np.exp(_log_probability(overlaps, marked, drawn, total))
    rising = np.sort(chances)
    no_likelier = np.searchsorted(rising, chances * _SAME_PROBABILITY, side="right")
    sums = rising.cumsum()
    return np.concatenate([np.zeros(lowest), sums[no_likelier - 1] / sums[-1]])


def false_discovery_rates(rising: Floats, n_tests: int) -> Floats:
    """Benjamini-Hochberg along the last axis, for sorted p-values. Tests left out have p = 1."""
    scaled = rising * (n_tests / np.arange(1, rising.shape[-1] + 1))
    rates: Floats = np.minimum.accumulate(scaled[..., ::-1], axis=-1)[..., ::-1].clip(max=1)
    return rates


def _log_probability(k: Counts, marked: Counts | int, drawn: Counts | int, total: int) -> Floats:
    log_factorial = _log_factorials(total)

    def log_choose(n: Counts | int, r: Counts | int) -> Floats:
        return np.asarray(log_factorial[n] - log_factorial[n - r] - log_factorial[r])

    return log_choose(marked, k) + log_choose(total - marked, drawn - k) - log_choose(total, drawn)


@lru_cache(maxsize=16)
def _log_factorials(largest: int) -> Floats:
    return np.fromiter(map(lgamma, range(1, largest + 2)), np.float64)
