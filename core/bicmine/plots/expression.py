"""A bicluster's values, with its own samples beside the others: as a heatmap, and as profiles."""

from dataclasses import dataclass
from functools import partial
from typing import Any

import numpy as np
from matplotlib import colormaps
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import Colormap, ListedColormap, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.patches import Patch
from matplotlib.patheffects import withStroke

from bicmine.heatmaps import Arrangement, Track, arrange
from bicmine.plots import style
from bicmine.plots.style import LABEL, SMALL, label, tidy
from bicmine.result import Result
from bicmine.significance import Floats

_NAMED_GENES = 70
_SAMPLES_PER_INCH = 12  # the most that can be named
_ROW_INCHES, _TRACK_INCHES, _KEY_INCHES = 0.11, 0.13, 0.15
_SWATCH_INCHES = 0.21  # a legend entry's width, less its text
_LONGEST_CATEGORY = 60
_Z_LIMIT = 2.5
_PROFILE_GENES = 150
_MEAN_LINES: dict[int, Any] = {1: {"color": "#6b2f00"}, -1: {"color": "#003a5c", "ls": (0, (3, 1))}}

_Entry = tuple[str, Any]  # of a legend: a name and its colour


@dataclass(frozen=True)
class _Side:
    """A panel. `names` is empty if the samples' names would not fit."""

    heading: str
    samples: slice
    inches: float
    names: list[str]

    @property
    def count(self) -> int:
        return int(self.samples.stop - self.samples.start)


def heatmap(result: Result, rank: int) -> Figure:
    """Laid out in inches, since a layout engine cannot keep the thin tracks next to the cells."""
    shown = arrange(result, rank)
    n_genes, n_tracks = len(shown.genes), len(shown.tracks)
    genes = [label(gene) for gene in shown.genes] if n_genes <= _NAMED_GENES else []
    columns = [label(track.column) for track in shown.tracks]
    left = 0.15 + max(0.2, style.inches_of([*genes, *columns]))
    sides = _sides(shown, style.PAGE_INCHES - left - 0.65)
    body = float(np.clip(n_genes * _ROW_INCHES, 0.8, 6.2)) if genes else 5
    top = 0.55 + n_tracks * _TRACK_INCHES
    keys = top + body + 0.12 + max(0.12, *(style.inches_of(side.names) for side in sides))
    strips, legend = [], []
    for column, track in zip(columns, shown.tracks, strict=True):
        strip, entries = _track_colours(track)
        strips.append(strip)
        for at, line in enumerate(_wrapped(entries, style.PAGE_INCHES - left - 0.1)):
            legend.append(("" if at else column, line))
    height = keys + len(legend) * _KEY_INCHES + 0.08
    figure = style.new_figure(style.title_of(result, rank, shown.note), height, layout="none")
    box = partial(style.box, figure)

    colours: Colormap
    if shown.binary:
        cells, colours, limits = shown.values, ListedColormap(["#eeeeee", style.BLUE]), (-0.5, 1.5)
    else:
        cells, colours, limits = shown.z, colormaps["RdBu_r"], (-_Z_LIMIT, _Z_LIMIT)
    scale = {"cmap": colours.with_extremes(bad=style.GREY), "vmin": limits[0], "vmax": limits[1]}
    for row, (heading, line) in enumerate(legend):
        _legend_line(box(left, keys + row * _KEY_INCHES, 1, _KEY_INCHES), heading, line)
    x = left
    for side in sides:
        first = side is sides[0]
        for row, strip in enumerate(strips):
            axes = box(x, 0.5 + row * _TRACK_INCHES, side.inches, _TRACK_INCHES - 0.02)
            _show(axes, strip[None, side.samples], [columns[row]] if first else [])
        middle = (x + side.inches / 2) / style.PAGE_INCHES
        figure.text(middle, 1 - 0.45 / height, side.heading, fontsize=LABEL, ha="center")
        axes = box(x, top, side.inches, body)
        image = _show(axes, cells[:, side.samples], genes if first else [], **scale)
        _name_samples(axes, side)
        if 0 < (rising := int((shown.signs > 0).sum())) < n_genes:
            axes.axhline(rising - 0.5, color=style.BLACK, linewidth=0.6)
        if first and not genes:
            axes.set_ylabel(f"{n_genes:,} genes", fontsize=LABEL)
        x += side.inches + 0.06

    key = figure.colorbar(image, cax=box(x + 0.05, top, 0.1, min(body, 1.1)))
    key.set_ticks([0, 1] if shown.binary else [-2, 0, 2])
    key.set_label("value" if shown.binary else "z-score of each gene", fontsize=SMALL)
    tidy(key.ax)
    return figure


def profiles(result: Result, rank: int) -> Figure:
    shown = arrange(result, rank, max_genes=_PROFILE_GENES)
    sides = _sides(shown, style.PAGE_INCHES - 0.7)
    widths = [side.inches for side in sides]
    figure = style.new_figure(style.title_of(result, rank, shown.note), 3.2)
    [panels] = figure.subplots(1, len(sides), sharey=True, width_ratios=widths, squeeze=False)
    opacity = float(np.clip(2 / np.sqrt(len(shown.genes)), 0.12, 0.5))
    for axes, side in zip(panels, sides, strict=True):
        for sign, colour in style.BY_SIGN.items():
            if not len(lines := shown.z[shown.signs == sign, side.samples]):
                continue
            x = np.broadcast_to(np.arange(lines.shape[1]), lines.shape)
            points = list(np.stack([x, lines], axis=-1))
            axes.add_collection(LineCollection(points, colors=colour, lw=0.4, alpha=opacity))
            mean = np.ma.masked_invalid(lines).mean(axis=0)
            mixed = len(lines) < len(shown.genes)
            kind = ("that rise together" if sign > 0 else "that go against them") if mixed else ""
            name = f"mean of {len(lines):,} genes {kind}"
            marker = "o" if len(mean) == 1 else ""
            [line] = axes.plot(mean, lw=1.2, marker=marker, label=name, **_MEAN_LINES[sign])
            line.set_path_effects([withStroke(linewidth=2.2, foreground="white")])
        axes.set_title(side.heading, fontsize=LABEL, pad=3)
        axes.set_xlim(-0.5, side.count - 0.5)
        axes.axhline(0, color=style.GREY, linewidth=0.4, zorder=0)
        tidy(axes, "left", "bottom")
        _name_samples(axes, side)
    panels[0].set_ylabel("z-score of each gene", fontsize=LABEL)
    handles, names = panels[0].get_legend_handles_labels()
    figure.legend(
        handles, names, loc="outside lower center", ncols=2, fontsize=SMALL, frameon=False
    )
    return figure


def _sides(shown: Arrangement, inches: float) -> list[_Side]:
    """The two panels share `inches` by their samples, but a few samples still get room."""
    inside, total = shown.n_inside, len(shown.samples)
    share = 1 if inside == total else float(np.clip(inside / total, 0.15, 0.85))
    sides = []
    for heading, samples, wide in (
        ("Its samples", slice(0, inside), share * inches),
        ("Other samples", slice(inside, total), (1 - share) * inches),
    ):
        if ids := shown.samples[samples]:
            fit = len(ids) <= wide * _SAMPLES_PER_INCH
            sides.append(_Side(heading, samples, wide, [label(id, 16) for id in ids if fit]))
    return sides


def _show(axes: Axes, cells: Floats, rows: list[str], **scale: Any) -> Any:
    # SVG and PDF keep an image with no interpolation at one pixel a cell.
    image = axes.imshow(cells, aspect="auto", interpolation="none", **scale)
    axes.set_xticks([])
    axes.set_yticks(range(len(rows)), rows)
    tidy(axes)
    axes.tick_params(length=0)
    return image


def _name_samples(axes: Axes, side: _Side) -> None:
    axes.set_xticks(range(len(side.names)), side.names, rotation=90)
    if not side.names:
        axes.set_xlabel(f"{side.count:,} samples", fontsize=SMALL)


def _track_colours(track: Track) -> tuple[Floats, list[_Entry]]:
    """Each sample's colour in the track, white if unknown, and the legend."""
    entries: list[_Entry]
    if track.categories is None:
        numbers = np.array(track.values, np.float64)
        low, high = np.nanmin(numbers), np.nanmax(numbers)
        shades = colormaps["viridis"].with_extremes(bad="white")
        colours = shades((numbers - low) / (high - low or 1))
        entries = [(f"{low + at * (high - low):.3g}", shades(at)) for at in (0.0, 0.5, 1.0)]
    else:
        named = sorted(track.categories[: len(style.CATEGORIES)])
        colour_of: dict[str | None, Any] = dict(zip(named, style.CATEGORIES, strict=False))
        entries = [(label(name, _LONGEST_CATEGORY), colour_of[name]) for name in named]
        if rare := len(track.categories) - len(named):
            entries.append((f"{rare:,} more", style.PALE))
        colour_of[None] = "white"
        colours = to_rgba_array([colour_of.get(value, style.PALE) for value in track.values])
    return np.asarray(colours), entries


def _wrapped(entries: list[_Entry], inches: float) -> list[list[_Entry]]:
    """The entries in lines of at most this width."""
    lines: list[list[_Entry]] = []
    free = 0.0
    for entry in entries:
        if (wide := style.inches_of([entry[0]]) + _SWATCH_INCHES) > free:
            lines.append([])
            free = inches
        lines[-1].append(entry)
        free -= wide
    return lines


def _legend_line(key: Axes, heading: str, entries: list[_Entry]) -> None:
    key.set_xticks([])
    key.set_yticks([0.5], [heading])
    tidy(key)
    key.tick_params(length=0)
    key.legend(
        [Patch(color=colour) for _, colour in entries],
        [name for name, _ in entries],
        loc="center left",
        ncols=len(entries),
        fontsize=SMALL,
        frameon=False,
        borderaxespad=0,
        columnspacing=1,
        handlelength=0.9,
        handletextpad=0.4,
    )
