from zipfile import ZipFile

import orjson
import pytest

from bicmine import InputError, archive
from bicmine.result import Result
from tests.meaning.examples import bibit_example, ccs_example, empty_example


@pytest.mark.parametrize("example", [ccs_example, bibit_example, empty_example])
def test_a_stored_result_is_the_same_even_when_stored_over_itself(tmp_path, example):
    result, path = example(tmp_path), tmp_path / "result.npz"
    result.store(path)
    first = path.read_bytes()
    Result.load(path).save(path)
    loaded = Result.load(path)
    assert path.read_bytes() == first
    assert (loaded.summary(), list(loaded)) == (result.summary(), list(result))
    assert (loaded.matrix.values == result.matrix.values).all()


def test_a_result_of_a_newer_format_is_refused(tmp_path):
    with ZipFile(tmp_path / "new.npz", "w") as newer:
        newer.writestr("facts.json", orjson.dumps({"format_version": archive.FORMAT_VERSION + 1}))
    with pytest.raises(InputError, match="newer bicmine"):
        Result.load(tmp_path / "new.npz")


@pytest.mark.parametrize("content", [b"", b'{"found": 0}', b"PK\x05\x06" + bytes(18)])
def test_another_file_is_not_taken_for_a_result(tmp_path, content):
    (tmp_path / "other").write_bytes(content)
    with pytest.raises(InputError, match="not a stored result"):
        Result.load(tmp_path / "other")


def test_a_record_holds_members_scores_and_meaning(tmp_path):
    result = ccs_example(tmp_path)
    record = result.record(1)
    assert record == next(iter(result))
    assert (record["genes"][:3], record["signs"][:3]) == (["G0", "G1", "G2"], [1, 1, -1])
    assert (record["n_genes"], record["n_samples"], record["bscore"]) == (20, 14, 0)
    assert (record["leading_terms"], record["phenotype"]) == (["block 0"], "group: early")


def test_a_bibit_record_has_every_gene_that_is_on_in_its_samples(tmp_path):
    result = bibit_example(tmp_path)
    for record in result:
        columns = [result.matrix.samples.index(sample) for sample in record["samples"]]
        on = (result.matrix.values[:, columns] >= record["level"]).all(axis=1)
        assert record["genes"] == result.gene_ids[on].tolist()


@pytest.mark.parametrize(
    ("filters", "ranks"),
    [
        ({"gene": "G16"}, [1, 2]),
        ({"gene": "g40"}, [2, 3]),
        ({"gene": "absent"}, []),
        ({"sample": "S12"}, [1, 2, 3]),
        ({"gene": "G0", "sample": "S39"}, [3]),
        ({"term": "Block 1"}, [2]),
        ({"term": "block"}, []),
        ({"text": "block"}, [1, 2]),
        ({"text": "early"}, [1]),
        ({"sort": "-n_genes"}, [2, 1, 3]),
        ({"sort": "-bscore", "gene": "G0"}, [3, 1]),
        ({"sort": "kind"}, [1, 2, 3]),
    ],
)
def test_biclusters_are_found_and_sorted(tmp_path, filters, ranks):
    assert ccs_example(tmp_path).select(**filters).tolist() == ranks


def test_bibit_biclusters_are_found_by_gene_and_as_representatives(tmp_path):
    result = bibit_example(tmp_path)
    holding = [record["rank"] for record in result if "G70" in record["genes"]]
    assert result.select(gene="G70").tolist() == holding != []
    assert result.select(representative=True).tolist() == [1, 30]


def test_a_wrong_rank_or_field_is_refused(tmp_path):
    result = ccs_example(tmp_path)
    for rank in 0, 4, 10**30:
        with pytest.raises(InputError, match=f"no bicluster {rank}: the result has 3"):
            result.record(rank)
    with pytest.raises(InputError, match="choose from rank"):
        result.select(sort="size")


def test_the_frame_has_a_row_for_each_bicluster_and_its_columns_even_if_empty(tmp_path):
    frame = ccs_example(tmp_path).to_frame()
    assert frame["genes"].map(len).tolist() == frame["n_genes"].tolist() == [20, 45, 10]
    assert list(empty_example(tmp_path).to_frame()) == list(frame)
