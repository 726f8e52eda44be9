"""Ids that come from other files: lists of names, and tables of probes' genes."""

from itertools import islice
from pathlib import Path

from bicmine.errors import InputError
from bicmine.readers.columns import simplified
from bicmine.readers.lookup import open_lookup, read_lookup
from bicmine.readers.numbers import is_missing
from bicmine.readers.options import Limits
from bicmine.readers.text import open_text

# In order of preference.
_GENE_COLUMNS = [
    "genesymbol",
    "symbol",
    "hgncsymbol",
    "hugosymbol",
    "mgisymbol",
    "ilmngene",
    "externalgenename",
    "genename",
    "gene",
    "orf",
]


def read_names(path: Path, count: int, kind: str, limits: Limits) -> list[str]:
    """One name a line; `kind` is gene or sample."""
    lines = (line.decode().strip() for _, line in open_text(path, limits=limits).lines())
    names = list(islice(filter(None, lines), 2 * count + 100))
    if len(names) != count:
        number = "far more" if len(names) == 2 * count + 100 else f"{len(names):,}"
        raise InputError(
            f"the matrix has {count:,} {kind}s, but {kind}_names has {number} names. It needs "
            "one on each line, with no header"
        )
    return [name[1:-1] if len(name) > 2 and name[0] == name[-1] == '"' else name for name in names]


def genes_of_probes(path: Path, probes: list[str], limits: Limits) -> list[str]:
    """Each probe's gene, or "" if it has none or several."""
    lookup = read_lookup(open_lookup(path, None, None, limits), probes, "the matrix's probes")
    others = {at: simplified(name) for at, name in enumerate(lookup.names) if at != lookup.key}
    if not others:
        raise InputError("the probe table needs two columns: the probe and its gene")
    named = (at for wanted in _GENE_COLUMNS for at, name in others.items() if name == wanted)
    if (at := next(named, None)) is None and len(others) > 1:
        raise InputError('the probe table has no column "Gene Symbol". Give that name to one')
    at = next(iter(others)) if at is None else at
    genes: dict[str, set[str]] = {}
    for _, cells in lookup.rows:
        parts = {part.strip() for part in cells[at].split("///")}
        genes.setdefault(cells[lookup.key], set()).update(
            part for part in parts if not is_missing(part) and part != "---"
        )
    return [min(found) if len(found := genes.get(probe, ())) == 1 else "" for probe in probes]
