"""A dot plot of a bicluster's leading terms."""

from textwrap import fill

import numpy as np
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from bicmine.enrichment.table import ENRICHED_FDR
from bicmine.errors import InputError
from bicmine.plots import style
from bicmine.plots.style import LABEL, SMALL, label, tidy
from bicmine.printable import printable
from bicmine.result import Result

_TERMS = 15
_LARGEST_DOT = 130  # square points
_ROW_INCHES = 0.24


def dot_plot(result: Result, rank: int) -> Figure:
    if not result.enrichments:
        raise InputError("no gene-set library has been applied to this result: apply one first")
    terms = result.enrichment_of(rank, genes=False)
    n_enriched = sum(term["fdr"] < ENRICHED_FDR for term in terms)
    terms = sorted(terms, key=lambda term: term["fdr"])[:_TERMS]
    warnings = [w for each in result.enrichments if (w := each.background.report["warning"])]
    telling = len(warnings) < len(result.enrichments)
    note = f"terms at FDR < {ENRICHED_FDR}: {n_enriched:,}" if telling else None
    height = max(len(terms), 7) * _ROW_INCHES + 0.9 + 0.3 * len(warnings)
    figure = style.new_figure(style.title_of(result, rank, note), height if terms else 1.2)
    if not terms and not warnings:
        warnings = ["no tested term holds any of its genes"]
    if warnings:
        text = "\n".join(fill(printable(f"Note: {warning}."), 130) for warning in warnings)
        figure.supxlabel(text, fontsize=SMALL, x=0.01, ha="left")
    if not terms:
        return figure

    fdr, overlap, fold = (np.array([t[name] for t in terms]) for name in ("fdr", "overlap", "fold"))
    x, y = -np.log10(fdr.clip(min=1e-300)), np.arange(len(terms))
    cut, area = -np.log10(ENRICHED_FDR), _LARGEST_DOT / overlap.max()
    axes = figure.subplots()
    axes.hlines(y, 0, x, color=style.PALE, linewidth=0.7, zorder=1)
    dots = axes.scatter(x, y, overlap * area, fold, cmap="viridis_r", ec=style.BLACK, lw=0.4)
    dots.set_clip_on(False)
    line = axes.axvline(cut, color=style.GREY, linewidth=0.7, linestyle="--", zorder=0)
    names = [term["term"] for term in terms]
    if len(result.enrichments) > 1:
        names = [f"{term['term']} [{label(term['library'], 16)}]" for term in terms]
    axes.set_yticks(y, [fill(label(name, 110), 62) for name in names], linespacing=0.95)
    axes.set(xlim=(0, 1.08 * max(x.max(), cut)), ylim=(len(terms) - 0.4, -0.6))
    axes.set_xlabel("−log₁₀ FDR", fontsize=LABEL)
    tidy(axes, "left", "bottom")
    axes.spines["left"].set_position(("outward", 8))  # clear of the dots at an FDR of 1

    key = figure.colorbar(dots, cax=axes.inset_axes((1.07, 0.58, 0.04, 0.4)))
    key.set_label("fold enrichment", fontsize=SMALL)
    tidy(key.ax)
    counts = sorted({int(n) for n in (overlap.min(), np.median(overlap), overlap.max())})
    sizes = [Line2D([], [], ls="", marker="o", ms=(n * area) ** 0.5, c=style.GREY) for n in counts]
    axes.legend(
        [*sizes, line],
        [*(f"{n:,} gene{'s' * (n > 1)}" for n in counts), f"FDR {ENRICHED_FDR}"],
        loc="lower left",
        bbox_to_anchor=(1.02, 0),
        fontsize=SMALL,
        frameon=False,
        labelspacing=1.2,
    )
    return figure
