"""Find a result's biclusters by gene, sample, term or free text, and sort them."""

from __future__ import annotations

from collections.abc import Callable
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import NDArray

from bicmine.enrichment.matching import find_id
from bicmine.errors import InputError

if TYPE_CHECKING:
    from bicmine.result import Result

Mask = NDArray[np.bool_]


def with_gene(result: Result, gene: str) -> Mask:
    place = find_id(gene, result.matrix.genes)
    return _none(result) if place is None else result.biclusters.with_gene(place)


def with_sample(result: Result, sample: str) -> Mask:
    place = find_id(sample, result.matrix.samples)
    return _none(result) if place is None else result.biclusters.with_sample(place)


def with_term(result: Result, term: str) -> Mask:
    """Enriched in the term with this name or description (often its id), in any letter case."""
    wanted = term.strip().casefold()
    return _enriched_in(result, lambda label: label == wanted)


def with_text(result: Result, text: str) -> Mask:
    """Holding the gene or sample of this id, or with the text in an enriched term or phenotype."""
    wanted = text.strip().casefold()
    found = _enriched_in(result, lambda label: wanted in label)
    for rank, phenotype in result.leading_phenotypes.items():
        found[rank - 1] |= wanted in phenotype.casefold()
    return found | with_gene(result, text) | with_sample(result, text)


def representatives(result: Result) -> Mask:
    """CCS reports no near-repeats to choose among, so each of its biclusters stands for itself."""
    return result.biclusters.scores.get("representative", ~_none(result)).astype(np.bool_)


def in_order(result: Result, positions: NDArray[np.intp], sort: str) -> NDArray[np.intp]:
    """Sort by a field, falling if it starts with "-". Ties go by rank, and nulls come last."""
    biclusters, field = result.biclusters, sort.removeprefix("-")
    keys: dict[str, Callable[[], NDArray[Any]]] = {
        "rank": lambda: positions,
        "n_genes": lambda: biclusters.n_genes[positions],
        "n_samples": lambda: biclusters.n_samples[positions],
        "area": lambda: (biclusters.n_genes * biclusters.n_samples)[positions],
    }
    if field not in keys and field not in biclusters.scores:
        choices = ", ".join([*keys, *biclusters.scores])
        raise InputError(f'cannot sort by "{field}": choose from {choices}')
    key = keys[field]() if field in keys else biclusters.scores[field][positions]
    if key.dtype.kind == "U":
        key = np.searchsorted(np.sort(np.unique_values(key)), key)
    key = key.astype(np.float64)
    return positions[np.argsort(-key if sort.startswith("-") else key, kind="stable")]


def _enriched_in(result: Result, matches: Callable[[str], bool]) -> Mask:
    found = _none(result)
    for enrichment in result.enrichments:
        labels = zip(enrichment.background.terms, enrichment.background.descriptions, strict=True)
        wanted = [matches(term.casefold()) or matches(about.casefold()) for term, about in labels]
        owners, hits = enrichment.enriched
        found[owners[np.array(wanted, np.bool_)[hits["term"]]]] = True
    return found


def _none(result: Result) -> Mask:
    return np.zeros(len(result), np.bool_)
