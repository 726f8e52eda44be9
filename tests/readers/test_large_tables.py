"""A large table is parsed in bulk. It must read, and be refused, just as it is row by row."""

import numpy as np
import pytest

from bicmine import InputError
from bicmine.readers import bulk, numbers, rows
from tests.readers.examples import joined, read_content

N_GENES = 40


def table(spell="{:.3f}".format):
    values = np.random.default_rng(0).lognormal(2, 2, (N_GENES, 4)).tolist()
    body = ([f"g.{n}", "some text", *map(spell, row)] for n, row in enumerate(values))
    return [["gene", "about", *"ABCD"], *body]


def outcome(content, **options):
    try:
        matrix = read_content(content, **options).matrix
    except InputError as error:
        return str(error)
    return matrix.genes, matrix.samples, repr(matrix.values.tolist())


@pytest.fixture
def both_ways(monkeypatch):
    """Reads in small batches, by Python alone and with polars; counts the batches taken in bulk."""
    monkeypatch.setattr(rows, "_FIRST_BATCH_BYTES", 100)
    monkeypatch.setattr(rows, "CHUNK_BYTES", 400)

    def compare(content, **options):
        outcomes, taken = [], []

        def read_ordinary(*arguments):
            taken.append(bulk.read_ordinary(*arguments))
            return taken[-1]

        monkeypatch.setattr(rows, "read_ordinary", read_ordinary)
        for choice in (False, True):
            for module in (bulk, numbers):
                monkeypatch.setattr(module, "is_worth_polars", lambda text, c=choice: c and text)
            outcomes.append(outcome(content, **options))
        assert outcomes[0] == outcomes[1]
        return sum(batch is not None for batch in taken)

    return compare


@pytest.mark.parametrize("spell", ["{:.3f}".format, "{:.0f}".format, "{:.17e}".format, repr])
@pytest.mark.parametrize("separator", "\t,;")
def test_ordinary_rows_go_in_bulk(both_ways, spell, separator):
    assert both_ways(joined(table(spell), separator)) >= 2


def test_quoted_ids_and_missing_cells_go_in_bulk(both_ways):
    cells = [[f'"{row[0]}"', *row[1:]] for row in table()]
    for row in cells[1::2]:
        row[3], row[5] = "NA", ""
    assert both_ways(joined(cells, ","), missing_values=[cells[30][2]]) >= 2


@pytest.mark.parametrize(
    "cell",
    ["", " ", "NA", "nan", "inf", "1e999", "n.d.", " 1.5", "1.5 ", "+1", "1_0", "0x1", "1.5x",
     "1,5", "1,046", "1 000", '"2"', "TRUE", ".", "-", "1e", "1.", "１"],
)  # fmt: skip
@pytest.mark.parametrize("at", [0, 2, 5])
def test_an_odd_cell_means_the_same(both_ways, cell, at):
    cells = table()
    cells[25][at] = cell
    both_ways(joined(cells))


@pytest.mark.parametrize(
    "odd",
    [
        ["g,t,1,2,3", "g,t,1,2,3,4,5"],
        ["g,t,1,2,3", "g,t,1,2,3,4,"],
        ["g,t,1,2,3,4,", "g,t,1,2,3"],
        ['"g,t",1,2,3,4'],
        ['g,"a,b",1,2,3,4'],
        [",,,,,"],
        ["# note,,,,,"],
        ["NA,NA,NA,NA,NA,NA"],
    ],
    ids=" ".join,
)
def test_odd_rows_mean_the_same(both_ways, odd):
    cells = table()
    cells[25:25] = [[line] for line in odd]
    both_ways(joined(cells, ","))


def test_a_late_point_among_counts_is_still_questioned(both_ways):
    cells = table(lambda value: f"{value % 900 + 10:.0f}")
    cells[25][3] = "1.000"
    both_ways(joined(cells, ";"))
    assert "two ways" in outcome(joined(cells, ";"))
