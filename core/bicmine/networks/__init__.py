"""The condition-dependent co-expression network of one or two biclusters."""

from bicmine.networks.coexpression import MAX_GENES, MAX_NEIGHBOURS, Over, network
from bicmine.networks.graphml import graphml

__all__ = ["MAX_GENES", "MAX_NEIGHBOURS", "Over", "graphml", "network"]
