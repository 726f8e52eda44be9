"""A paragraph for a paper's methods, made from what the job really did."""

from collections.abc import Iterator
from itertools import pairwise

from bicmine import __version__
from bicmine.enrichment.table import ENRICHED_FDR
from bicmine.parameters import BibitParameters, CcsParameters
from bicmine.result import Result

_TRANSFORMS = {
    "log2": "Values were transformed to log2(x + 1).",
    "log2_cpm": "Counts were scaled to counts per million and transformed to log2(CPM + 1).",
}
_SELECTIONS = {"largest": "the most genes", "most_specific": "the lowest BScore"}
_SIDES = {"up": "above", "down": "below", "both": "above (or, in a second search, below)"}


def methods(result: Result) -> str:
    parameters = result.parameters
    if isinstance(parameters, CcsParameters):
        search = _ccs(result, parameters)
    else:
        search = _bibit(result, parameters)
    return " ".join([*preparation(result), *search, *_outcome(result), *_meaning(result)])


def preparation(result: Result) -> Iterator[str]:
    parameters, (n_genes, n_samples) = result.parameters, result.matrix.shape
    removed = {
        after.parameter for before, after in pairwise(result.stages) if after.count < before.count
    }
    if "max_missing" in removed:
        yield f"Genes missing in over {100 * parameters.max_missing:g}% of samples were removed."
    if transform := _TRANSFORMS.get(result.details.get("transform", parameters.transform)):
        yield transform
    if parameters.min_sd:
        yield f"Genes with a standard deviation below {parameters.min_sd:g} were removed."
    if "duplicates" in removed:
        kept = "the mean" if parameters.duplicates == "mean" else "the most variable"
        yield f"Of rows with the same gene id, {kept} was kept."
    yield f"A matrix of {n_genes:,} genes and {n_samples:,} samples entered the search."


def _ccs(result: Result, parameters: CcsParameters) -> Iterator[str]:
    threshold = result.details.get("threshold", parameters.threshold)
    relaxed = f" (lowered from {parameters.threshold:g})" * (threshold != parameters.threshold)
    yield (
        f"Biclusters were sought with the CCS algorithm (Bhattacharya and Cui, 2017) in bicmine "
        f"{__version__}, from the {min(parameters.base_genes, len(result.matrix.genes)):,} most "
        f"variable genes, with a correlation threshold of |r| > {threshold:g}{relaxed}, at least "
        f"{parameters.min_genes:,} genes and {parameters.min_samples:,} samples, and a BScore "
        f"below {parameters.max_bscore:g}; for each base gene the bicluster with "
        f"{_SELECTIONS[parameters.select]} was selected."
    )
    if parameters.finish == "refine":
        yield "These were refined to whole biclusters by bicmine's method, and repeats removed."
    elif parameters.finish == "merge":
        yield f"Those sharing at least {parameters.merge_overlap:g}% of their genes were merged."
    if parameters.permutations:
        yield (
            f"Biclusters were kept at a false discovery rate of at most {parameters.max_fdr:g}, "
            f"estimated from up to {parameters.permutations:,} matrices in which each gene was "
            f"shuffled on its own (random seed {parameters.random_seed})."
        )


def binarisation(result: Result) -> Iterator[str]:
    if not isinstance(parameters := result.parameters, BibitParameters):
        return
    rule = result.details["binarisation"]
    match rule["method"]:
        case "z_score":
            yield (
                f"A value was set to 1 if it was at least {rule['z_score']:g} SD "
                f"{_SIDES[parameters.direction]} its gene's mean, and otherwise to 0."
            )
        case "cutoff":
            yield f"A value was set to 1 if it was at least {rule['cutoff']:g}, and otherwise to 0."
        case "max_level":
            yield (
                f"For each level from {rule['max_level']} down to 1, a value was set to 1 if it "
                "reached the level, and otherwise to 0."
            )


def _bibit(result: Result, parameters: BibitParameters) -> Iterator[str]:
    yield from binarisation(result)
    minima = [layer["min_genes"] for layer in result.details["layers"]]
    genes = " to ".join(f"{count:,}" for count in sorted({min(minima), max(minima)}))
    yield (
        f"Biclusters of at least {genes} genes and {parameters.min_samples:,} samples were "
        f"enumerated with the BiBit algorithm (Rodriguez-Baena et al., 2011) in bicmine "
        f"{__version__}, and ranked by area."
    )


def _outcome(result: Result) -> Iterator[str]:
    cut = f", of which the largest {len(result):,} were kept" * (len(result) < result.found)
    yield f"This gave {result.found:,} bicluster{'s' * (result.found != 1)}{cut}."
    scores = result.biclusters.scores
    if "specific" in scores and len(result):
        yield (
            f"Of these, {scores['specific'].sum():,} depended on their samples more than the "
            "genes' overall correlation explains."
        )
    if "representative" in scores and len(result):
        chosen = scores["representative"].sum()
        yield f"A short list of {chosen:,} that overlap little was chosen to represent them."
    if len(result.tested) < len(result) and (result.enrichments or result.sample_sheet):
        yield f"The leading and representative ones, {len(result.tested):,} in all, were tested."


def _meaning(result: Result) -> Iterator[str]:
    parameters, telling = result.parameters, False
    for enrichment in result.enrichments:
        report = enrichment.summary()
        if report["warning"]:
            yield f"Note that {report['warning']}."
        elif report["tested_biclusters"]:
            telling = True
            within = " that it annotates" * (parameters.universe == "annotated")
            yield (
                f"Enrichment in {report['library']} was tested for its {report['tested_terms']:,} "
                f"terms with {parameters.min_term_genes:,} to {parameters.max_term_genes:,} genes "
                f"among the {report['universe_genes']:,} searched genes{within}: "
                f"{report['enriched_share']:.0%} of the biclusters had an enriched term, with a "
                f"mean of {report['mean_enriched_terms']:.1f} terms a bicluster."
            )
    if telling:
        yield (
            "Terms were called enriched by the upper-tail hypergeometric test at a "
            f"Benjamini-Hochberg FDR below {ENRICHED_FDR}, for each bicluster and library."
        )
    if result.sample_sheet and len(result):
        yield (
            "Each bicluster's samples were compared with the others by two-sided Fisher's exact "
            "tests (categories) and Wilcoxon rank-sum tests (numbers), with Benjamini-Hochberg "
            "correction for each bicluster."
        )
