"""A whole job: prepare, search, finish and enrich. Every interface runs this."""

from collections.abc import Sequence
from dataclasses import asdict
from importlib import import_module
from typing import Any

from bicmine.biclusters import Findings
from bicmine.dataset import Dataset
from bicmine.enrichment import enrich
from bicmine.errors import InputError
from bicmine.explanation import explain_empty
from bicmine.exports import FORMATS
from bicmine.libraries.library import Library
from bicmine.parameters import PARAMETERS, Algorithm, CcsParameters, Parameters
from bicmine.preparation import prepare
from bicmine.resources import Progress, Resources, no_progress
from bicmine.result import Result

_FEWEST_OTHER_SAMPLES = 3


def check_shape(n_genes: int, n_samples: int, parameters: Parameters) -> None:
    """Refuse a job that no values could make succeed."""
    if isinstance(parameters, CcsParameters):
        needed = parameters.min_samples + _FEWEST_OTHER_SAMPLES
        if n_samples < needed:
            raise InputError(
                f"CCS needs at least {needed} samples, and the matrix has {n_samples}: "
                f"min_samples ({parameters.min_samples}) inside a bicluster, and "
                f"{_FEWEST_OTHER_SAMPLES} outside it to compare with. Correlations over fewer "
                "samples mean little, so try BiBit, or add samples"
            )
    elif n_samples < parameters.min_samples:
        raise InputError(
            f"min_samples is {parameters.min_samples}, and the matrix has {n_samples} samples"
        )
    if n_genes < (needed := parameters.min_genes or 2):
        raise InputError(f"min_genes is {needed}, and the matrix has {n_genes} genes")


def run(
    dataset: Dataset,
    parameters: Parameters,
    libraries: Sequence[Library] = (),
    resources: Resources | None = None,
    progress: Progress = no_progress,
    source: dict[str, Any] | None = None,
) -> Result:
    """`source` describes the input file, for the result's manifest."""
    check_shape(*dataset.matrix.shape, parameters)
    algorithm: Algorithm = "ccs" if isinstance(parameters, CcsParameters) else "bibit"
    progress("preparing", 0)
    prepared = prepare(dataset.matrix, parameters)
    find = import_module(f"bicmine.{algorithm}.find").find
    findings: Findings = find(prepared.matrix, parameters, resources or Resources(), progress)

    stages = prepared.stages + findings.stages
    details = {"transform": prepared.transform, **findings.details}
    if not findings.found:
        details["explanation"] = explain_empty(stages, parameters)
    result = Result(
        algorithm=algorithm,
        parameters=parameters,
        matrix=prepared.matrix,
        file_rows=prepared.file_rows,
        biclusters=findings.biclusters,
        found=findings.found,
        stages=stages,
        details=details,
        sample_sheet=dataset.sample_sheet,
        source=source or {},
    )
    for done, library in enumerate(libraries):
        progress("enriching", done / len(libraries))
        result = enrich(result, library)
    return result


def preview(dataset: Dataset, parameters: Parameters, resources: Resources) -> dict[str, Any]:
    """What a job would search, without searching: for BiBit, also its density, time and count."""
    check_shape(*dataset.matrix.shape, parameters)
    prepared = prepare(dataset.matrix, parameters)
    facts: dict[str, Any] = {
        "transform": prepared.transform,
        "stages": [asdict(stage) for stage in prepared.stages],
        "n_genes": len(prepared.matrix.genes),
    }
    if not isinstance(parameters, CcsParameters):
        from bicmine.bibit.estimate import estimate

        facts |= estimate(prepared.matrix, parameters, resources)
    return facts


def warm_up(algorithm: Algorithm) -> None:
    """Run a small job, so that the next one waits for no import and no compilation."""
    from bicmine.readers import from_memory
    from bicmine.synthetic import generate

    planted = generate(genes=60, samples=60, biclusters=1, bicluster_samples=30)
    dataset = from_memory(planted.values)
    result = run(dataset, PARAMETERS[algorithm](), resources=Resources(threads=1))
    if algorithm == "bibit":  # the API finds this export's kernel in the cache
        list(FORMATS["parbibit"].chunks(result))
