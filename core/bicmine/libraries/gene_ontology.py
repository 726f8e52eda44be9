"""A library from GO annotations (GAF), propagated up the ontology (OBO) over is_a and part_of."""

import re
from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from graphlib import CycleError, TopologicalSorter
from itertools import chain, islice
from typing import Literal

import numpy as np

from bicmine.errors import InputError
from bicmine.libraries.fields import fields_of
from bicmine.libraries.library import Library
from bicmine.ragged import Ragged
from bicmine.readers.text import Line, Text

Aspect = Literal["biological_process", "molecular_function", "cellular_component"]

_GAF_COLUMNS = 15  # version 1; later ones add two that are often empty
_GAF_LINE = re.compile(rb'([^\t]*\t){4}"?GO:\d{7}"?\t([^\t]*\t){3}"?[PFC]"?\t')
_TITLE_LINES = 20
_STRAY_TERMS = 10  # or a tenth of the annotated terms: the two files are seldom of one release
_TAG = re.compile(
    r"^(id|name|namespace|alt_id|is_a|is_obsolete|relationship: part_of):? +(.*\S)", re.MULTILINE
)


@dataclass(frozen=True)
class Term:
    id: str
    name: str
    namespace: str
    parents: list[str]
    obsolete: bool


def is_obo(text: Text) -> bool:
    return any(
        line.startswith((b"format-version:", b"[Term]")) for _, line in islice(text.lines(), 1)
    )


def first_annotation(text: Text) -> int | None:
    """The number of the line after the comments and any headings, or None if this is no GAF."""
    lines = islice(_without_comments(text, 1), _TITLE_LINES)
    return next((number for number, line in lines if _GAF_LINE.match(line)), None)


def _without_comments(text: Text, start: int) -> Iterator[Line]:
    return (
        (number, line)
        for number, line in text.lines(start)
        if not line.startswith((b"!", b'"!')) and not line.isspace()
    )


def read_obo(text: Text) -> dict[str, Term]:
    """The terms, by id and by each alternative id."""
    terms: dict[str, Term] = {}
    for stanza in (b"\n" + b"".join(text.blocks())).decode().split("\n["):
        if not stanza.startswith("Term]"):
            continue
        tags = defaultdict(list)
        for tag, value in _TAG.findall(stanza):
            tags[tag].append(value if tag == "name" else value.split()[0])
        if tags["id"]:
            term = Term(
                id=tags["id"][0],
                name="".join(tags["name"]),
                namespace="".join(tags["namespace"]),
                parents=tags["is_a"] + tags["relationship: part_of"],
                obsolete="true" in tags["is_obsolete"],
            )
            for other in (term.id, *tags["alt_id"]):
                if other not in terms or terms[other].obsolete:
                    terms[other] = term
    if not terms:
        raise InputError("the ontology has no [Term]: give an OBO file such as go-basic.obo")
    return terms


def read_gaf(text: Text, ontology: dict[str, Term], aspect: Aspect | None, name: str) -> Library:
    """Genes go by symbol. Database ids and synonyms that name only one gene become aliases."""
    annotated: defaultdict[str, set[str]] = defaultdict(set)
    identities, unknown = set(), set()
    for number, line in _without_comments(text, first_annotation(text) or 1):
        fields = fields_of(line.decode())
        if len(fields) < _GAF_COLUMNS:
            raise InputError(
                f"a GAF line has {_GAF_COLUMNS} to 17 columns between tabs, and this has "
                f"{len(fields)}: the file may be cut off",
                line=number,
            )
        symbol, term = fields[2].strip() or fields[1], ontology.get(fields[4].strip())
        identities.add((symbol, fields[1], fields[10]))
        if term is None:
            unknown.add(fields[4])
        elif not term.obsolete and "NOT" not in re.split(r"[|\s]", fields[3].upper()):
            annotated[term.id].add(symbol)
    if len(unknown) > max(_STRAY_TERMS, len(annotated) // 10):
        raise InputError(
            f"{len(unknown):,} of the annotated terms, such as {min(unknown)}, are not in the "
            "ontology, which may be a slim, old or cut off: use go-basic.obo of the same release"
        )

    _propagate(annotated, ontology)
    terms = [ontology[term] for term in sorted(annotated) if annotated[term]]
    terms = [term for term in terms if aspect in (None, term.namespace) and not term.obsolete]
    if not terms:
        raise InputError(
            f"no annotation in {text.source.name} is to a term of {aspect or 'the ontology'}"
        )
    sets = [annotated[term.id] for term in terms]
    genes = sorted(set().union(*sets))
    place = {gene: place for place, gene in enumerate(genes)}
    members = Ragged.from_pairs(
        np.repeat(np.arange(len(terms)), [len(symbols) for symbols in sets]),
        np.fromiter(map(place.__getitem__, chain.from_iterable(sets)), np.int32),
        len(terms),
    )
    aliases = {alias: place[gene] for alias, gene in _aliases(identities) if gene in place}
    labels = [f"{term.name} ({term.id})" for term in terms]
    return Library(name, labels, [term.id for term in terms], genes, members, aliases)


def _propagate(annotated: defaultdict[str, set[str]], ontology: dict[str, Term]) -> None:
    """Give each term the genes of all its descendants."""
    parents = {
        term.id: [ontology[parent].id for parent in term.parents if parent in ontology]
        for term in ontology.values()
    }
    try:
        roots_first = list(TopologicalSorter(parents).static_order())
    except CycleError as error:
        raise InputError(
            f"{error.args[1][0]} is its own ancestor in the ontology: use go-basic.obo"
        ) from None
    for term in reversed(roots_first):
        for parent in parents[term]:
            annotated[parent] |= annotated[term]


def _aliases(identities: set[tuple[str, str, str]]) -> list[tuple[str, str]]:
    symbols = {symbol for symbol, _, _ in identities}
    meanings = defaultdict(set)
    for symbol, accession, synonyms in identities:
        for alias in {accession, *synonyms.split("|")} - symbols - {""}:
            meanings[alias].add(symbol)
    return sorted((alias, min(genes)) for alias, genes in meanings.items() if len(genes) == 1)
