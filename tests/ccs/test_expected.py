"""The library gives the biclusters of the authors' program."""

import gzip
import json

import pytest

import bicmine
from tests.shared import shared

MATRICES = {
    "GDS589": ("GDS589.soft.gz", {"max_missing": 0, "min_sd": 2}),
    "ALL": ("ALL_chiaretti_symbols.tsv.gz", {}),
    "yeast": ("yeast_gasch_prelic.txt.gz", {}),
    "flu": ("flu_GSE30550_symbols.tsv.gz", {}),
}
PLAIN = {"transform": "none", "finish": "none", "permutations": 0}


def members(bicluster):
    return sorted(bicluster["genes"]), sorted(bicluster["samples"])


@pytest.mark.parametrize("name", MATRICES)
def test_the_plain_search_finds_the_authors_biclusters(name):
    expected = json.loads(gzip.decompress(shared(f"expected/ccs_{name}.json.gz").read_bytes()))
    file, parameters = MATRICES[name]

    found = list(bicmine.ccs(shared(f"data/expression/{file}"), **PLAIN, **parameters))

    assert [b["base_gene"] for b in found] == [b["base_gene"] for b in expected]
    assert list(map(members, found)) == list(map(members, expected))
    assert [b["bscore"] for b in found] == pytest.approx([b["bscore"] for b in expected], abs=1e-6)


def test_the_merge_leaves_the_authors_biclusters():
    for case in json.loads(shared("expected/ccs_merged.json").read_text()):
        found = bicmine.ccs(
            shared(f"data/{case['file']}"),
            finish="merge",
            permutations=0,
            merge_overlap=case["merge_overlap"],
        )

        assert list(map(members, found)) == list(map(members, case["biclusters"]))
