"""Planting biclusters and scoring against them, in the library and on the command line."""

import json

import numpy as np
import pytest
from click.testing import CliRunner

import bicmine
from bicmine.scoring import Block, read_truth
from bicmine_cli.main import main


def command(*arguments):
    return CliRunner().invoke(main, list(map(str, arguments)))


def test_a_shape_of_the_paper_sets_the_size_and_the_kind():
    planted = bicmine.generate(shape="CNST.100.3", noise=0)
    assert (planted.values.shape, len(planted.truth)) == ((100, 75), 3)
    assert all((planted.values[np.ix_(*block)] == 5).all() for block in planted.truth)


def test_shifted_and_scaled_genes_are_perfectly_correlated_with_both_signs():
    planted = bicmine.generate(noise=0)
    for block in planted.truth:
        assert set(np.corrcoef(planted.values[np.ix_(*block)]).round(9).flat) == {-1, 1}


def test_overlap_shares_genes_and_no_cells():
    first, second, *_ = bicmine.generate(bicluster_genes=40, overlap=0.25).truth
    assert len(set(first.genes) & set(second.genes)) == 10
    assert not set(first.samples) & set(second.samples)


def test_the_random_seed_decides_the_matrix():
    first, again, other = (bicmine.generate(random_seed=seed).values for seed in (1, 1, 2))
    assert (first == again).all()
    assert (first != other).all()


def test_scores_are_mean_best_jaccard_indices_of_cells():
    truth = [Block([0, 1], [0, 1]), Block([5, 6], [2, 3])]
    found = [Block([0, 1], [0, 1]), Block([0, 1], [0]), Block([9], [9])]
    assert bicmine.score(found, truth) == pytest.approx((1 / 2, 1.5 / 3))
    assert bicmine.score([], truth) == (0, 0)


def test_a_generated_file_can_be_searched_and_scored(tmp_path):
    matrix, truth, found = (tmp_path / name for name in ("m.tsv", "m.truth.txt", "found.json"))
    assert command("generate", "--shape", "SS.150.4", "--out", matrix).exit_code == 0
    assert read_truth(truth) == bicmine.generate(shape="SS.150.4").truth
    assert command("run", "ccs", matrix, "--out", found).exit_code == 0
    scores = json.loads(command("score", found, truth).stdout)
    assert min(scores["recovery"], scores["relevance"]) >= 0.95


def test_biclusters_that_cannot_fit_are_refused(tmp_path):
    outcome = command("generate", "--bicluster-genes", 90, "--out", tmp_path / "m.tsv")
    assert outcome.exit_code != 0
    assert "need 360 genes, and there are 200" in outcome.output
    assert not list(tmp_path.iterdir())


@pytest.mark.parametrize(
    ("result", "truth", "message"),
    [
        ('{"biclusters": []}', "0 1\n0 x\n", 'line 2: "x" is not a row or column index'),
        ('{"biclusters": []}', "0 1\n", "no line of columns"),
        ("rank,genes", "0\n0\n", "found.json is not a result in JSON"),
        ('{"biclusters": [{"genes": ["TP53"], "samples": []}]}', "0\n0\n", "not in the matrix"),
    ],
)
def test_score_names_what_is_wrong_with_its_files(tmp_path, result, truth, message):
    bicmine.generate().save(tmp_path / "m.tsv").write_text(truth)
    (tmp_path / "found.json").write_text(result)
    outcome = command("score", tmp_path / "found.json", tmp_path / "m.truth.txt")
    assert outcome.exit_code != 0
    assert message in outcome.output
