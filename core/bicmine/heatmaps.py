"""A bicluster's values in the order in which they are drawn, for figures and for pages."""

from collections import Counter
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

from bicmine.ragged import Indices
from bicmine.result import Result
from bicmine.significance import Floats

MAX_GENES = 1000
MAX_SAMPLES = 1000  # on each side
MAX_TRACKS = 5


@dataclass(frozen=True, eq=False)
class Track:
    """A column of the sample sheet. `categories` is None for numbers.

    The commonest among the bicluster's samples come first, since only the first few get a colour.
    """

    column: str
    values: list[Any]
    categories: list[str] | None


@dataclass(frozen=True, eq=False)
class Arrangement:
    """Genes by sign, and the bicluster's `n_inside` samples before the others.

    `z` is each gene's z-score over all samples. `binary` says that every value is 0 or 1.
    """

    genes: list[str]
    signs: NDArray[np.int8]
    samples: list[str]
    n_inside: int
    values: Floats
    z: Floats
    binary: bool
    tracks: list[Track]
    note: str | None


def heatmap(result: Result, rank: int, *, max_genes: int = MAX_GENES) -> dict[str, Any]:
    """The arrangement in JSON values. A missing cell is null."""
    shown = arrange(result, rank, max_genes=max_genes)

    def cells(values: Floats) -> Any:
        return np.where(np.isnan(values), np.array(None), values).tolist()

    return vars(shown) | {
        "signs": shown.signs.tolist(),
        "values": cells(shown.values),
        "z": cells(shown.z.round(3)),
        "tracks": [vars(track) for track in shown.tracks],
    }


def arrange(result: Result, rank: int, *, max_genes: int = MAX_GENES) -> Arrangement:
    """Samples go by the genes' shared profile, so that a pattern shows as a gradient."""
    [position] = result.positions([rank]).tolist()
    biclusters, n_samples = result.biclusters, len(result.matrix.samples)
    genes, signs = biclusters.genes_of(position), biclusters.signs_of(position)
    rows = evenly(np.argsort(-signs, kind="stable"), max_genes)
    values, signs = result.matrix.dense(genes[rows]), signs[rows]
    z = _z_scores(values)
    aligned = np.nan_to_num(z) * signs[:, None]
    inside = biclusters.samples_of(position)
    by_profile = np.argsort(-aligned.mean(axis=0), kind="stable")
    member = np.isin(by_profile, inside)
    first, rest = (evenly(by_profile[side], MAX_SAMPLES) for side in (member, ~member))
    columns = np.concatenate([first, rest])
    order = np.lexsort((-aligned[:, inside].mean(axis=1) * signs, -signs))
    thinned = [
        f"{shown:,} of {total:,} {unit}"
        for shown, total, unit in (
            (len(rows), len(genes), "genes"),
            (len(columns), n_samples, "samples"),
        )
        if shown < total
    ]
    return Arrangement(
        genes=result.gene_ids[genes[rows][order]].tolist(),
        signs=signs[order],
        samples=result.sample_ids[columns].tolist(),
        n_inside=len(first),
        values=values[np.ix_(order, columns)],
        z=z[np.ix_(order, columns)],
        binary=bool(((values == 0) | (values == 1) | np.isnan(values)).all()),
        tracks=_tracks(result, rank, inside.tolist(), columns.tolist()),
        note=f"showing {' and '.join(thinned)}, evenly spaced" if thinned else None,
    )


def evenly(items: Indices, most: int) -> Indices:
    """All the items, or `most` of them at even steps."""
    return items if len(items) <= most else items[np.arange(most) * len(items) // most]


def _z_scores(values: Floats) -> Floats:
    centred = values - np.nanmean(values, axis=1, keepdims=True)
    varies = np.nanmax(values, axis=1, keepdims=True) > np.nanmin(values, axis=1, keepdims=True)
    counts = np.count_nonzero(~np.isnan(values), axis=1, keepdims=True)
    variance = np.nansum(centred**2, axis=1, keepdims=True) / np.maximum(counts - 1, 1)
    return np.asarray(centred / np.where(varies, np.sqrt(variance), np.inf))


def _tracks(result: Result, rank: int, inside: list[int], columns: list[int]) -> list[Track]:
    """The sheet's columns that are most associated with the bicluster."""
    if (sheet := result.sample_sheet) is None:
        return []
    [tests] = result.phenotypes_of_each([rank], best=None)
    tracks = []
    for name in list(dict.fromkeys(test["column"] for test in tests))[:MAX_TRACKS]:
        if name in sheet.numbers:
            tracks.append(Track(name, [sheet.numbers[name][at] for at in columns], None))
            continue
        labels = sheet.categories[name]
        own = Counter(labels[at] for at in inside)
        commonest = Counter(label for label in labels if label is not None).most_common()
        categories = sorted((label for label, _ in commonest), key=lambda label: -own[label])
        tracks.append(Track(name, [labels[at] for at in columns], categories))
    return tracks
