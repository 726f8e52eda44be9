"""Match the matrix's gene ids to a library's: exactly, then loosely where that is unambiguous."""

import re
from collections import Counter
from collections.abc import Callable, Iterable, Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

_ENSEMBL_VERSION = re.compile(r"(ens[a-z]*\d+)\.\d+")


def without_version(gene: str) -> str:
    """The id without letter case, and without its version if it is Ensembl's."""
    folded = gene.casefold()
    versioned = _ENSEMBL_VERSION.fullmatch(folded)
    return versioned[1] if versioned else folded


def match_genes(
    genes: Sequence[str], known: Sequence[str], aliases: Mapping[str, int]
) -> tuple[NDArray[np.int32], dict[str, int]]:
    """Each gene's place in `known`, or -1, and how many matched in each way.

    No place is given twice. A loose match needs its key to be unique on both sides, so the fly's
    `dl` never stands in for `Dl` when either side has both.
    """
    place_of = {gene: place for place, gene in enumerate(known)}
    places = [place_of.get(gene, -1) for gene in genes]
    counts = {"exact": len(genes) - places.count(-1)}

    def accept(way: str, claims: Iterable[tuple[int, int | None]]) -> None:
        taken = set(places)
        free = [
            (row, place)
            for row, place in claims
            if place is not None and places[row] < 0 and place not in taken
        ]
        rivals = Counter(place for _, place in free)
        sole = [(row, place) for row, place in free if rivals[place] == 1]
        for row, place in sole:
            places[row] = place
        counts[way] = len(sole)

    accept("alias", ((row, aliases.get(gene)) for row, gene in enumerate(genes)))
    for way, key in (("case", str.casefold), ("version", without_version)):
        theirs = _by_unique_key(known, key)
        accept(way, ((row, theirs.get(name)) for name, row in _by_unique_key(genes, key).items()))
    return np.array(places, np.int32), counts


def find_id(wanted: str, ids: Sequence[str]) -> int | None:
    """The place of one id that a user typed, by the same rules."""
    if wanted in ids:
        return ids.index(wanted)
    for key in (str.casefold, without_version):
        if (place := _by_unique_key(ids, key).get(key(wanted.strip()))) is not None:
            return place
    return None


def _by_unique_key(ids: Sequence[str], key: Callable[[str], str]) -> dict[str, int]:
    keys = list(map(key, ids))
    counts = Counter(keys)
    return {name: place for place, name in enumerate(keys) if counts[name] == 1}
