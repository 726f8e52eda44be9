"""Which terms of a gene-set library each bicluster is enriched in."""

from bicmine.enrichment.apply import enrich

__all__ = ["enrich"]
