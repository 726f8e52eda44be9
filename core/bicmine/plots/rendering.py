"""Choose a figure by name, and turn it into an image file."""

from __future__ import annotations

from io import BytesIO
from threading import Lock
from typing import TYPE_CHECKING, Any

from bicmine.errors import InputError

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from bicmine.networks import Over
    from bicmine.result import Result

FIGURES = ("heatmap", "profiles", "enrichment", "network", "overview")
IMAGE_TYPES = {"svg": "image/svg+xml", "png": "image/png", "pdf": "application/pdf"}

_DOTS_PER_INCH = 300
_UNDATED: dict[str, Any] = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}
# Text that an illustrator can edit, and the same bytes every time. matplotlib reads these from its
# global settings alone, so they are set while one figure is written, under a lock.
_WHILE_SAVING: dict[Any, Any] = {"svg.fonttype": "none", "svg.hashsalt": "0", "pdf.fonttype": 42}
_saving = Lock()


def draw(
    result: Result,
    figure: str,
    rank: int = 1,
    *,
    other: int | None = None,
    over: Over | None = None,
) -> Figure:
    """`other` and `over` are for the network, which without `over` has a panel for each view."""
    from matplotlib.text import Text

    from bicmine.plots import enrichment, expression, network, overview

    match figure:
        case "heatmap":
            drawn = expression.heatmap(result, rank)
        case "profiles":
            drawn = expression.profiles(result, rank)
        case "enrichment":
            drawn = enrichment.dot_plot(result, rank)
        case "network":
            drawn = network.panels(result, rank, other, over)
        case "overview":
            drawn = overview.overlaps(result)
        case _:
            raise InputError(f'there is no figure "{figure}": choose from {", ".join(FIGURES)}')
    for text in drawn.findobj(Text):
        text.set_parse_math(False)  # "$" in an id is a dollar sign
    return drawn


def render(
    result: Result,
    figure: str,
    rank: int = 1,
    format: str = "svg",
    *,
    other: int | None = None,
    over: Over | None = None,
) -> bytes:
    """The figure as a file in one of `IMAGE_TYPES`. Threads may call this at once."""
    from matplotlib import rc_context

    if format not in IMAGE_TYPES:
        raise InputError(f'there is no image format "{format}": choose {", ".join(IMAGE_TYPES)}')
    drawn, file = draw(result, figure, rank, other=other, over=over), BytesIO()
    with _saving, rc_context(_WHILE_SAVING):
        drawn.savefig(file, format=format, dpi=_DOTS_PER_INCH, metadata=_UNDATED.get(format))
    return file.getvalue()
