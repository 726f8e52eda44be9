"""A bicluster's values, with its own samples beside the others: as a heatmap, and as profiles."""

from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.patches import Patch

from bicmine.heatmaps import Arrangement, Track, arrange
from bicmine.plots import style
from bicmine.plots.style import LABEL, SMALL, label, tidy
from bicmine.result import Result
from bicmine.significance import Floats

_NAMED_GENES = 70
_SAMPLES_PER_INCH = 12  # the most that can be named
_PLOT_INCHES = 5.8
_ROW_INCHES = 0.11
_Z_LIMIT = 2.5
_PROFILE_GENES = 150


def heatmap(result: Result, rank: int) -> Figure:
    shown = arrange(result, rank)
    n_genes, n_tracks = len(shown.genes), len(shown.tracks)
    sides, widths = _sides(shown)
    body = min(max(n_genes * _ROW_INCHES, 1.2), 6.5) if n_genes <= _NAMED_GENES else 5
    heights = [_ROW_INCHES] * n_tracks + [body] + [0.14] * n_tracks
    figure = style.new_figure(style.title_of(result, rank, shown.note), sum(heights) + 1.3)
    figure.set_layout_engine("constrained", h_pad=0.015, hspace=0, wspace=0)
    grid = figure.add_gridspec(len(heights), len(sides), height_ratios=heights, width_ratios=widths)

    if shown.binary:
        cells, colours, limits = shown.values, ListedColormap(["#f4f4f4", style.BLUE]), (-0.5, 1.5)
    else:
        cells, colours, limits = shown.z, colormaps["RdBu_r"], (-_Z_LIMIT, _Z_LIMIT)
    scale = {"cmap": colours.with_extremes(bad=style.GREY), "vmin": limits[0], "vmax": limits[1]}
    strips = [
        _track_colours(track, figure.add_subplot(grid[n_tracks + 1 + row, :]))
        for row, track in enumerate(shown.tracks)
    ]
    for column, ((heading, side), width) in enumerate(zip(sides, widths, strict=True)):
        stack = [figure.add_subplot(grid[row, column]) for row in range(n_tracks + 1)]
        stack[0].set_title(heading, fontsize=LABEL, pad=3)
        for axes, track, strip in zip(stack, shown.tracks, strips, strict=False):
            _show(axes, strip[None, side], [] if column else [label(track.column)])
        named = shown.genes if n_genes <= _NAMED_GENES and not column else []
        image = _show(stack[-1], cells[:, side], [label(gene) for gene in named], **scale)
        _name_samples(stack[-1], shown.samples[side], width)
        if 0 < (rising := int((shown.signs > 0).sum())) < n_genes:
            stack[-1].axhline(rising - 0.5, color=style.BLACK, linewidth=0.6)
        if not column and not named:
            stack[-1].set_ylabel(f"{n_genes:,} genes", fontsize=LABEL)

    share = min(1, 1.1 / body)
    key = figure.colorbar(image, cax=stack[-1].inset_axes((1.03, 1 - share, 0.1 / width, share)))
    key.set_ticks([0, 1] if shown.binary else [-2, 0, 2])
    key.set_label("value" if shown.binary else "z-score of each gene", fontsize=SMALL)
    tidy(key.ax)
    return figure


def profiles(result: Result, rank: int) -> Figure:
    shown = arrange(result, rank, max_genes=_PROFILE_GENES)
    sides, widths = _sides(shown)
    figure = style.new_figure(style.title_of(result, rank, shown.note), 3.2)
    [panels] = figure.subplots(1, len(sides), sharey=True, width_ratios=widths, squeeze=False)
    opacity = float(np.clip(2 / np.sqrt(len(shown.genes)), 0.12, 0.5))
    for axes, (heading, side), width in zip(panels, sides, widths, strict=True):
        for sign, colour in style.BY_SIGN.items():
            if not len(lines := shown.z[shown.signs == sign, side]):
                continue
            x = np.broadcast_to(np.arange(lines.shape[1]), lines.shape)
            points = list(np.stack([x, lines], axis=-1))
            axes.add_collection(LineCollection(points, colors=colour, lw=0.4, alpha=opacity))
            mean = np.ma.masked_invalid(lines).mean(axis=0)
            mixed = len(lines) < len(shown.genes)
            kind = ("that rise together" if sign > 0 else "that go against them") if mixed else ""
            name = f"mean of {len(lines):,} genes {kind}"
            dashes = "-" if sign > 0 else (0, (3, 1))
            marker = "o" if len(mean) == 1 else ""
            axes.plot(mean, color=colour, lw=1.5, linestyle=dashes, marker=marker, label=name)
        axes.set_title(heading, fontsize=LABEL, pad=3)
        axes.set_xlim(-0.5, len(shown.samples[side]) - 0.5)
        axes.axhline(0, color=style.GREY, linewidth=0.4, zorder=0)
        tidy(axes, "left", "bottom")
        _name_samples(axes, shown.samples[side], width)
    panels[0].set_ylabel("z-score of each gene", fontsize=LABEL)
    handles, names = panels[0].get_legend_handles_labels()
    figure.legend(
        handles, names, loc="outside lower center", ncols=2, fontsize=SMALL, frameon=False
    )
    return figure


def _sides(shown: Arrangement) -> tuple[list[tuple[str, slice]], list[float]]:
    """Each panel's heading and samples, and its width in inches. A few samples still get room."""
    inside, total = shown.n_inside, len(shown.samples)
    sides = [("Its samples", slice(inside)), ("Other samples", slice(inside, total))]
    if inside == total:
        return sides[:1], [_PLOT_INCHES]
    share = float(np.clip(inside / total, 0.15, 0.85))
    return sides, [share * _PLOT_INCHES, (1 - share) * _PLOT_INCHES]


def _show(axes: Axes, cells: Floats, rows: list[str], **scale: Any) -> Any:
    # SVG and PDF keep an image with no interpolation at one pixel a cell.
    image = axes.imshow(cells, aspect="auto", interpolation="none", **scale)
    axes.set_xticks([])
    axes.set_yticks(range(len(rows)), rows)
    tidy(axes)
    axes.tick_params(length=0)
    return image


def _name_samples(axes: Axes, samples: list[str], inches: float) -> None:
    if len(samples) <= inches * _SAMPLES_PER_INCH:
        axes.set_xticks(range(len(samples)), [label(sample, 16) for sample in samples], rotation=90)
    else:
        axes.set_xticks([])
        axes.set_xlabel(f"{len(samples):,} samples", fontsize=SMALL)


def _track_colours(track: Track, key: Axes) -> Floats:
    """Each sample's colour in the track, white if unknown. Draws the legend in `key`."""
    if track.categories is None:
        numbers = np.array(track.values, np.float64)
        low, high = np.nanmin(numbers), np.nanmax(numbers)
        shades = colormaps["viridis"].with_extremes(bad="white")
        colours = shades((numbers - low) / (high - low or 1))
        entries = [(f"{low + at * (high - low):.3g}", shades(at)) for at in (0.0, 0.5, 1.0)]
    else:
        commonest = sorted(track.categories[: len(style.CATEGORIES)])
        colour_of: dict[str | None, Any] = dict(zip(commonest, style.CATEGORIES, strict=False))
        entries = [(name, colour_of[name]) for name in commonest]
        if rare := len(track.categories) - len(commonest):
            entries.append((f"{rare:,} more", style.PALE))
        colour_of[None] = "white"
        colours = to_rgba_array([colour_of.get(value, style.PALE) for value in track.values])
    key.set_xticks([])
    key.set_yticks([0.5], [label(track.column)])
    tidy(key)
    key.tick_params(length=0)
    legend = key.legend(
        [Patch(color=colour) for _, colour in entries],
        [label(name, max(8, 110 // len(entries) - 4)) for name, _ in entries],
        loc="center left",
        ncols=len(entries),
        fontsize=SMALL,
        frameon=False,
        borderaxespad=0,
        columnspacing=1,
        handlelength=0.9,
        handletextpad=0.4,
    )
    legend.set_in_layout(False)
    return np.asarray(colours)
