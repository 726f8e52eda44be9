"""Apply a library to a finished result."""

from __future__ import annotations

from dataclasses import replace
from itertools import count
from typing import TYPE_CHECKING

from bicmine.enrichment.background import Background
from bicmine.enrichment.table import Enrichment
from bicmine.libraries.library import Library

if TYPE_CHECKING:
    from bicmine.result import Result


def enrich(result: Result, library: Library) -> Result:
    """The result with the library's enrichment added. Applying a library again changes nothing."""
    if any(old.background.report["digest"] == library.digest for old in result.enrichments):
        return result
    background = Background.build(library, result.matrix.genes, result.parameters)
    taken = {old.library for old in result.enrichments}
    names = (library.name if n == 1 else f"{library.name} ({n})" for n in count(1))
    background.report["library"] = next(name for name in names if name not in taken)
    new = Enrichment.compute(background, library.source, result.biclusters, result.tested)
    return replace(result, enrichments=(*result.enrichments, new))
