"""Apply a library to a finished result."""

from __future__ import annotations

from dataclasses import replace
from itertools import count
from typing import TYPE_CHECKING, Any

from bicmine.enrichment.background import Background
from bicmine.enrichment.table import Enrichment
from bicmine.errors import InputError
from bicmine.libraries.library import Library
from bicmine.parameters import EnrichmentParameters
from bicmine.validation import check_names, validated

if TYPE_CHECKING:
    from bicmine.result import Result


def enrich(result: Result, *libraries: Library, **changes: Any) -> Result:
    """The result with the libraries' enrichment added. Applying a library again changes nothing.

    `changes` are fields of `EnrichmentParameters`. A result has one set of them, so a change needs
    every library that the result has already: it keeps too little of them to test them anew.
    """
    if not all(isinstance(library, Library) for library in libraries):
        raise InputError("enrich takes libraries: read each file with bicmine.read_library")
    if changes:
        result = _with_changes(result, {library.digest for library in libraries}, changes)
    for library in libraries:
        result = _with_library(result, library)
    return result


def _with_changes(result: Result, digests: set[str], changes: dict[str, Any]) -> Result:
    check_names(changes, EnrichmentParameters.model_fields)
    old = result.parameters.model_dump(include=set(EnrichmentParameters.model_fields))
    new = validated(EnrichmentParameters, old | changes).model_dump()
    if new == old:
        return result
    absent = [e.library for e in result.enrichments if e.background.report["digest"] not in digests]
    if absent:
        changed = " and ".join(name for name in new if new[name] != old[name])
        raise InputError(
            f"a change of {changed} applies to all of a result's libraries, so give these again "
            f"too: {', '.join(absent)}"
        )
    return replace(result, parameters=result.parameters.model_copy(update=new), enrichments=())


def _with_library(result: Result, library: Library) -> Result:
    if any(old.background.report["digest"] == library.digest for old in result.enrichments):
        return result
    background = Background.build(library, result.matrix.genes, result.parameters)
    taken = {old.library for old in result.enrichments}
    names = (library.name if n == 1 else f"{library.name} ({n})" for n in count(1))
    background.report["library"] = next(name for name in names if name not in taken)
    new = Enrichment.compute(background, library.source, result.biclusters, result.tested)
    return replace(result, enrichments=(*result.enrichments, new))
