"""A job at a glance: how its leading biclusters overlap, their sizes, and what each means."""

import re
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from bicmine.errors import InputError
from bicmine.plots import style
from bicmine.plots.style import LABEL, SMALL, label, tidy
from bicmine.printable import printable
from bicmine.ragged import Ragged, genes_of, samples_of
from bicmine.result import Result
from bicmine.significance import Floats

_BICLUSTERS = 30
_LEFT, _TOP, _GAP, _BAR = 0.55, 0.35, 0.12, 0.5  # inches
_GO_ID = re.compile(r" \(GO:\d+\)$")


def overlaps(result: Result) -> Figure:
    if not len(result):
        raise InputError("the result has no biclusters to draw")
    ranks = result.select(representative=True)
    kind = "biclusters" if len(ranks) == len(result) else "representative biclusters"
    title = f"The first {_BICLUSTERS} of" if len(ranks) > _BICLUSTERS else "Overlaps of"
    title = f"{title} {len(ranks):,} {kind.removesuffix('s' * (len(ranks) == 1))}"
    ranks = ranks[:_BICLUSTERS]
    side = float(np.clip(0.095 * len(ranks), 1.9, None))
    taken = _LEFT + side + 2 * (_GAP + _BAR) + 0.14
    records = result.records(ranks, genes=False, enrichment=False)
    meanings = [_meaning(record, style.PAGE_INCHES - taken) for record in records]
    width = taken + style.inches_of(meanings)
    figure = style.new_figure(title, _TOP + side + 0.85, width, layout="none")
    square = style.box(figure, _LEFT, _TOP, side, side)
    rows, below = np.arange(len(ranks)), np.tri(len(ranks), k=-1, dtype=np.bool_)

    for column, (unit, members_of, half, shades, colour) in enumerate(
        [
            ("genes", genes_of, below, "Blues", style.BLUE),
            ("samples", samples_of, below.T, "Oranges", style.VERMILION),
        ]
    ):
        members = members_of(result.biclusters, ranks - 1)
        shared = np.ma.masked_array(_jaccard(members), ~half)
        image = square.imshow(
            shared, colormaps[shades], vmin=0, vmax=1, aspect="auto", interpolation="none"
        )
        cax = style.box(figure, _LEFT + column * 0.58 * side, _TOP + side + 0.42, 0.42 * side, 0.07)
        key = figure.colorbar(image, cax=cax, orientation="horizontal", ticks=[0, 0.5, 1])
        key.set_label(f"Jaccard of {unit}", fontsize=SMALL)
        tidy(key.ax)

        bars = style.box(figure, _LEFT + side + _GAP + column * (_GAP + _BAR), _TOP, _BAR, side)
        bars.barh(rows, members.sizes, height=0.7, color=colour)
        bars.set(ylim=(len(ranks) - 0.5, -0.5), yticks=[])
        bars.xaxis.set_major_locator(MaxNLocator(2, integer=True))
        bars.set_xlabel(unit, fontsize=LABEL)
        tidy(bars, "bottom")

    bars.set_yticks(rows, meanings)
    bars.tick_params("y", length=0, labelleft=False, labelright=True, pad=4)
    square.plot([-0.5, len(ranks) - 0.5], [-0.5, len(ranks) - 0.5], color=style.GREY, lw=0.5)
    square.set_xticks(rows, map(str, ranks), rotation=90 * int(ranks.max() > 99 or len(ranks) > 15))
    square.set_yticks(rows, map(str, ranks))
    square.set_ylabel("rank", fontsize=LABEL)
    tidy(square, *square.spines)
    return figure


def _meaning(record: dict[str, Any], inches: float) -> str:
    """The leading term and phenotype. The longer loses its end, so a "seldom" is never lost."""
    column, colon, value = (record["phenotype"] or "").partition(": ")
    term = _GO_ID.sub("", "".join(record["leading_terms"][:1]))
    parts = [printable(part) for part in (term, label(column, 16) + colon + value) if part]
    for most in range(80, 0, -2):
        text = " · ".join(part if len(part) <= most else f"{part[: most - 1]}…" for part in parts)
        if style.inches_of([text]) <= inches:
            break
    return text


def _jaccard(members: Ragged) -> Floats:
    held = np.zeros((len(members), members.indices.max() + 1))
    held[members.owners, members.indices] = 1
    shared = held @ held.T
    return np.asarray(shared / (members.sizes + members.sizes[:, None] - shared))
