"""One zip to keep or to send: the document, tables, figures, methods, and a manifest."""

import hashlib
from collections.abc import Iterable, Iterator
from functools import partial
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile

import orjson

from bicmine.exports.formats import FORMATS
from bicmine.exports.manifest import DOCUMENT, MANIFEST, SAMPLE_SHEET, manifest
from bicmine.exports.methods import methods
from bicmine.exports.stored import through_file
from bicmine.networks import graphml, network
from bicmine.plots import render
from bicmine.result import Result

DRAWN_BICLUSTERS = 3


def chunks(result: Result) -> Iterator[bytes]:
    """By way of a file: some unzip programs refuse an archive that was written as a stream."""
    return through_file(partial(_write, result))


def _write(result: Result, path: Path) -> None:
    hashes = {}
    with ZipFile(path, "w", ZIP_DEFLATED, compresslevel=1) as archive:
        for name, content in _members(result):
            digest = hashlib.sha256()
            with archive.open(name, "w", force_zip64=True) as member:
                for chunk in content:
                    digest.update(chunk)
                    member.write(chunk)
            hashes[name] = digest.hexdigest()
        with archive.open(MANIFEST, "w") as member:
            member.write(orjson.dumps(manifest(result, hashes), option=orjson.OPT_INDENT_2))


def _members(result: Result) -> Iterator[tuple[str, Iterable[bytes]]]:
    """No name holds any text of the user's."""
    yield "methods.txt", [f"{methods(result)}\n".encode()]
    yield DOCUMENT, FORMATS["json"].chunks(result)
    yield "tables/biclusters.tsv", FORMATS["tsv"].chunks(result)
    yield "tables/biclusters.gmt", FORMATS["gmt"].chunks(result)
    figures = ["heatmap", "profiles", "network"]
    if result.enrichments:
        figures.append("enrichment")
        yield "tables/enrichment.tsv", FORMATS["enrichment"].chunks(result)
    if result.sample_sheet:
        yield "tables/phenotypes.tsv", FORMATS["phenotypes"].chunks(result)
        yield SAMPLE_SHEET, [orjson.dumps(result.sample_sheet.model_dump())]
    if len(result):
        yield "figures/overview.svg", [render(result, "overview")]
    for rank in result.select(representative=True)[:DRAWN_BICLUSTERS].tolist():
        for figure in figures:
            yield f"figures/bicluster-{rank}-{figure}.svg", [render(result, figure, rank)]
        yield f"networks/bicluster-{rank}.graphml", [graphml(network(result, rank))]
