"""The network over each set of samples, a panel each, as in the CCS paper's Figure 5."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from bicmine.networks.coexpression import MAX_NEIGHBOURS, Edges, Nodes, Over, choose_nodes
from bicmine.networks.layout import RING_GENES
from bicmine.plots import style
from bicmine.plots.style import LABEL, SMALL, TITLE, label
from bicmine.ragged import Indices
from bicmine.result import Result

_GENES = 120  # of each bicluster: more only darken the disc
_VECTOR_EDGES = 3000
# By membership. The shapes tell the groups apart without colour.
_LOOKS = {0: ("white", "o"), 1: (style.BLACK, "o"), 2: (style.GREEN, "s"), 3: (style.YELLOW, "D")}


def panels(result: Result, rank: int, other: int | None, over: Over | None) -> Figure:
    neighbours = MAX_NEIGHBOURS if over else MAX_NEIGHBOURS // 2
    nodes = choose_nodes(result, rank, other, _GENES, neighbours)
    pair = len(nodes.ranks) > 1
    views: list[Over] = [over] if over else ["inside", "other" if pair else "outside", "all"]
    title = f"Biclusters {rank:,} and {other:,}" if pair else style.title_of(result, rank)
    figure = style.new_figure(title, 6.2, 5.6) if over else style.new_figure(title, 7.6)
    cells = figure.subplots(1 if over else 2, 1 if over else 2, squeeze=False).ravel()
    edges = [nodes.edges(view) for view in views]
    most = max(len(r) for _, _, r in edges)
    for letter, axes, view, drawn in zip("ABC", cells, views, edges, strict=False):
        _panel(axes, nodes, view, drawn, most)
        if not over:
            axes.set_title(letter, loc="left", fontsize=TITLE, fontweight="bold")

    groups = ["neighbour", *(f"bicluster {rank:,}" for rank in nodes.ranks), "in both"]
    handles = [
        Line2D([], [], ls="", marker=shape, ms=4, mfc=colour, mec=style.BLACK, mew=0.5)
        for bits, (colour, shape) in _LOOKS.items()
        if bits in nodes.membership
    ]
    names = [groups[bits] for bits in _LOOKS if bits in nodes.membership]
    handles += [Line2D([], [], color=colour, linewidth=1) for colour in style.BY_SIGN.values()]
    names += [f"r > {nodes.threshold:g}", f"r < −{nodes.threshold:g}"]
    notes = "\n".join(f"{note.capitalize()}." for note in nodes.notes)
    key: dict[str, Any] = {"title": notes, "title_fontsize": SMALL, "frameon": False}
    if over:
        figure.legend(handles, names, loc="outside lower center", ncols=6, fontsize=SMALL, **key)
    else:
        cells[-1].legend(handles, names, loc="center", fontsize=LABEL, alignment="left", **key)
        cells[-1].set_axis_off()
    return figure


def _panel(axes: Axes, nodes: Nodes, over: Over, drawn: Edges, most: int) -> None:
    """Edges are as faint as the fullest panel's `most` need, so that the panels can be compared."""
    sources, targets, r = drawn
    whose = {
        "inside": f"Samples of bicluster {nodes.ranks[0]:,}",
        "other": f"Samples of bicluster {nodes.ranks[-1]:,}",
        "outside": "Other samples",
        "all": "All samples",
    }
    heading = f"{whose[over]} ({len(nodes.samples(over)):,}): {len(r):,} edge{'s' * (len(r) != 1)}"
    axes.set_title("\n".join(filter(None, [heading, nodes.caution(over)])), fontsize=LABEL)
    edges = LineCollection(
        list(np.stack([nodes.places[sources], nodes.places[targets]], axis=1)),
        colors=[style.BY_SIGN[1 if value > 0 else -1] for value in r],
        linewidths=0.5 if most < 500 else 0.3,
        alpha=float(np.clip(14 / np.sqrt(most + 1), 0.12, 0.7)),
        rasterized=len(r) > _VECTOR_EDGES,
        zorder=1,
    )
    axes.add_collection(edges)
    for bits, (colour, shape) in _LOOKS.items():
        group = np.flatnonzero(nodes.membership == bits)
        few = len(group) <= RING_GENES
        x, y = nodes.places[group].T
        axes.scatter(x, y, 14 if few else 7, colour, marker=shape, ec=style.BLACK, lw=0.4, zorder=2)
        if few and len(group) and (bits == 0 or len(nodes.ranks) == 1):
            _name_ring(axes, nodes, group)
    reach = np.abs(nodes.places).max() * (1.35 if axes.texts else 1.08)
    axes.set(xlim=(-reach, reach), ylim=(-reach, reach), aspect="equal")
    axes.set_axis_off()


def _name_ring(axes: Axes, nodes: Nodes, group: Indices) -> None:
    """Names point away from the centre, and none is upside down."""
    ids = nodes.result.gene_ids[nodes.genes[group]]
    for gene, (x, y) in zip(ids, nodes.places[group], strict=True):
        outward = 1 + 0.05 / np.hypot(x, y)
        axes.text(
            x * outward,
            y * outward,
            label(gene, 15),
            fontsize=SMALL - 1,
            rotation=np.degrees(np.arctan2(y, x)) + 180 * (x < 0),
            rotation_mode="anchor",
            ha="right" if x < 0 else "left",
            va="center",
            bbox={"facecolor": "white", "alpha": 0.7, "linewidth": 0, "pad": 0.3},
            in_layout=False,
        )
