"""An empty result is a success that explains itself."""

import numpy as np
import pytest

import bicmine
from tests.trust import matrices

PLANTED = bicmine.generate().values
NOISE = matrices.gaussian(np.random.default_rng(0), (100, 60))
GAPPY = np.where(np.random.default_rng(0).random(NOISE.shape) < 0.5, np.nan, NOISE)
SKEWED = matrices.log_normal(np.random.default_rng(0), (1000, 30))


@pytest.mark.parametrize(
    ("algorithm", "values", "parameters", "cause"),
    [
        ("ccs", GAPPY, {}, "max_missing (0.2)"),
        ("ccs", PLANTED, {"min_sd": 100}, "min_sd (100.0)"),
        ("ccs", NOISE, {"threshold": 0.999}, "threshold (0.999)"),
        ("ccs", PLANTED, {"min_genes": 150}, "min_genes (150)"),
        ("ccs", np.tile(NOISE[0], (30, 1)), {"finish": "none"}, "max_bscore (0.01)"),
        ("ccs", SKEWED, {"base_genes": 50}, "finish (refine)"),
        ("bibit", PLANTED, {"min_sd": 100}, "min_sd (100.0)"),
        ("bibit", np.eye(20), {}, "min_samples (2)"),
        ("bibit", PLANTED, {"min_genes": 150}, "min_genes (150)"),
    ],
)
def test_it_names_the_parameter_the_counts_and_what_to_try(algorithm, values, parameters, cause):
    result = getattr(bicmine, algorithm)(values, **parameters)
    explanation = result.details["explanation"]
    assert not len(result)
    assert f"{cause} removed the most" in explanation
    assert "What to try: " in explanation
    for stage in result.stages:
        assert f"{stage.name}: {stage.count:,} {stage.unit}" in explanation


def test_no_parameter_is_blamed_for_constant_genes():
    explanation = bicmine.ccs(np.ones((30, 20))).details["explanation"]
    assert '"not constant" left 0 genes' in explanation


def test_a_result_with_biclusters_has_no_explanation():
    assert "explanation" not in bicmine.ccs(PLANTED).details
