"""Choose a figure by name, and turn it into an image file."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from io import BytesIO
from threading import RLock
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
_SETTINGS: dict[Any, Any] = {
    # "$" in an id is a dollar sign.
    "text.parse_math": False,
    "text.usetex": False,
    # Text that an illustrator can edit, and the same bytes every time.
    "svg.fonttype": "none",
    "pdf.fonttype": 42,
    "svg.hashsalt": "0",
}
_turn = RLock()


@contextmanager
def our_settings() -> Iterator[None]:
    """One thread at a time: matplotlib's settings and caches belong to the whole process."""
    with _turn:
        from matplotlib import rc_context

        with rc_context(_SETTINGS):
            yield


@our_settings()
def draw(
    result: Result,
    figure: str,
    rank: int = 1,
    *,
    other: int | None = None,
    over: Over | None = None,
) -> Figure:
    """`other` and `over` are for the network, which without `over` has a panel for each view."""
    from bicmine.plots import enrichment, expression, network, overview

    match figure:
        case "heatmap":
            return expression.heatmap(result, rank)
        case "profiles":
            return expression.profiles(result, rank)
        case "enrichment":
            return enrichment.dot_plot(result, rank)
        case "network":
            return network.panels(result, rank, other, over)
        case "overview":
            return overview.overlaps(result)
    raise InputError(f'there is no figure "{figure}": choose from {", ".join(FIGURES)}')


@our_settings()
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
    if format not in IMAGE_TYPES:
        raise InputError(f'there is no image format "{format}": choose {", ".join(IMAGE_TYPES)}')
    drawn, file = draw(result, figure, rank, other=other, over=over), BytesIO()
    drawn.savefig(file, format=format, dpi=_DOTS_PER_INCH, metadata=_UNDATED.get(format))
    return file.getvalue()
