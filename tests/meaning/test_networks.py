from dataclasses import replace
from itertools import combinations

import networkx as nx
import numpy as np
import pytest
from scipy.sparse import csr_array

from bicmine import InputError
from bicmine.networks import graphml, network
from tests.meaning.examples import gene_names, listed_result

GENES = gene_names(60)
SAMPLES = {"inside": range(20), "other": range(25, 40), "outside": range(20, 40), "all": range(40)}


@pytest.fixture
def result():
    """G50 follows the first bicluster on its samples, but is not in it."""
    planted = listed_result(GENES, [range(12), range(9, 24)], None, [range(20), range(25, 40)])
    planted.matrix.values[50, :20] = -planted.matrix.values[0, :20]
    return planted


@pytest.mark.parametrize("over", SAMPLES)
def test_edges_are_the_correlated_pairs_on_the_chosen_samples(result, over):
    graph = network(result, 1, other=2, over=over)
    r = np.corrcoef(result.matrix.values[:, SAMPLES[over]])
    rows = [GENES.index(node["id"]) for node in graph["nodes"]]
    expected = {(GENES[a], GENES[b]): r[a, b] for a, b in combinations(rows, 2)}
    expected = {pair: value for pair, value in expected.items() if abs(value) > 0.8}
    found = {(edge["source"], edge["target"]): edge["r"] for edge in graph["edges"]}
    assert expected
    assert found == pytest.approx(expected)
    assert all(edge["sign"] == np.sign(edge["r"]) for edge in graph["edges"])
    assert graph["nodes"] == network(result, 1, other=2)["nodes"]


def test_nodes_are_the_genes_of_both_biclusters_and_their_neighbours(result):
    nodes = {node["id"]: node["biclusters"] for node in network(result, 1, other=2)["nodes"]}
    assert list(nodes) == [*GENES[:24], "G50"]
    assert [nodes[gene] for gene in ("G0", "G10", "G20", "G50")] == [[1], [1, 2], [2], []]


def test_a_cut_network_says_so(result):
    graph = network(result, 1, max_genes=5, max_neighbours=0)
    assert len(graph["nodes"]) == 5
    assert "5 of bicluster 1's 12 genes" in graph["notes"][0]
    assert "of 1 neighbours" in graph["notes"][1]


def test_a_gap_takes_its_genes_mean_and_a_sparse_matrix_gives_the_same_network(result):
    values = result.matrix.values
    values[0, 3] = np.nan
    with_gap = network(result, 1)
    values[0, 3] = np.nanmean(values[0])
    sparse = replace(result, matrix=replace(result.matrix, values=csr_array(values)))
    assert with_gap == network(result, 1) == network(sparse, 1)


def test_constant_genes_and_two_samples_give_no_edges_but_a_reason(result):
    result.matrix.values[:12, :20] = 0.1
    two = listed_result(GENES, [range(12)], None, [[0, 1]])
    for graph, reason in (network(result, 1), "constant"), (network(two, 1), "too few samples"):
        assert not graph["edges"]
        assert reason in graph["notes"][0]


def test_graphml_holds_the_same_network(result):
    graph = network(result, 1)
    read = nx.parse_graphml(graphml(graph).decode())
    assert (len(read), read.number_of_edges()) == (13, len(graph["edges"]))
    assert read.nodes["G50"]["group"] == "neighbour"
    assert read.edges["G0", "G50"]["interaction"] == "negative"


@pytest.mark.parametrize(
    ("choice", "message"),
    [({"over": "other"}, "give its rank"), ({"over": "x"}, "choose"), ({"other": 3}, "has 2")],
)
def test_a_network_that_does_not_exist_is_refused(result, choice, message):
    with pytest.raises(InputError, match=message):
        network(result, 1, **choice)
