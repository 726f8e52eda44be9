"""One matrix, saved in each of the ways that people and programs save it."""

import bz2
import gzip
import lzma
import random

import pytest

from bicmine.readers import Limits, packing
from bicmine.readers.text import Text
from tests.readers.examples import (
    CELLS,
    CSV,
    GENES,
    SAMPLES,
    TSV,
    VALUES,
    assert_matrix,
    hints,
    joined,
    read_content,
    refusal,
    tarred,
    workbook,
    zipped,
)

HEADER, *BODY = CELLS
QUOTED = [[f'"{cell}"' for cell in row] for row in CELLS]
AS_R = [[f'"{name}"' for name in SAMPLES], *([f'"{g}"', *(c or "NA" for c in r)] for g, *r in BODY)]
NUMBERS = [HEADER, *([gene, *row] for gene, row in zip(GENES, VALUES, strict=True))]
SEMICOLONS = joined(CELLS, ";")

WAYS = {
    "tabs": TSV,
    "commas": CSV,
    "semicolons": SEMICOLONS,
    "pipes": joined(CELLS, "|"),
    "comma and space": joined(CELLS, ", "),
    "spaces around cells": joined(CELLS, " \t "),
    "all quoted": joined(QUOTED, ","),
    "R write.table": joined(AS_R, " "),
    "R write.table with tabs": joined(AS_R),
    "R write.table under a title": "Values of my study\n" + joined(AS_R, " "),
    "R write.csv": '"",' + joined(AS_R, ","),
    "R write.csv2": '"";' + joined(AS_R, ";").replace(".", ","),
    "row numbers first": joined([[str(n or ""), *row] for n, row in enumerate(CELLS)], ","),
    "ids last": joined([[*row[1:], row[0]] for row in CELLS]),
    "decimal commas, semicolons": SEMICOLONS.replace(".", ","),
    "decimal commas, tabs": TSV.replace(".", ","),
    "decimal commas, quoted": joined(QUOTED, ",").replace(".", ","),
    "thousands commas": TSV.replace("1046.5", "1,046.5"),
    "thousands points": SEMICOLONS.replace(".", ",").replace("1046,5", "1.046,5"),
    "thousands spaces": TSV.replace("1046.5", "1\u202f046.5"),
    "exponents": TSV.replace("1046.5", "1.0465E+03"),
    "typeset minus": TSV.replace("\t-", "\t−"),
    "CRLF": joined(CELLS, end="\r\n"),
    "CR": joined(CELLS, end="\r"),
    "mixed line ends": TSV.replace("\n", "\r\n", 2),
    "no last line end": TSV.rstrip("\n"),
    "UTF-8 with a BOM": TSV.encode("utf-8-sig"),
    "UTF-16": joined(CELLS, end="\r\n").encode("utf-16"),
    "UTF-16, big-endian": ("\ufeff" + TSV).encode("utf-16-be"),
    "Windows-1252": CSV.encode("cp1252"),
    "a title": "Table S1, all samples\n\n" + CSV,
    "a padded title": "Table S1,,,\n,,,\n" + CSV,
    "export details": "Exported,2021-03-04\nBy,core facility\n\n" + CSV,
    "comments": "# made by a tool\n#version\t2\n" + TSV + "# end\n",
    "a commented header": "#" + TSV,
    "sep= line": "sep=;\n" + SEMICOLONS,
    "groups above the header": joined([["", "healthy", "", "ill"], *CELLS]),
    "units under the header": joined([HEADER, ["", "TPM", "TPM", "TPM"], *BODY]),
    "index name on its own row": joined([["", *SAMPLES], ["gene", "", "", ""], *BODY], ","),
    "a wrapped heading": CSV.replace("ctrl A", '"ctrl\nA"'),
    "empty lines": "\n" + joined(CELLS, end="\n\n") + "  \n",
    "empty rows": joined(CELLS, ",", "\n,,,\n"),
    "an empty column": joined([[*row[:2], "", *row[2:]] for row in CELLS]),
    "an empty first column": joined([["", *row] for row in CELLS]),
    "trailing separators": joined(CELLS, end="\t\t\n"),
    "trailing separators in rows": joined([HEADER]) + joined(BODY, end="\t\n"),
    "a row of totals": TSV + "Total\t17.625\t5.5\t1058.75\n",
    "a footnote": CSV + ",,,\nValues are log2 ratios,,,\n",
    "a column of remarks": joined(
        [[*row, "seen" if n else "Notes"] for n, row in enumerate(CELLS)]
    ),
    "gzip": gzip.compress(TSV.encode()),
    "gzip twice": gzip.compress(gzip.compress(TSV.encode())),
    "bzip2": bz2.compress(TSV.encode()),
    "xz": lzma.compress(TSV.encode()),
    "zip": zipped({"a/m.tsv": TSV, "__MACOSX/a/._m.tsv": "x", "a/README.txt": "x"}),
    "tar.gz": gzip.compress(tarred({"m.csv": CSV})),
    "xlsx": workbook(data=NUMBERS),
    "xlsx, numbers as text": workbook(data=CELLS),
    "xlsx, away from the corner": workbook((3, 2), data=NUMBERS),
    "xlsx, after a page of notes": workbook(notes=[["Made in", 2021]], data=NUMBERS),
    "xlsx, zipped": zipped({"m.xlsx": workbook(data=NUMBERS)}),
}


@pytest.mark.parametrize("way", WAYS)
def test_every_way_of_saving_gives_the_same_matrix(way):
    assert_matrix(read_content(WAYS[way]))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
@pytest.mark.parametrize("name", ["é", "µg", "Müller°C", "œ€", "naïve – x", "Größe"])
@pytest.mark.parametrize("n_rows", [2, 300])
def test_one_accent_is_enough_to_tell_the_encoding(encoding, name, n_rows):
    content = f"gene\tA\t{name}\n" + "".join(f"G{n}\t1.5\t2.5\n" for n in range(n_rows))
    dataset = read_content(content.encode(encoding))
    assert dataset.matrix.samples == ["A", name]
    assert dataset.report.encoding == encoding.removesuffix("-sig")


@pytest.mark.parametrize("encoding", ["utf-8", "cp1252", "utf-16"])
def test_a_character_or_line_end_split_between_chunks_is_whole(encoding, monkeypatch):
    for size in range(18, 50, 1 + (encoding == "utf-16")):
        monkeypatch.setattr(packing, "CHUNK_BYTES", size)
        assert_matrix(read_content(joined(CELLS, end="\r\n").encode(encoding)))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "utf-32", "cp1252"])
def test_decoding_does_not_depend_on_how_the_text_reads(encoding):
    chance = random.Random(0)
    pieces = ["#1.2\n", "gene", "\t", "% a", '"', "^", "é", "µ", "°", "œ€", " ", "–", "1.5", ","]
    for _ in range(200):
        content = "".join(chance.choices(pieces, k=chance.choice([2, 8, 40]))) + "é\n"
        source = packing.Source.of_bytes("upload", content.encode(encoding), Limits())
        assert b"".join(Text(source).blocks()).decode() == content


def test_windows_1252_asks_to_check_the_accents():
    assert "Tumör" in hints(read_content(CSV.encode("cp1252")))["encoding"].message


@pytest.mark.parametrize("encoding", ["shift_jis", "utf-16-le"])
def test_the_encoding_option_is_obeyed(encoding):
    content = "gene\t肝臓\tB\ng1\t1\t2\n".encode(encoding)
    assert read_content(content, encoding=encoding).matrix.samples == ["肝臓", "B"]


@pytest.mark.parametrize("content", [TSV, "gene\tA\ng1\t1\n"])
def test_utf16_without_its_mark_asks_for_the_encoding(content):
    assert "Set encoding" in str(refusal(content.encode("utf-16-le")))


@pytest.mark.parametrize("way", ["gzip", "bzip2", "xz", "zip", "tar.gz", "xlsx"])
@pytest.mark.parametrize("lost", [4, 40])
def test_an_archive_that_is_cut_off_is_refused(way, lost):
    assert "cut off or damaged" in str(refusal(WAYS[way][:-lost]))


@pytest.mark.parametrize(
    ("content", "said"),
    [
        (b"", "empty"),
        (b"\n \n", "empty"),
        (b"%PDF-1.7\n", "PDF"),
        (b"<!DOCTYPE html><html>Sign in</html>", "web page"),
        (gzip.compress(b"X\n\0\0\0\3\0\4"), "R data file"),
        (bytes(range(256)), "not text"),
        (zipped({"a.tsv": TSV, "b.tsv": TSV}), "2 files (a.tsv, b.tsv)"),
        (zipped({}), "holds no files"),
    ],
    ids=range(8),
)
def test_a_file_that_is_no_matrix_is_called_what_it_is(content, said):
    assert said in str(refusal(content))
