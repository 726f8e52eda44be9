"""GMT: a line for each term, with its name, a description and its genes, between tabs."""

import re
from collections import defaultdict
from itertools import count

import numpy as np

from bicmine.errors import InputError
from bicmine.libraries.fields import fields_of
from bicmine.libraries.library import Library
from bicmine.ragged import Ragged
from bicmine.readers.text import Text

_LAYOUT = "a GMT line has a term, a description and then genes, separated by tabs"
_WEIGHT = re.compile(r",-?\d+\.\d+$")  # as in Enrichr's "TP53,1.0"
_DECIMAL = re.compile(r"-?\d*[.,]\d+(e[-+]?\d+)?", re.IGNORECASE)


def read_gmt(text: Text, name: str) -> Library:
    """Terms with no genes are left out, and a line that is repeated counts once."""
    numbers: defaultdict[str, int] = defaultdict(count().__next__)
    terms, descriptions, sizes = [], [], []
    cells: list[int] = []
    seen = set()
    for number, raw in text.lines():
        line = raw.decode().rstrip()
        if not line or line in seen or (line.startswith("#") and line.count("\t") < 2):
            continue
        seen.add(line)
        if b"\t" not in raw:
            raise InputError(f'"{line[:60]}" has no tab: {_LAYOUT}', line=number)
        fields = fields_of(line)
        if len(fields) < 3:
            continue
        if not fields[0].strip():
            raise InputError(f"the term has no name: {_LAYOUT}", line=number)
        terms.append(fields[0].strip())
        descriptions.append(fields[1].strip())
        sizes.append(len(fields) - 2)
        cells += map(numbers.__getitem__, fields[2:])

    # Tidying each distinct cell once is far quicker than tidying every cell.
    tidy = [_WEIGHT.sub("", cell.strip()) for cell in numbers]
    genes = sorted(set(tidy) - {"", "NA"})  # R pads short lines with NA
    if not genes:
        raise InputError(f"{text.source.name} holds no gene sets: {_LAYOUT}")
    if 2 * sum(1 for gene in genes if _DECIMAL.fullmatch(gene)) > len(genes):
        raise InputError(f"{text.source.name} holds measurements, not gene ids: {_LAYOUT}")
    if _lacks_descriptions(terms, descriptions, set(genes)):
        raise InputError(
            f"the second column of {text.source.name} holds genes: {_LAYOUT}. Add a column there, "
            "which may be empty"
        )
    place = {gene: place for place, gene in enumerate(genes)}
    members = np.array([place.get(cell, -1) for cell in tidy])[np.fromiter(cells, np.int32)]
    owners, named = np.repeat(np.arange(len(terms)), sizes), members >= 0
    sets = Ragged.from_pairs(owners[named], members[named], len(terms))
    return Library(name, terms, descriptions, genes, sets)


def _lacks_descriptions(terms: list[str], descriptions: list[str], genes: set[str]) -> bool:
    """Whether the descriptions are each term's first gene, which would be lost.

    A regulator's name, a count or one filler word ("na", a fly gene too) is a true description.
    """
    suspect = [
        about
        for term, about in zip(terms, descriptions, strict=True)
        if about in genes and about not in term and not about.isdigit()
    ]
    return len(set(suspect)) > 1 and 4 * len(suspect) > len(terms)
