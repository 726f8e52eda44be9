"""Run a bundle's job again. Its inputs are known by their hashes, so their names do not matter."""

import hashlib
from collections.abc import Sequence
from dataclasses import replace
from pathlib import Path
from typing import Any
from zipfile import BadZipFile, ZipFile

import orjson

from bicmine import pipeline
from bicmine.errors import InputError
from bicmine.exports.formats import FORMATS
from bicmine.exports.manifest import DOCUMENT, MANIFEST, MANIFEST_VERSION, SAMPLE_SHEET
from bicmine.libraries import Library, read_library
from bicmine.parameters import PARAMETERS, CcsParameters
from bicmine.phenotypes import with_sample_sheet
from bicmine.readers.options import Limits, ReadOptions
from bicmine.resources import Progress, Resources, no_progress
from bicmine.result import Result
from bicmine.sample_sheet import SampleSheet
from bicmine.source import Reading, sha256


class Rerun:
    """The job that a bundle records."""

    def __init__(self, bundle: Path) -> None:
        try:
            with ZipFile(bundle) as archive:
                self.manifest = orjson.loads(archive.read(MANIFEST))
                version = self.manifest["manifest_version"]
                sheet = archive.read(SAMPLE_SHEET) if SAMPLE_SHEET in archive.namelist() else None
        except (BadZipFile, KeyError, orjson.JSONDecodeError):
            raise InputError(
                f"{bundle.name} is not a bundle, or is damaged: export a result as zip to make one"
            ) from None
        if version > MANIFEST_VERSION:
            raise InputError(f"{bundle.name} was written by a newer bicmine: upgrade to run it")
        self._sheet = SampleSheet.model_validate_json(sheet) if sheet else None

    def run(
        self,
        inputs: Sequence[Path],
        limits: Limits,
        resources: Resources,
        progress: Progress = no_progress,
    ) -> Result:
        """`inputs` are the matrix, its side files and the libraries.

        A matrix that came from a folder or from memory has no hash, and must be the first.
        """
        source, files = self.manifest["input"], _Inputs(inputs)
        side_files = {
            role: files.find(digest, f"the {role.replace('_', ' ')} file")
            for role, digest in source.get("side_files", {}).items()
            if role != "sample_sheet"  # the bundle holds it
        }
        digest = source.get("sha256")
        matrix = files.find(digest, f"the matrix {source['name']}") if digest else inputs[0]
        progress("reading", 0)
        libraries = [_library(entry, files, limits) for entry in self.manifest["libraries"]]
        reading = Reading(ReadOptions(**source.get("options", {})), limits, side_files)
        recorded = PARAMETERS[self.manifest["algorithm"]](**self.manifest["parameters"])
        # Every back end gives the same answer, and this machine may have no GPU.
        on_gpu = isinstance(recorded, CcsParameters) and recorded.backend == "gpu"
        parameters = recorded.model_copy(update={"backend": "auto"} if on_gpu else {})
        dataset = reading.read(matrix)
        result = pipeline.run(dataset, parameters, libraries, resources, progress, source)
        return with_sample_sheet(replace(result, parameters=recorded), self._sheet)

    def reproduced_by(self, result: Result) -> bool:
        """Whether the result's JSON document is the bundle's, byte for byte."""
        digest = hashlib.sha256()
        for chunk in FORMATS["json"].chunks(result):
            digest.update(chunk)
        return bool(digest.hexdigest() == self.manifest["files"][DOCUMENT])


class _Inputs:
    def __init__(self, paths: Sequence[Path]) -> None:
        self._by_hash = {sha256(path): path for path in paths if path.is_file()}

    def find(self, digest: str, what: str) -> Path:
        if digest not in self._by_hash:
            raise InputError(
                f"{what} is not among the files given, or has changed: the job read a file whose "
                f"SHA-256 is {digest}"
            )
        return self._by_hash[digest]


def _library(entry: dict[str, Any], files: _Inputs, limits: Limits) -> Library:
    name, obo = entry["library"], entry.get("ontology_sha256")
    if "sha256" not in entry:
        raise InputError(f'the library "{name}" came from no file, so it cannot be read again')
    sets = files.find(entry["sha256"], f'the library "{name}"')
    ontology = files.find(obo, f'the ontology of "{name}"') if obo else None
    library = read_library(sets, ontology=ontology, aspect=entry.get("aspect"), limits=limits)
    return replace(library, name=name)
