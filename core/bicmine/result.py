"""The outcome of a job: what the library returns, and what the command, REST and pages show."""

from __future__ import annotations

from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass, field
from functools import cached_property
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING, Any
from zipfile import BadZipFile

import numpy as np
import orjson
from numpy.typing import NDArray

from bicmine import bitsets, exports, phenotypes, selection
from bicmine.archive import read_archive, under, within, write_archive
from bicmine.biclusters import Biclusters, Stage
from bicmine.enrichment.table import Enrichment
from bicmine.errors import InputError
from bicmine.matrix import Matrix
from bicmine.parameters import PARAMETERS, Algorithm, Parameters
from bicmine.records import Record, columns, leading_terms, record_runs, runs
from bicmine.sample_sheet import SampleSheet

if TYPE_CHECKING:
    import pandas as pd
    from matplotlib.figure import Figure

    from bicmine.networks import Over

FIRST_TESTED = 1000

# Details of how a job ran, not of what it found. The document leaves them out, so that it is the
# same on every machine.
_RUN_DETAILS = {"backend", "device", "plan", "threads", "ranks", "seconds", "timings"}

Ranks = Sequence[int] | NDArray[np.integer[Any]]


@dataclass(frozen=True, eq=False, repr=False)
class Result:
    """`matrix` is the prepared matrix, and `file_rows` each of its genes' row in the dataset.

    `source` is what `source.Reading.describe` said of the input; it is empty for data in memory.
    """

    algorithm: Algorithm
    parameters: Parameters
    matrix: Matrix
    file_rows: NDArray[np.int64]
    biclusters: Biclusters
    found: int
    stages: list[Stage]
    details: dict[str, Any]
    sample_sheet: SampleSheet | None = None
    source: dict[str, Any] = field(default_factory=dict)
    enrichments: tuple[Enrichment, ...] = ()

    def __len__(self) -> int:
        return len(self.biclusters)

    def __iter__(self) -> Iterator[Record]:
        return self.records()

    def __repr__(self) -> str:
        n_genes, n_samples = self.matrix.shape
        why = f". {self.details['explanation']}" if "explanation" in self.details else ""
        return (
            f"<Result of {self.algorithm}: {len(self):,} biclusters in {n_genes:,} genes × "
            f"{n_samples:,} samples{why}>"
        )

    def summary(self) -> dict[str, Any]:
        """The JSON document without its biclusters."""
        libraries = [enrichment.summary() for enrichment in self.enrichments]
        warnings = [library["warning"] for library in libraries if library["warning"]]
        if truncated := self.found > len(self):
            warnings.append(
                f"only the largest {len(self):,} of {self.found:,} biclusters are listed: raise "
                "max_biclusters to keep more"
            )
        return {
            "algorithm": self.algorithm,
            "parameters": orjson.loads(self.parameters.model_dump_json()),  # 0.0, never 0
            "n_genes": len(self.matrix.genes),
            "n_samples": len(self.matrix.samples),
            "found": self.found,
            "kept": len(self),
            "truncated": truncated,
            "stages": [asdict(stage) for stage in self.stages],
            "details": {k: v for k, v in self.details.items() if k not in _RUN_DETAILS},
            "libraries": libraries,
            "warnings": warnings,
        }

    def records(
        self, ranks: Ranks | None = None, *, genes: bool = True, enrichment: bool = True
    ) -> Iterator[Record]:
        """The document's bicluster objects, in constant memory.

        `genes=False` leaves out `genes` and `signs`; `enrichment=False` leaves out `enrichment`
        and `phenotypes`.
        """
        positions = self.positions(ranks)
        return chain.from_iterable(record_runs(self, positions, genes=genes, enrichment=enrichment))

    def record(self, rank: int) -> Record:
        """One bicluster in full. One that was not tested with the job is tested now."""
        [record] = self.records([rank], enrichment=False)
        terms, tests = self.enrichment_of(rank), self.phenotypes_of(rank)
        return record | {
            "tested": True,
            "leading_terms": leading_terms(self, rank),
            "phenotype": phenotypes.leading_phenotype(tests),
            "enrichment": terms,
            "phenotypes": tests,
        }

    def enrichment_of(
        self, rank: int, *, all_terms: bool = False, genes: bool = True
    ) -> list[Record]:
        """Any bicluster's kept terms, or all that hold one of its genes, by rising p-value."""
        [position] = self.positions([rank]).tolist()
        if not self.enrichments:
            return []
        members, terms = self.biclusters.genes_of(position), []
        for enrichment in self.enrichments:
            hits = enrichment.hits_of(self.biclusters, position, all_terms=all_terms)
            terms += enrichment.describe(hits, members, self.gene_ids if genes else None)
        return sorted(terms, key=lambda term: term["p_value"])

    def enrichment_rows(self, *, all_terms: bool = False, genes: bool = True) -> Iterator[Record]:
        """The terms of every tested bicluster, each with its `rank`."""
        for rank in (self.tested + 1).tolist():
            for term in self.enrichment_of(rank, all_terms=all_terms, genes=genes):
                yield {"rank": rank, **term}

    def phenotypes_of(self, rank: int) -> list[Record]:
        """Any bicluster's tests against the sample sheet, by rising p-value."""
        return self.phenotypes_of_each([rank])[0]

    def phenotypes_of_each(
        self, ranks: Ranks, best: int | None = phenotypes.KEPT_BEST
    ) -> list[list[Record]]:
        positions = self.positions(ranks)
        if self.sample_sheet is None or not len(positions):
            return [[] for _ in positions]
        masks = bitsets.unpack(self.biclusters.samples[positions], len(self.matrix.samples))
        return phenotypes.associations(self.sample_sheet, masks, best=best)

    def select(
        self,
        *,
        gene: str | None = None,
        sample: str | None = None,
        term: str | None = None,
        representative: bool | None = None,
        text: str | None = None,
        sort: str | None = None,
    ) -> NDArray[np.intp]:
        """The ranks of the biclusters that pass every filter given. `sort="-n_genes"` falls."""
        wanted = np.ones(len(self), np.bool_)
        for value, having in (
            (gene, selection.with_gene),
            (sample, selection.with_sample),
            (term, selection.with_term),
            (text, selection.with_text),
        ):
            if isinstance(value, list | tuple | set | np.ndarray):
                raise InputError("a filter takes one id or text: call select once for each")
            if value:
                wanted &= having(self, str(value))
        if representative is not None:
            wanted &= selection.representatives(self) == representative
        positions = np.flatnonzero(wanted)
        return (selection.in_order(self, positions, sort) if sort else positions) + 1

    def to_frame(self) -> pd.DataFrame:
        """A row for each bicluster, with its genes and samples as lists."""
        import pandas as pd

        everything = self.positions()
        table = columns(self, everything[:0], genes=True, enrichment=False)
        for run in runs(self, everything):
            for name, values in columns(self, run, genes=True, enrichment=False).items():
                table[name] += values
        return pd.DataFrame(table)

    def plot(
        self,
        figure: str = "heatmap",
        rank: int = 1,
        *,
        other: int | None = None,
        over: Over | None = None,
    ) -> Figure:
        """A matplotlib figure: "heatmap", "profiles", "enrichment", "network" or "overview"."""
        from bicmine.plots import draw

        return draw(self, figure, rank, other=other, over=over)

    def save(self, path: str | Path, format: str | None = None) -> None:
        """Export in one of `exports.FORMATS`, by default the one that the suffix names."""
        exports.save(self, Path(path).expanduser(), format)

    def store(self, path: str | Path) -> None:
        """Write everything, in the form that `load` opens."""
        ids, values = self.matrix.to_parts()
        arrays = {"file_rows": self.file_rows, **under("matrix", values)}
        arrays |= under("biclusters", self.biclusters.to_arrays())
        parts = [enrichment.to_parts() for enrichment in self.enrichments]
        for number, (_, part) in enumerate(parts):
            arrays |= under(f"enrichment/{number}", part)
        facts = {
            "algorithm": self.algorithm,
            "parameters": self.summary()["parameters"],
            "matrix": ids,
            "found": self.found,
            "stages": [asdict(stage) for stage in self.stages],
            "details": self.details,
            "sample_sheet": self.sample_sheet.model_dump() if self.sample_sheet else None,
            "source": self.source,
            "enrichments": [part for part, _ in parts],
        }
        with exports.replacing(Path(path)) as draft:  # this result may be mapped from `path`
            write_archive(draft, facts, arrays)

    @classmethod
    def load(cls, path: str | Path) -> Result:
        try:
            facts, arrays = read_archive(path := Path(path).expanduser())
            algorithm, sheet = facts["algorithm"], facts["sample_sheet"]
        except FileNotFoundError:
            raise InputError(
                f"there is no file {Path(path).absolute()}: check its name and its folder"
            ) from None
        except (BadZipFile, KeyError):
            raise InputError(
                f"{Path(path).name} is not a stored result: make one with "
                "`bicmine run … --out result.npz`"
            ) from None
        return cls(
            algorithm=algorithm,
            parameters=PARAMETERS[algorithm].model_validate(facts["parameters"]),
            matrix=Matrix.from_parts(facts["matrix"], within("matrix", arrays)),
            file_rows=arrays["file_rows"],
            biclusters=Biclusters.from_arrays(within("biclusters", arrays)),
            found=facts["found"],
            stages=[Stage(**stage) for stage in facts["stages"]],
            details=facts["details"],
            sample_sheet=SampleSheet.model_validate(sheet) if sheet else None,
            source=facts["source"],
            enrichments=tuple(
                Enrichment.from_parts(part, within(f"enrichment/{number}", arrays))
                for number, part in enumerate(facts["enrichments"])
            ),
        )

    def positions(self, ranks: Ranks | None = None) -> NDArray[np.intp]:
        """Where these ranks, or all, are in `biclusters`."""
        if ranks is None:
            return np.arange(len(self))
        wanted = np.atleast_1d(ranks)
        if wanted.dtype.kind not in "iu":
            for rank in wanted.tolist():
                if type(rank) not in (int, float) or rank % 1:
                    raise InputError(f"a rank is a whole number from 1, not {rank!r}")
        if len(absent := wanted[(wanted < 1) | (wanted > len(self))]):
            span = f"{len(self):,}, ranked from 1" if len(self) else "none"
            raise InputError(f"there is no bicluster {absent[0]}: the result has {span}")
        return wanted.astype(np.intp) - 1

    @cached_property
    def is_tested(self) -> NDArray[np.bool_]:
        """Which biclusters get enrichment and phenotypes with the job; others do on request."""
        wanted = selection.representatives(self)
        wanted[:FIRST_TESTED] = True
        return wanted

    @cached_property
    def tested(self) -> NDArray[np.intp]:
        return np.flatnonzero(self.is_tested)

    @cached_property
    def leading_phenotypes(self) -> dict[int, str]:
        """By rank, for the tested biclusters that have one."""
        ranks = (self.tested + 1).tolist()
        labels = map(phenotypes.leading_phenotype, self.phenotypes_of_each(ranks, best=1))
        return {rank: label for rank, label in zip(ranks, labels, strict=True) if label}

    @cached_property
    def gene_ids(self) -> NDArray[np.object_]:
        return np.array(self.matrix.genes, object)

    @cached_property
    def sample_ids(self) -> NDArray[np.object_]:
        return np.array(self.matrix.samples, object)
