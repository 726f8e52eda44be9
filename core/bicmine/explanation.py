"""Why a job found nothing, read from the counts after each of its stages."""

from bicmine.biclusters import Stage
from bicmine.parameters import CcsParameters, Parameters

_ADVICE = {
    "max_missing": "raise max_missing, or fill the gaps first",
    "min_sd": "lower min_sd, which is measured after the transform",
    "duplicates": "check that the gene ids are in the column that was read as ids",
    "threshold": "lower threshold or set relax_threshold, or lower min_samples",
    "min_genes": "lower min_genes, min_samples or threshold, or set relax_threshold",
    "max_bscore": "raise max_bscore, as the genes are correlated in the other samples too",
    "finish": "lower min_samples or threshold. The biclusters so far are no stronger than chance "
    "would make them, and finish=none with permutations=0 lists them",
    "max_fdr": "raise max_fdr or permutations. Shuffled data may give biclusters as strong as "
    "these, and permutations=0 lists them untested",
}
_MORE_ONES = "binarise so that more cells are on (a lower z_score or cutoff, or direction both)"
_BIBIT_ADVICE = {
    "min_samples": f"lower min_samples, or {_MORE_ONES}",
    "min_genes": f"lower min_genes or min_samples, or {_MORE_ONES}",
}


def explain_empty(stages: list[Stage], parameters: Parameters) -> str:
    """The count after each stage, the parameter that removed the most, and what to try."""
    counts = "; ".join(f"{stage.name}: {stage.count:,} {stage.unit}" for stage in stages)
    return (
        f"No biclusters were found. {_cause(stages, parameters)} Left after each stage: {counts}."
    )


def _cause(stages: list[Stage], parameters: Parameters) -> str:
    stage = _harshest(stages, parameters.min_genes or 2)
    if not (name := stage.parameter):
        return (
            f'The stage "{stage.name}" left {stage.count:,} {stage.unit}, and no parameter '
            "changes that: check that the file's values are the ones you meant."
        )
    advice = _ADVICE if isinstance(parameters, CcsParameters) else _ADVICE | _BIBIT_ADVICE
    value = getattr(parameters, name)
    return (
        f"{name} ({'chosen from the density' if value is None else value}) removed the most, "
        f'leaving {stage.count:,} {stage.unit} after "{stage.name}". '
        f"What to try: {advice.get(name, f'change {name}')}."
    )


def _harshest(stages: list[Stage], min_genes: int) -> Stage:
    """The first stage to leave too few genes, or else the one after which nothing was left.

    Refinement starts from the base genes too, but if it finds nothing the search's loss is blamed.
    """
    for stage in stages:
        if stage.unit == "genes" and stage.count < min_genes:
            return stage
    harshest = stages[-1]
    for stage in reversed(stages):
        if stage.count:
            break
        harshest = stage
    return harshest
