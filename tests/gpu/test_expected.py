"""The GPU gives the biclusters of the authors' program."""

import gzip
import json

import numpy as np
import pytest

from bicmine.ccs.backend import open_backend
from bicmine.ccs.merge import merge
from bicmine.ccs.search import search
from bicmine.ccs.selection import select
from bicmine.resources import Resources
from tests.gpu.matrices import WITH_ANSWERS, load
from tests.shared import shared


def named(biclusters, matrix, ordered):
    genes, samples = np.array(matrix.genes)[ordered.rows], np.array(matrix.samples)
    return [(sorted(genes[b.genes]), sorted(samples[b.samples])) for b in biclusters]


def members(biclusters):
    return [(sorted(b["genes"]), sorted(b["samples"])) for b in biclusters]


def case(name):
    """The matrix, its order and the parameters; and the answers, by the base gene's place."""
    file, options = WITH_ANSWERS[name]
    matrix, ordered, parameters = load(shared(f"data/{file}"), backend="gpu", **options)
    places = {matrix.genes[row]: place for place, row in enumerate(ordered.rows)}
    answers = json.loads(gzip.decompress(shared(f"expected/ccs_{name}.json.gz").read_bytes()))
    return matrix, ordered, parameters, {places[b["base_gene"]]: b for b in answers}


def assert_equal(found, expected, matrix, ordered):
    assert [b.base for b in found] == list(expected)
    assert named(found, matrix, ordered) == members(expected.values())
    bscores = [b["bscore"] for b in expected.values()]
    assert [b.bscore for b in found] == pytest.approx(bscores, abs=1e-6)


@pytest.mark.parametrize("name", WITH_ANSWERS)
def test_a_real_device_finds_all_the_authors_biclusters(real, name):
    matrix, ordered, parameters, expected = case(name)

    assert_equal(search(ordered, parameters, Resources()).biclusters, expected, matrix, ordered)


@pytest.mark.parametrize("name", WITH_ANSWERS)
def test_the_emulation_finds_the_authors_last_bicluster(emulated, name):
    matrix, ordered, parameters, expected = case(name)
    base = max(expected)

    found = select(open_backend(ordered, "gpu"), ordered, range(base, base + 1), parameters)

    assert_equal(found.biclusters, {base: expected[base]}, matrix, ordered)


def test_a_real_devices_biclusters_merge_into_the_authors(real):
    for answer in json.loads(shared("expected/ccs_merged.json").read_text()):
        matrix, ordered, parameters = load(
            shared(f"data/{answer['file']}"), backend="gpu", merge_overlap=answer["merge_overlap"]
        )

        found = search(ordered, parameters, Resources()).biclusters

        merged = merge(ordered.values, found, parameters)
        assert named(merged, matrix, ordered) == members(answer["biclusters"])
