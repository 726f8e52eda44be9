"""ScalaParBiBit's whole output on public data, by its counts and digests."""

import hashlib
import json
from functools import cache

import pytest

import bicmine
from bicmine.readers import read
from tests.shared import shared


@cache
def dataset(name):
    return read(shared("data") / name)


def summary(result, level):
    found, lines, total_genes, total_samples = result.biclusters, [], 0, 0
    for place in (found.scores["level"] == level).nonzero()[0].tolist():
        rows, samples = result.file_rows[found.genes_of(place)], found.samples_of(place).tolist()
        assert len(rows) == found.n_genes[place]
        lines.append(f"{' '.join(map(str, samples))};{len(rows)};{rows.sum()}\n")
        total_genes, total_samples = total_genes + len(rows), total_samples + len(samples)
    return {
        "biclusters": len(lines),
        "total_genes": total_genes,
        "total_samples": total_samples,
        "sha256": hashlib.sha256("".join(sorted(lines)).encode()).hexdigest(),
    }


def expected_cases():
    return json.loads(shared("expected/bibit.json").read_text())


def check(case, **resources):
    parameters = case["parameters"] | {"max_biclusters": 10**7}
    result = bicmine.bibit(dataset(case["file"]), **parameters, **resources)
    facts = summary(result, case.get("level", 1))
    assert facts == {name: case[name] for name in facts}


@pytest.mark.parametrize("number", range(13))
def test_the_biclusters_are_the_peers(number):
    cases = expected_cases()
    assert len(cases) == 13
    check(cases[number])


@pytest.mark.parametrize(("ranks", "name"), [(2, "mushroom"), (3, "KEA"), (4, "chess")])
def test_several_ranks_find_the_peers_biclusters(ranks, name):
    check(next(case for case in expected_cases() if name in case["file"]), ranks=ranks)
