"""What the job form proposes for a dataset: an algorithm, parameters and gene sets."""

from dataclasses import dataclass
from functools import lru_cache
from pathlib import Path

from bicmine.dataset import Dataset as Contents
from bicmine.enrichment.matching import match_genes
from bicmine.libraries import library as core
from bicmine.parameters import PARAMETERS, Algorithm
from bicmine.report import Hint, Report
from bicmine_api.pages.job_settings import JobSettings
from bicmine_api.pages.routing import ROWS
from bicmine_store import libraries
from bicmine_store.models import Dataset, Library
from bicmine_store.queries import page
from bicmine_store.store import Session

_FOR_BIBIT = {"binary", "looks_like_levels", "too_few_samples"}
_FITTING_SHARE = 0.1  # of the dataset's genes or the library's, whichever are fewer
_MOST_PROPOSED = 3


@dataclass(frozen=True)
class Offer:
    """A library, and how many of the dataset's genes it knows, if the form has one dataset."""

    library: Library
    matched: int | None


def offers(session: Session, project_id: str, dataset: Dataset | None = None) -> list[Offer]:
    """The newest libraries, with the default ones first."""
    path = session.store.files.path
    newest = page(session, Library, libraries.visible(project_id), ROWS, None).items
    return [
        Offer(library, _matched(path(dataset.file), path(library.file)) if dataset else None)
        for library in sorted(newest, key=lambda library: not library.default)
    ]


def settings_for(dataset: Dataset, offered: list[Offer]) -> JobSettings:
    """What the report's hints advise, and the first few libraries that fit the dataset's ids."""
    hints = Report.model_validate(dataset.report).hints
    suits_bibit = any(hint.code in _FOR_BIBIT for hint in hints)
    advice = {name: _advice(hints, name) for name in PARAMETERS}
    fitting: dict[str, str] = {}  # by digest, since the same file is often uploaded again
    for offer in offered:
        if (offer.matched or 0) >= _FITTING_SHARE * min(dataset.n_genes, offer.library.n_genes):
            fitting.setdefault(offer.library.digest, offer.library.id)
    return JobSettings(
        "bibit" if suits_bibit else "ccs",
        {name: {p: hint.parameters[p] for p, hint in own.items()} for name, own in advice.items()},
        list(fitting.values())[:_MOST_PROPOSED],
        {name: {p: hint.message for p, hint in own.items()} for name, own in advice.items()},
    )


def _advice(hints: list[Hint], algorithm: Algorithm) -> dict[str, Hint]:
    """The hint for each parameter that has one."""
    # The hint on repeats only names an alternative, and that on few samples is about CCS.
    skipped = {"repeated_genes"} | ({"too_few_samples"} if algorithm == "bibit" else set())
    return {
        parameter: hint
        for hint in hints
        for parameter in hint.parameters
        if hint.code not in skipped and parameter in PARAMETERS[algorithm].model_fields
    }


@lru_cache(maxsize=1024)
def _matched(dataset_file: Path, library_file: Path) -> int:
    genes = list(dict.fromkeys(Contents.load(dataset_file).matrix.genes))
    library = core.Library.load(library_file)
    places, _ = match_genes(genes, library.genes, library.aliases)
    return int((places >= 0).sum())
