"""Small files of each format, and short ways to read them."""

import datetime
import io
import tarfile
import tempfile
import zipfile
from pathlib import Path

import numpy as np
import pytest
import xlsxwriter

from bicmine import InputError
from bicmine.readers import ReadOptions, read

NAN = float("nan")
GENES = ["TP53", "Müller 1", "01005", "MYC"]
SAMPLES = ["S-1", "ctrl A", "Tumör"]
VALUES = [[1.5, -2.25, 3.0], [4.125, NAN, 1046.5], [0.0, 7.5, -0.5], [12.0, 0.25, 9.75]]
CELLS = [
    ["gene", *SAMPLES],
    *([g, *(f"{v:g}".replace("nan", "") for v in r)] for g, r in zip(GENES, VALUES, strict=True)),
]


def joined(rows, separator="\t", end="\n"):
    return "".join(separator.join(row) + end for row in rows)


TSV = joined(CELLS)
CSV = joined(CELLS, ",")
GCT_12 = "#1.2\n2\t2\nName\tDescription\tA\tB\ng1\t7157\t1\t2.5\ng2\t1956\t3\t4\n"
GCT_13 = (
    "#1.3\n2\t2\t1\t2\nid\tentrez\tA\tB\ntissue\tna\tliver\t-666\ndose\tna\t0.5\t10\n"
    "g1\t7157\t1\t2.5\ng2\t1956\t3\t4\n"
)
SERIES = (
    '!Series_title\t"A study"\n\n!Sample_title\t"first"\t"second"\n'
    '!Sample_geo_accession\t"GSM1"\t"GSM2"\n'
    '!Sample_characteristics_ch1\t"tissue: liver"\t"age: 41.5"\n'
    '!Sample_characteristics_ch1\t"age: 30"\t"tissue: lung"\n'
    '!series_matrix_table_begin\n"ID_REF"\t"GSM1"\t"GSM2"\n"g1"\t1\t2.5\n"g2"\t3\t4\n'
    "!series_matrix_table_end\n"
)
SOFT = (
    "^DATABASE = Geo\n^DATASET = GDS1\n^SUBSET = GDS1_1\n!subset_description = liver\n"
    "!subset_sample_id = GSM2\n!subset_type = tissue\n!dataset_table_begin\n"
    "ID_REF\tIDENTIFIER\tGSM1\tGSM2\tGene ID\n1_at\tg1\t1\t2.5\t7157\n2_at\tg2\t3\t4\t1956\n"
    "!dataset_table_end\n"
)
DENSE_ARFF = (
    "% a comment\n@RELATION x\n@attribute g1 numeric\n@attribute 'g2' REAL\n"
    "@attribute class {ill,'not ill'}\n\n@data\n1,3,ill\n% another\n2.5,4,'not ill'\n"
)
SPARSE_ARFF = (
    "@relation x\n@attribute g1 {0,1}\n@attribute g2 {1,0}\n@attribute kind {a,b}\n@data\n"
    "{0 1, 2 b}\n{}\n{1 0}\n"
)
MTX = "%%MatrixMarket matrix coordinate integer general\n% note\n3 2 3\n1 1 5\n2 2 1\n3 2 20\n"
TEN_X = {
    "run/matrix.mtx": MTX,
    "run/features.tsv": "E1\tA\tGene Expression\nE2\tB\tGene Expression\nE3\tC\tAntibody Capture\n",
    "run/barcodes.tsv": "AAAC-1\nAAAG-1\n",
}


def as_bytes(content):
    return content.encode() if isinstance(content, str) else content


def zipped(files):
    stream = io.BytesIO()
    with zipfile.ZipFile(stream, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(zipfile.ZipInfo(name), content, zipfile.ZIP_DEFLATED)
    return stream.getvalue()


def tarred(files):
    stream = io.BytesIO()
    with tarfile.open(fileobj=stream, mode="w") as archive:
        for name, content in files.items():
            member = tarfile.TarInfo(name)
            member.size = len(as_bytes(content))
            archive.addfile(member, io.BytesIO(as_bytes(content)))
    return stream.getvalue()


def workbook(corner=(0, 0), **sheets):
    stream = io.BytesIO()
    settings = {"in_memory": True, "default_date_format": "d-mmm"}
    with xlsxwriter.Workbook(stream, settings) as book:
        book.set_properties({"created": datetime.datetime(2020, 1, 1)})
        for name, rows in sheets.items():
            sheet = book.add_worksheet(name)
            for at, row in enumerate(rows):
                sheet.write_row(corner[0] + at, corner[1], [None if c != c else c for c in row])
    return stream.getvalue()


def saved(folder, content, name="upload"):
    path = Path(folder) / name
    path.write_bytes(as_bytes(content))
    return path


def read_content(content, limits=None, **options):
    """The file's name says nothing of its format."""
    with tempfile.TemporaryDirectory() as folder:
        return read(saved(folder, content), ReadOptions(**options), limits=limits)


def refusal(content, limits=None, **options):
    with pytest.raises(InputError) as caught:
        read_content(content, limits, **options)
    return caught.value


def assert_matrix(dataset, genes=GENES, samples=SAMPLES, values=VALUES):
    assert dataset.matrix.genes == genes
    assert dataset.matrix.samples == samples
    np.testing.assert_array_equal(dataset.matrix.dense(), np.array(values, float), strict=True)


def hints(dataset):
    return {hint.code: hint for hint in dataset.report.hints}


def names(parts):
    return [part.name for part in parts]
