"""The network over each set of samples, side by side, as in the CCS paper's Figure 5."""

from textwrap import fill

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from bicmine.networks.coexpression import MAX_NEIGHBOURS, Nodes, Over, choose_nodes
from bicmine.networks.layout import RING_GENES
from bicmine.plots import style
from bicmine.plots.style import LABEL, SMALL, label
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
    height, width = (6.2, 5.6) if over else (4.2, 10.5)
    if nodes.notes:
        title += "\n" + fill(f"({'; '.join(nodes.notes)})", int(width * 14))
    figure = style.new_figure(title, height, width)
    for axes, view in zip(figure.subplots(1, len(views), squeeze=False)[0], views, strict=True):
        _panel(axes, nodes, view)

    groups = ["neighbour", *(f"bicluster {rank:,}" for rank in nodes.ranks), "in both"]
    handles = [
        Line2D([], [], ls="", marker=shape, ms=4, mfc=colour, mec=style.BLACK, mew=0.5)
        for bits, (colour, shape) in _LOOKS.items()
        if bits in nodes.membership
    ]
    names = [groups[bits] for bits in _LOOKS if bits in nodes.membership]
    handles += [Line2D([], [], color=colour, linewidth=1) for colour in style.BY_SIGN.values()]
    names += [f"r > {nodes.threshold:g}", f"r < −{nodes.threshold:g}"]
    figure.legend(
        handles, names, loc="outside lower center", ncols=6, fontsize=SMALL, frameon=False
    )
    return figure


def _panel(axes: Axes, nodes: Nodes, over: Over) -> None:
    sources, targets, r = nodes.edges(over)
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
        linewidths=0.5 if len(r) < 500 else 0.3,
        alpha=float(np.clip(9 / np.sqrt(len(r) + 1), 0.06, 0.7)),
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
