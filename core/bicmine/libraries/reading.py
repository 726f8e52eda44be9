"""Tell what kind of library a file holds, and read it."""

import re
from dataclasses import replace
from pathlib import Path
from typing import get_args

from bicmine.errors import InputError
from bicmine.libraries.gene_ontology import Aspect, first_annotation, is_obo, read_gaf, read_obo
from bicmine.libraries.gmt import read_gmt
from bicmine.libraries.library import Library
from bicmine.readers.options import Limits
from bicmine.readers.text import open_text
from bicmine.source import sha256

_SUFFIXES = re.compile(r"(?<=.)(\.(gmt|gaf|txt|tsv|gz|bz2|xz|zip))+$", re.IGNORECASE)


def read_library(
    path: str | Path,
    *,
    ontology: str | Path | None = None,
    aspect: Aspect | None = None,
    name: str | None = None,
    limits: Limits | None = None,
) -> Library:
    """Read a GMT file, or a GAF file with the OBO file `ontology`. Either may be compressed.

    `aspect` keeps one of GO's three branches. The library is called `name`, by default the file's,
    without suffixes such as ".gmt.gz".
    """
    if aspect not in (None, *get_args(Aspect)):
        raise InputError(
            f'there is no aspect "{aspect}": choose from {", ".join(get_args(Aspect))}'
        )
    path = Path(path).expanduser()
    name = name or path.name
    text = open_text(path, name=name, limits=limits)
    title = _SUFFIXES.sub("", name)
    source = {"name": name, "sha256": sha256(path)}
    if is_obo(text):
        raise InputError(
            f"{name} is an ontology, which names no genes: give a GAF file of annotations as the "
            "library, and this file as its ontology"
        )
    if first_annotation(text) is None:
        if ontology or aspect:
            raise InputError(
                f"an ontology or aspect goes with a GAF file, and {name} is none: its lines would "
                "have 15 to 17 columns between tabs, with a GO id in the fifth"
            )
        return replace(read_gmt(text, title), source=source)
    if ontology is None:
        raise InputError(f"{name} holds GO annotations (GAF): give its ontology too (go-basic.obo)")
    ontology = Path(ontology).expanduser()
    library = read_gaf(text, read_obo(open_text(ontology, limits=limits)), aspect, title)
    more = {"ontology_sha256": sha256(ontology), "aspect": aspect}
    return replace(library, source=source | more)
