"""A library cut to one job's genes, and the test of gene lists against it."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bicmine.enrichment.matching import match_genes
from bicmine.libraries.library import Library
from bicmine.parameters import EnrichmentParameters
from bicmine.ragged import Ragged
from bicmine.significance import false_discovery_rates, upper_tail

HIT = np.dtype([("term", "<i4"), ("overlap", "<i4"), ("p_value", "<f8"), ("fdr", "<f8")])
Hits = NDArray[np.void]

_FEW_MATCHED = 0.1  # of the matrix's genes or the library's, whichever are fewer


@dataclass(frozen=True, eq=False)
class Background:
    """`terms` are those that are tested; gene g of the matrix is in those at `terms_of[g]`.

    `report` says, in JSON values, which library this was and how its genes matched.
    """

    report: dict[str, Any]
    terms: list[str]
    descriptions: list[str]
    term_sizes: NDArray[np.int64]
    terms_of: Ragged
    universe: NDArray[np.bool_]

    @classmethod
    def build(
        cls, library: Library, genes: list[str], parameters: EnrichmentParameters
    ) -> "Background":
        places, matched = match_genes(genes, library.genes, library.aliases)
        annotated = places >= 0
        row_of = np.full(library.n_genes, -1, np.int32)
        row_of[places[annotated]] = np.flatnonzero(annotated)
        rows = row_of[library.members.indices]
        terms, rows = library.members.owners[rows >= 0], rows[rows >= 0]

        sizes = np.bincount(terms, minlength=library.n_terms)
        tested = (sizes >= parameters.min_term_genes) & (sizes <= parameters.max_term_genes)
        wanted = tested[terms]
        terms_of = Ragged.from_pairs(rows[wanted], (tested.cumsum() - 1)[terms[wanted]], len(genes))
        universe = annotated | (parameters.universe == "searched")
        kept = np.flatnonzero(tested).tolist()
        report = {
            "library": library.name,
            "digest": library.digest,
            "library_terms": library.n_terms,
            "library_genes": library.n_genes,
            "searched_genes": len(genes),
            "matched": matched,
            "universe": parameters.universe,
            "universe_genes": int(universe.sum()),
            "tested_terms": len(kept),
            "warning": _warning(library, genes, int(annotated.sum()), len(kept), parameters),
        }
        names = [library.terms[term] for term in kept]
        descriptions = [library.descriptions[term] for term in kept]
        return cls(report, names, descriptions, sizes[tested], terms_of, universe)

    def test(self, gene_lists: Ragged) -> Iterator[Hits]:
        """For each list, every term that holds one of its genes, by rising p-value."""
        n_terms, n_lists = len(self.terms), len(gene_lists)
        overlaps = np.zeros((n_lists, n_terms), np.int32)
        drawn = np.zeros(n_lists, np.int64)
        for which in range(n_lists):
            genes = gene_lists[which]
            overlaps[which] = np.bincount(self.terms_of.take(genes).indices, minlength=n_terms)
            drawn[which] = np.count_nonzero(self.universe[genes])
        owners, terms = np.nonzero(overlaps)
        overlap = overlaps[owners, terms]
        total = self.report["universe_genes"]
        p_values = upper_tail(overlap, self.term_sizes[terms], drawn[owners], total)

        bounds = np.searchsorted(owners, np.arange(n_lists + 1))
        for which in range(n_lists):
            start, stop = bounds[which : which + 2]
            order = start + np.argsort(p_values[start:stop], kind="stable")
            hits = np.empty(len(order), HIT)
            hits["term"], hits["overlap"] = terms[order], overlap[order]
            hits["p_value"] = p_values[order]
            hits["fdr"] = false_discovery_rates(hits["p_value"], n_terms)
            yield hits


def _warning(
    library: Library, genes: list[str], matched: int, tested: int, parameters: EnrichmentParameters
) -> str | None:
    if genes and matched < _FEW_MATCHED * min(len(genes), library.n_genes):
        return (
            f'only {matched:,} of the {len(genes):,} searched genes are in "{library.name}", so it '
            f"cannot say what is enriched. The matrix has ids such as {', '.join(genes[:3])}, and "
            f"the library {', '.join(library.genes[:3])}: use one for the same species and kind "
            "of id"
        )
    if not tested:
        return (
            f'no term of "{library.name}" has {parameters.min_term_genes:,} to '
            f"{parameters.max_term_genes:,} of the searched genes, so none was tested: change "
            "min_term_genes or max_term_genes, or use another library"
        )
    return None
