"""Which column of a table holds the ids, which hold values, and which are annotation."""

import re
from collections.abc import Collection
from dataclasses import dataclass
from itertools import islice

from bicmine.errors import InputError
from bicmine.readers.numbers import is_missing, is_number
from bicmine.readers.options import ReadOptions
from bicmine.readers.table import listed, quoted
from bicmine.report import SetAside

NO_IDS = -1

_THING = (
    "gene|probe|probeset|feature|transcript|tx|protein|sample|cell|patient|subject|row|target|"
    "tracking|clone|otu|orf|yorf|locus|mirna|ensembl|ensemblgene|entrez|entrezgene|hugo|hgnc|uniq"
)
_ID_NAME = re.compile(
    rf"(({_THING})s?)?(ids?|names?|symbols?|identifier|accession)?|idref|[gu]id|index|barcode|"
    r"unnamed0|indexlevel0|genesconditions|hybridizationref|compositeelementref"
)
_ANNOTATION_NAME = re.compile(
    r"(gene|transcript|exon|exonic|tx|cds|protein|effective|eff|feature|merged|union|total)?"
    r"(length|len|width)(in)?(bp|kb|nt)?|(gene|transcript)size|basepairs|.*entrez.*|locuslink(id)?|"
    r"(ncbi|ensembl|tax|hgnc|mgi|omim|unigene)(gene)?(ids?)?|[ug]?id|index|genes?|"
    r"(gene|probe|probeset|transcript|feature|protein|locus|row)(ids?|names?|symbols?|number)|"
    r"symbol|description|name|chr|chrom|chromosome(name)?|seqnames?|strand|position|"
    r"(gene|tx|chrom)(start|end)(bp)?|(start|end)(position|pos|bp)|gc(content|percent)|"
    r"gweight|gorder|"
    r"basemean|log2?(fc|foldchange)|lfcse|logcpm|aveexpr|p(val|value|adj)|adjpval|qvalue|fdr"
)
_CHROMOSOME_NAME = re.compile(r"chr|chrom|chromosome(name)?|seqnames?")
_POSITION_NAMES = {"start", "end", "stop"}  # a sample too can have one of these names
_INDEX_NAMES = {"", "unnamed0", "index", "x", "no", "row"}
_TRAIT_NAMES = {"age", "class", "label", "batch", "group", "replicate", "time", "sex"}
_FAILED_NUMBER = re.compile(r"#[A-Z/0]+[?!]|[<>≤≥~] ?[-\d.,]+|[-\d.,]+ ?%")
_SUMMARY_NAMES = {"total", "grandtotal", "sum", "rowsum", "mean", "average"}
_WITNESSES = 3


@dataclass(frozen=True)
class Columns:
    """Positions count from 0."""

    names: list[str]
    id: int | None
    values: list[int]
    aside: dict[int, str]

    def label(self, position: int) -> str:
        return (self.names[position] if position < len(self.names) else "") or str(position + 1)

    @property
    def id_name(self) -> str | None:
        return None if self.id is None else self.label(self.id)

    def set_aside(self) -> list[SetAside]:
        return [SetAside(name=self.label(at), reason=why) for at, why in self.aside.items()]


def simplified(name: str) -> str:
    return re.sub(r"[\W_]", "", name.lower())


def names_ids(name: str) -> bool:
    """Whether a heading, such as "Gene ID" or none at all, is one that a column of ids has."""
    return bool(_ID_NAME.fullmatch(simplified(name)))


def names_trait(name: str) -> bool:
    """Whether a name among genes is that of a fact about samples. In capitals it may be a gene."""
    return name.lower() in _TRAIT_NAMES and not name.isupper()


def locate(reference: str, names: list[str], option: str) -> list[int]:
    """The columns that an option means: those of that name or, failing that, of that number."""
    reference = reference.strip()
    for matches in (str.__eq__, lambda a, b: a.lower() == b.lower()):
        if found := [at for at, name in enumerate(names) if matches(name, reference)]:
            return found
    if re.fullmatch(r"[1-9][0-9]{0,8}", reference) and int(reference) <= len(names):
        return [int(reference) - 1]
    raise InputError(f"{option}: there is no {quoted(reference)} among {listed(names, 8)}")


def choose_columns(
    names: list[str],
    rows: list[list[str]],
    options: ReadOptions,
    annotation: Collection[int] | None = None,
    usual_id: int | None = None,
) -> Columns:
    """Judge by the first `rows`, unless the format says where its annotation and its ids are."""
    ignored = {at for c in options.ignore_columns for at in locate(c, names, "ignore_columns")}
    kept = {at for c in options.keep_columns for at in locate(c, names, "keep_columns")}
    if options.id_column == "0":
        id_at = None
    elif options.id_column is not None:
        id_at = locate(options.id_column, names, "id_column")[0]
    elif usual_id is not None:
        id_at = None if usual_id == NO_IDS else usual_id
    else:
        id_at = _find_ids(names, rows, ignored | kept)
    if annotation is None:
        before_ids = (at for at in range(id_at or 0) if _cells(rows[:1], at))
        reasons = {at: "row numbers" for at in before_ids if simplified(names[at]) in _INDEX_NAMES}
        reasons |= _find_annotation(names, rows, options, ignored | {id_at})
    else:
        reasons = dict.fromkeys(annotation, "annotation")
    reasons = {at: why for at, why in reasons.items() if at not in kept}
    reasons |= dict.fromkeys(ignored, "ignored")
    aside = {at: reasons[at] for at in sorted(reasons) if at != id_at}
    values = [at for at in range(len(names)) if at != id_at and at not in aside]
    if not values:
        raise InputError(
            f"no column of numbers was found among {listed(names)}. A matrix has ids in its first "
            "column and numbers in the others; if this is one, set input_format or header_line"
        )
    return Columns(names, id_at, values, aside)


def _cells(rows: list[list[str]], at: int) -> list[str]:
    return [row[at] for row in rows if at < len(row) and not is_missing(row[at])]


def _is_text(cells: list[str]) -> bool:
    """A few numbers can lie among words: Excel turns some gene symbols into serial dates."""
    words = [c for c in cells if not is_number(c) and not _FAILED_NUMBER.fullmatch(c)]
    is_mostly_words = 3 * len(words) > 2 * len(cells) and 2 * len(set(words)) > len(words)
    return bool(words) and (is_mostly_words or not any(map(is_number, cells)))


def _are_ids(cells: list[str]) -> bool:
    return _is_text(cells) and 2 * len(set(cells)) > len(cells)


def _find_ids(names: list[str], rows: list[list[str]], taken: set[int]) -> int | None:
    free = (at for at in range(len(names)) if at not in taken)
    filled = (at for at in free if names[at] or any(at < len(row) and row[at] for row in rows))
    first, second, *_ = *islice(filled, 2), None, None
    if first is None or second is None:
        return first
    cells, next_cells = _cells(rows, first), _cells(rows, second)
    later = (at for at in range(second, len(names)) if at not in taken and names[at])
    named = (at for at in later if names_ids(names[at]) and _are_ids(_cells(rows, at)))
    if _CHROMOSOME_NAME.fullmatch(simplified(names[first])):
        return next(named, first)
    if not cells or not all(map(is_number, cells)):
        is_tree_node = names[first] == "GID" and cells and cells[0].startswith("GENE")
        return second if is_tree_node else first
    counts_rows = cells in ([str(n) for n in range(s, s + len(cells))] for s in (0, 1))
    next_is_text = bool(next_cells) and not any(map(is_number, next_cells))
    if simplified(names[first]) in _INDEX_NAMES and (
        next_is_text or (counts_rows and names[second] and names_ids(names[second]))
    ):
        return second
    if next_is_text or (names[first] and names_ids(names[first])):
        return first
    if (at := next(named, None)) is not None:
        return at
    return first if _holds_numeric_ids(names, first, second, cells, next_cells) else None


def _holds_numeric_ids(
    names: list[str], first: int, second: int, cells: list[str], next_cells: list[str]
) -> bool:
    distinct_whole = all(map(str.isdecimal, cells)) and len(set(cells)) >= 0.9 * len(cells)
    in_order = distinct_whole and cells == sorted(cells, key=float)
    if not any(names):
        return in_order and len(cells) > 2
    if not names[first]:
        return True
    if re.sub(r"\d+", "", names[first]) == re.sub(r"\d+", "", names[second]):
        return False
    is_named = re.search(r"ID$|[\W_][Ii]d$|(?i:entrez)", names[first])
    stands_out = len(cells) >= 50 and (in_order or not all(map(str.isdecimal, next_cells)))
    if distinct_whole and (is_named or stands_out):
        return True
    raise InputError(
        "the first column holds numbers, which may be ids or values. Set id_column to 1 if they "
        "are ids, or to 0 if the file has none",
        column=names[first],
    )


def _find_annotation(
    names: list[str], rows: list[list[str]], options: ReadOptions, taken: set[int | None]
) -> dict[int, str]:
    """Columns of text, and numeric ones such as Length, known by name."""
    reasons = {}
    missing = {word.strip().lower() for word in options.missing_values}
    for at in range(len(names)):
        if at in taken:
            continue
        present = (row[at] for row in rows if at < len(row) and not is_missing(row[at]))
        if all(map(is_number, islice(present, _WITNESSES))):
            continue
        if _is_text([cell for cell in _cells(rows, at) if cell.lower() not in missing]):
            reasons[at] = "text"
    simple = [simplified(name) for name in names]
    if options.samples_in_rows:
        return {at: "annotation" for at, name in enumerate(names) if names_trait(name)} | reasons
    for at, name in enumerate(simple):
        if _ANNOTATION_NAME.fullmatch(name):
            reasons.setdefault(at, "annotation")
    for at in range(len(names) - 1):
        if {simple[at], simple[at + 1]} <= _POSITION_NAMES:
            reasons = {at: "annotation", at + 1: "annotation"} | reasons
    at = len(names) - 1
    while at > 2 and simple[at] in _SUMMARY_NAMES:
        reasons.setdefault(at, "summary")
        at -= 1
    return reasons
