"""`bicmine.ccs` and `bicmine.bibit`, called with what people have and with their mistakes."""

import re

import numpy as np
import pandas as pd
import pytest

import bicmine
from bicmine import InputError, InputWarning
from tests.meaning.examples import blocks_of, gene_names, library_of

pytestmark = pytest.mark.filterwarnings("error::bicmine.InputWarning")

SAMPLES = [f"GSM{number}" for number in range(12)]
FRAME = pd.DataFrame(np.kron([[1, 0], [0, 0]], np.ones((20, 6))), gene_names(40), SAMPLES)


@pytest.mark.parametrize(
    ("keywords", "message"),
    [
        ({"treshold": 0.8}, 'no keyword "treshold": did you mean threshold'),
        ({"library": "sets.gmt"}, "did you mean libraries"),
        ({"k": 3}, "choose from libraries, "),
        ({"threshold": 80}, "threshold=80: should be less than 1"),
        ({"transform": "log"}, "transform='log': should be 'auto', 'none', 'log2' or"),
        ({"cutoff": 1}, "a keyword of bicmine.bibit, not of bicmine.ccs"),
        ({"progress": True}, "progress takes a function"),
        ({"threads": 0}, "threads=0: should be greater"),
        ({"libraries": "absent.gmt"}, "absent.gmt: check its name"),
        ({"libraries": {"term": ["G1"]}}, "paths of GMT files"),
        ({"sample_sheet": ["a", "b"]}, "a path or a pandas DataFrame"),
    ],
)
def test_a_mistake_says_what_to_do(keywords, message):
    with pytest.raises(InputError, match=re.escape(message)):
        bicmine.ccs(FRAME, **keywords)


def test_a_missing_file_or_folder_is_named(tmp_path):
    for call in bicmine.ccs, bicmine.Result.load:
        with pytest.raises(InputError, match=re.escape(f"no file {tmp_path / 'absent'}")):
            call(tmp_path / "absent")
    with pytest.raises(InputError, match="absent does not exist"):
        bicmine.bibit(FRAME).save(tmp_path / "absent" / "result.json")


@pytest.mark.parametrize("rank", [1.5, "1", None, True])
def test_a_rank_is_a_whole_number(rank):
    with pytest.raises(InputError, match="whole number from 1"):
        bicmine.bibit(FRAME).record(rank)


def test_a_turned_table_is_warned_of_at_the_call_and_the_advice_works(tmp_path):
    with pytest.warns(InputWarning, match="samples_in_rows=True") as caught:
        bicmine.bibit(FRAME.T)
    assert caught[0].filename == __file__
    FRAME.T.to_csv(path := tmp_path / "turned.csv")
    for data in FRAME.T, path:
        result = bicmine.bibit(data, samples_in_rows=True)
        assert list(result) == list(bicmine.bibit(FRAME))
    assert result.source["options"] == {"samples_in_rows": True}


def test_an_array_with_samples_in_rows_is_warned_of():
    with pytest.warns(InputWarning, match="1,000 samples but 20 genes"):
        bicmine.bibit(np.eye(20, 1000))


def test_read_takes_options_as_keywords_and_side_files_as_text(tmp_path):
    FRAME.T.to_csv(tmp_path / "turned.csv")
    (tmp_path / "names").write_text("\n".join(names := [f"N{number}" for number in range(40)]))
    read = bicmine.read(
        tmp_path / "turned.csv", samples_in_rows=True, gene_names=f"{tmp_path}/names"
    )
    assert read.matrix.genes == names


def test_a_list_of_genes_is_refused_rather_than_found_nowhere():
    with pytest.raises(InputError, match="one id"):
        bicmine.bibit(FRAME).select(gene=["G1", "G2"])


def test_a_library_of_other_ids_is_warned_of(tmp_path):
    library = library_of(tmp_path, blocks_of(list(map(str, range(40)))))
    with pytest.warns(InputWarning, match="only 0 of the 40"):
        bicmine.bibit(FRAME, libraries=library)


def test_a_sample_sheet_may_be_a_frame_with_its_ids_in_the_index_or_a_column():
    sheet = pd.DataFrame({"group": list("aaaaaabbbbbb")}, SAMPLES).iloc[::-1]
    for frame in sheet, sheet.reset_index(), sheet["group"]:
        result = bicmine.bibit(FRAME, sample_sheet=frame)
        assert result.record(1)["phenotype"] == "group: a"
        assert (list(result.sample_sheet.categories), result.sample_sheet.numbers) == (
            ["group"],
            {},
        )


def test_an_empty_result_shows_why():
    assert "What to try" in repr(bicmine.bibit(FRAME, min_genes=30))
