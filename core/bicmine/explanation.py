"""Why a job found nothing, read from the counts after each of its stages."""

from itertools import pairwise

from bicmine.biclusters import Stage
from bicmine.parameters import CcsParameters, Parameters

_ADVICE = {
    "max_missing": "raise max_missing, or fill the gaps first",
    "min_sd": "lower min_sd, which is measured after the transform",
    "threshold": "lower threshold or set relax_threshold, or lower min_samples",
    "min_genes": "lower min_genes",
    "min_samples": "lower min_samples",
    "max_bscore": "raise max_bscore, as the genes are correlated in the other samples too",
    "max_fdr": "raise max_fdr, or set permutations to 0 to see them, but expect them to be noise",
}


def explain_empty(stages: list[Stage], parameters: Parameters) -> str:
    return "; ".join(f"{stage.name}: {stage.count:,} {stage.unit}" for stage in stages)
