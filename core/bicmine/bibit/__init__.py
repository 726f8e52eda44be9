"""BiBit: biclusters of ones in a binary matrix (Rodriguez-Baena and others, 2011)."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bicmine.keywords import Data
    from bicmine.result import Result


def bibit(data: Data, **keywords: Any) -> Result:
    """Find groups of genes that are all on in the same samples.

    `data` is a DataFrame or an array with genes in rows, a path, or a `Dataset`. The keywords are
    the fields of `BibitParameters` and `ReadOptions`, and `libraries`, `sample_sheet`, `threads`,
    `ranks` and `progress`. A mistake raises `InputError`, and a doubt is an `InputWarning`.
    """
    from bicmine.keywords import run_with_keywords

    return run_with_keywords("bibit", data, **keywords)
