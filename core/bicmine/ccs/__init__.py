"""CCS: condition-dependent correlation subgroups (Bhattacharya and Cui, 2017)."""

from __future__ import annotations

from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from bicmine.keywords import Data
    from bicmine.result import Result


def ccs(data: Data, **keywords: Any) -> Result:
    """Find groups of genes that are correlated in some samples and not in the others.

    `data` is a DataFrame or an array with genes in rows, a path, or a `Dataset`. The keywords are
    the fields of `CcsParameters` and `ReadOptions`, and `libraries`, `sample_sheet`, `threads`,
    `ranks` and `progress`. A mistake raises `InputError`, and a doubt is an `InputWarning`.
    """
    from bicmine.keywords import run_with_keywords

    return run_with_keywords("ccs", data, **keywords)
