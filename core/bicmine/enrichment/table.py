"""One library's enrichment of one job, as it is stored with the result."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bicmine.archive import Arrays, under, within
from bicmine.biclusters import Biclusters
from bicmine.enrichment.background import HIT, Background, Hits
from bicmine.ragged import Indices, Ragged, genes_of

ENRICHED_FDR = 0.01  # the paper's cut
KEPT_FDR = 0.05
KEPT_BEST = 50

_CELLS_AT_ONCE = 1 << 18  # biclusters × terms


@dataclass(frozen=True, eq=False)
class Enrichment:
    """The bicluster at `positions[i]` has the terms `hits[offsets[i]:offsets[i + 1]]`.

    `source` names the library's files, for the manifest.
    """

    background: Background
    source: dict[str, Any]
    positions: Indices
    offsets: NDArray[np.int64]
    hits: Hits

    @classmethod
    def compute(
        cls,
        background: Background,
        source: dict[str, Any],
        biclusters: Biclusters,
        positions: Indices,
    ) -> "Enrichment":
        step = _CELLS_AT_ONCE // max(len(background.terms), 1024) + 1
        kept = [
            _worth_keeping(hits).copy()
            for start in range(0, len(positions), step)
            for hits in background.test(genes_of(biclusters, positions[start : start + step]))
        ]
        offsets = np.cumsum([0, *map(len, kept)], dtype=np.int64)
        hits = np.concatenate([np.empty(0, HIT), *kept])
        return cls(background, source, positions, offsets, hits)

    @property
    def library(self) -> str:
        return str(self.background.report["library"])

    def hits_of(self, biclusters: Biclusters, position: int, *, all_terms: bool = False) -> Hits:
        """A bicluster's kept terms, or all with a hit. What is not stored is tested now."""
        place = np.searchsorted(self.positions, position)
        if not all_terms and place < len(self.positions) and self.positions[place] == position:
            return self.hits[self.offsets[place] : self.offsets[place + 1]]
        [hits] = self.background.test(genes_of(biclusters, np.array([position])))
        return hits if all_terms else _worth_keeping(hits)

    def describe(
        self, hits: Hits, genes: Indices, names: NDArray[np.object_] | None
    ) -> list[dict[str, Any]]:
        """One bicluster's hits as JSON objects; with their genes, if `names` has the ids."""
        background, library = self.background, self.library
        drawn = int(np.count_nonzero(background.universe[genes]))
        total = background.report["universe_genes"]
        sizes = background.term_sizes[hits["term"]].tolist()
        objects = [
            {
                "library": library,
                "term": background.terms[term],
                "description": background.descriptions[term],
                "overlap": overlap,
                "term_genes": size,
                "bicluster_genes": drawn,
                "fold": overlap * total / (size * drawn),
                "p_value": p_value,
                "fdr": fdr,
            }
            for (term, overlap, p_value, fdr), size in zip(hits.tolist(), sizes, strict=True)
        ]
        if names is not None:
            for entry, shared in zip(objects, self._shared(hits, genes).lists(names), strict=True):
                entry["genes"] = shared
        return objects

    def _shared(self, hits: Hits, genes: Indices) -> Ragged:
        hit_of = np.full(len(self.background.terms), -1)
        hit_of[hits["term"]] = np.arange(len(hits))
        terms = self.background.terms_of.take(genes)
        owners = hit_of[terms.indices]
        return Ragged.from_pairs(owners[owners >= 0], genes[terms.owners[owners >= 0]], len(hits))

    @cached_property
    def enriched(self) -> tuple[Indices, Hits]:
        """The hits that pass the paper's cut, and the position of each one's bicluster."""
        passing = self.hits["fdr"] < ENRICHED_FDR
        return np.repeat(self.positions, np.diff(self.offsets))[passing], self.hits[passing]

    def summary(self) -> dict[str, Any]:
        """The match report and the paper's two figures, which are null if they would mislead."""
        owners, _ = self.enriched
        tested, enriched = len(self.positions), len(set(owners.tolist()))
        telling = tested and not self.background.report["warning"]
        return {
            **self.background.report,
            "fdr_cut": ENRICHED_FDR,
            "tested_biclusters": tested,
            "enriched_biclusters": enriched,
            "mean_enriched_terms": len(owners) / tested if telling else None,
            "enriched_share": enriched / tested if telling else None,
        }

    def to_parts(self) -> tuple[dict[str, Any], Arrays]:
        background = self.background
        facts = {name: getattr(background, name) for name in ("report", "terms", "descriptions")}
        arrays = {name: getattr(self, name) for name in ("positions", "offsets", "hits")}
        arrays |= {"term_sizes": background.term_sizes, "universe": background.universe}
        arrays |= under("terms_of", vars(background.terms_of))
        return {"background": facts, "source": self.source}, arrays

    @classmethod
    def from_parts(cls, facts: dict[str, Any], arrays: Arrays) -> "Enrichment":
        background = Background(
            **facts["background"],
            term_sizes=arrays["term_sizes"],
            terms_of=Ragged(**within("terms_of", arrays)),
            universe=arrays["universe"],
        )
        stored = (arrays[name] for name in ("positions", "offsets", "hits"))
        return cls(background, facts["source"], *stored)


def _worth_keeping(hits: Hits) -> Hits:
    return hits[: max(KEPT_BEST, int(np.count_nonzero(hits["fdr"] <= KEPT_FDR)))]
