"""What the figures share: a journal's page width, small type, and colours safe for every reader."""

from io import BytesIO
from typing import Any, Literal

from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.textpath import text_to_path

from bicmine.plots.rendering import our_settings
from bicmine.printable import printable
from bicmine.result import Result

PAGE_INCHES = 7.2
TITLE, LABEL, SMALL = 9, 7.5, 6  # points
_SCREEN_DOTS_PER_INCH = 130
_HINTING = 1.06  # how much wider text can be when it is fitted to a screen's pixels

# Okabe and Ito's palette.
BLUE, ORANGE, GREEN, PURPLE = "#0072b2", "#e69f00", "#009e73", "#cc79a7"
SKY, VERMILION, YELLOW, BLACK = "#56b4e9", "#d55e00", "#f0e442", "#222222"
CATEGORIES = [BLUE, ORANGE, GREEN, PURPLE, SKY, VERMILION, YELLOW, BLACK]
GREY, PALE = "#999999", "#dddddd"
BY_SIGN = {1: VERMILION, -1: BLUE}


class _Figure(Figure):
    """Keeps its text editable whoever saves it, and shows in a notebook without pyplot."""

    def savefig(self, *arguments: Any, **keywords: Any) -> None:
        with our_settings():
            super().savefig(*arguments, **keywords)

    def _repr_png_(self) -> bytes:
        self.savefig(file := BytesIO(), format="png", dpi=_SCREEN_DOTS_PER_INCH)
        return file.getvalue()


def new_figure(
    title: str,
    height: float,
    width: float = PAGE_INCHES,
    layout: Literal["constrained", "none"] = "constrained",
) -> Figure:
    figure = _Figure(figsize=(width, height), facecolor="white")
    figure.set_layout_engine(layout)
    heading = figure.suptitle(title, fontsize=TITLE, x=0.01, ha="left")
    if layout == "none":
        heading.set_y(1 - 0.06 / height)
    return figure


def box(figure: Figure, x: float, y: float, wide: float, high: float) -> Axes:
    """Axes placed in inches from the figure's top left corner."""
    width, height = figure.get_size_inches()
    return figure.add_axes((x / width, 1 - (y + high) / height, wide / width, high / height))


def inches_of(labels: list[str]) -> float:
    """The width of the widest label, in small type."""
    font = FontProperties(size=SMALL)
    sizes = (text_to_path.get_text_width_height_descent(text, font, False) for text in labels)
    return max((width for width, _, _ in sizes), default=0) / 72 * _HINTING


def title_of(result: Result, rank: int, note: str | None = None) -> str:
    [record] = result.records([rank], genes=False, enrichment=False)
    title = f"Bicluster {rank:,}: {record['n_genes']:,} genes × {record['n_samples']:,} samples"
    return f"{title} ({note})" if note else title


def label(text: str, longest: int = 24) -> str:
    """A user's text, cut in the middle if it is long: ids often differ only at their ends."""
    if len(text) > longest:
        text = f"{text[: longest - longest // 2 - 1]}…{text[-(longest // 2) :]}"
    return printable(text)


def tidy(axes: Axes, *spines: str) -> None:
    """Small ticks, and only the named spines."""
    axes.tick_params(labelsize=SMALL, length=2, width=0.5, pad=2)
    for name, spine in axes.spines.items():
        spine.set(visible=name in spines, linewidth=0.5)
