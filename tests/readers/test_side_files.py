"""Sample sheets, probe tables and lists of names."""

import gzip
import unicodedata

import pytest

from bicmine import InputError
from bicmine.readers import read
from bicmine.readers.sample_sheets import read_sample_sheet
from tests.readers.examples import MTX, SOFT, assert_matrix, hints, joined, saved, workbook

SAMPLES = ["01005", "ctrl A", "Tumör"]
CELLS = [
    ["sample", "group", "age"],
    ["Tumör", "ill, treated", "61.5"],
    ["01005", "None", "NA"],
    ["ctrl A", "well", "40"],
]
TSV = joined(CELLS)
QUOTED = [[f'"{cell}"' for cell in row] for row in CELLS]
SHEETS = {
    "tabs": TSV,
    "quoted commas": joined(QUOTED, ","),
    "quoted spaces": joined(QUOTED, " "),
    "semicolons, decimal commas": joined(CELLS, ";").replace(".", ","),
    "ids last": joined([[*row[1:], row[0]] for row in CELLS]),
    "a header one cell short": TSV.removeprefix("sample\t"),
    "row numbers first": joined([[str(n or ""), *row] for n, row in enumerate(CELLS)]),
    "a column for each sample": joined(zip(*CELLS, strict=True)),
    "a title and comments": "Patients\n# of 2021\n\n" + TSV,
    "a commented header": "#" + TSV,
    "empty rows, trailing tabs": joined(CELLS, end="\t\n\t\t\t\n"),
    "a repeated row": TSV + joined(CELLS[-1:]),
    "unknown among numbers": TSV.replace("NA", "[Not Available]"),
    "a BOM and CRLF": joined(CELLS, end="\r\n").encode("utf-8-sig"),
    "UTF-16": TSV.encode("utf-16"),
    "Windows-1252": TSV.encode("cp1252"),
    "accents as macOS has them": unicodedata.normalize("NFD", TSV),
    "a no-break space": TSV.replace("ctrl A", "ctrl\xa0A"),
    "gzip": gzip.compress(TSV.encode()),
    "a later sheet of a workbook": workbook(notes=[["About", "this"]], samples=CELLS),
}


@pytest.fixture
def sheet_of(tmp_path):
    return lambda content: read_sample_sheet(saved(tmp_path, content), SAMPLES)


@pytest.mark.parametrize("way", SHEETS)
def test_every_way_of_saving_gives_the_same_sheet(way, sheet_of):
    assert sheet_of(SHEETS[way]).model_dump() == {
        "categories": {"group": ["None", "well", "ill, treated"]},
        "numbers": {"age": [None, 40, 61.5]},
        "only_in_sheet": [],
        "only_in_matrix": [],
    }


def test_unmatched_ids_are_listed_from_both_sides(sheet_of):
    sheet = sheet_of(TSV.replace("01005", "1005"))
    assert (sheet.only_in_sheet, sheet.only_in_matrix) == (["1005"], ["01005"])
    assert sheet.categories["group"][0] is None


def test_numbers_that_are_codes_make_groups(sheet_of):
    assert sheet_of("id,batch\n01005,1\nctrl A,2\nTumör,1\n").categories == {"batch": list("121")}


@pytest.mark.parametrize(
    ("content", "said"),
    [
        ("sample,group\n1005,a\nx,b\n", '"1005", "x"'),
        (TSV + "01005\twell\t3\n", 'line 5, column "sample"'),
        ("sample,group\n01005,a,b\nctrl A,a\nTumör,b\n", "line 2"),
        ("sample\n01005\nTumör\n", "no column that says"),
        ("", "empty"),
        ("2 2 1\n# a b\na b\n", "2 labels, but the matrix has 3"),
        ("3 2 1\n# a b\nx y z\n", "do not fit"),
    ],
)
def test_a_sheet_that_cannot_be_used_says_why(content, said, sheet_of):
    with pytest.raises(InputError, match=said):
        sheet_of(content)


@pytest.mark.parametrize(
    "content",
    [
        "3 2 1\n# MUT WT\nWT MUT WT\n",
        "3\t2\t1\r\n#MUT\tWT\t\r\n1\t0\t1\r\n\r\n",
        "3 2 1\n# WT MUT\nw m w",
    ],
)
def test_cls_labels_follow_the_order_of_the_samples(content, sheet_of):
    assert sheet_of(content).categories == {"class": ["WT", "MUT", "WT"]}


def test_a_numeric_cls_gives_measurements(sheet_of):
    assert sheet_of("#numeric\n#dose\n0.5 1 2\n").numbers == {"dose": [0.5, 1, 2]}


PROBES = [
    ["ID", "Gene Title", "Gene Symbol"],
    ["2_at", "second, of two", "B /// B"],
    ["1_at", "first", "A"],
    ["3_at", "several", "C /// D"],
    ["4_at", "none", "---"],
]


@pytest.mark.parametrize(
    "content",
    [
        joined(PROBES),
        joined(PROBES, ";", "\r\n").encode("utf-16"),
        joined([row[::-2] for row in PROBES], ","),
        joined([row[::2] for row in PROBES[1:]]),
        "^PLATFORM = GPL1\n#ID = probe\n!platform_table_begin\n"
        f"{joined(PROBES)}!platform_table_end\n",
        workbook(probes=PROBES),
    ],
    ids=["tabs", "semicolons", "gene first", "no header", "GEO platform", "xlsx"],
)
def test_probes_with_one_gene_take_its_name(content, tmp_path):
    matrix = saved(tmp_path, "id,S\n" + "".join(f"{n}_at,{n}\n" for n in range(1, 6)))
    dataset = read(matrix, probe_table=saved(tmp_path, content, "probes"))
    assert_matrix(dataset, ["A", "B"], ["S"], [[1], [2]])
    assert "3 rows of 5" in hints(dataset)["rows_without_id"].message


def test_a_probe_table_applies_to_the_probes_of_a_geo_dataset(tmp_path):
    dataset = read(saved(tmp_path, SOFT), probe_table=saved(tmp_path, joined(PROBES), "probes"))
    assert dataset.matrix.genes == ["A", "B"]


@pytest.mark.parametrize(
    "content",
    ["NA\né b\n01\n", '"NA"\r\n"é b"\r\n"01"\r\n\r\n', " NA \né b\n01".encode("cp1252")],
)
def test_a_list_names_the_genes(content, tmp_path):
    dataset = read(saved(tmp_path, MTX), gene_names=saved(tmp_path, content, "names"))
    assert dataset.matrix.genes == ["NA", "é b", "01"]


def test_a_list_of_another_length_is_refused(tmp_path):
    with pytest.raises(InputError, match="2 samples, but sample_names has 3"):
        read(saved(tmp_path, MTX), sample_names=saved(tmp_path, "name\nA\nB\n", "names"))
