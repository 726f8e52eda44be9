"""Past a limit the refusal comes before the matrix is made, and before the file's end is read."""

import gzip
import io
import struct
import tracemalloc

import polars as pl
import pytest

from bicmine.errors import LimitError
from bicmine.readers import Limits
from tests.readers import examples
from tests.readers.examples import MTX, read_content, refusal, workbook, zipped


def parquet():
    pl.DataFrame({"gene": ["a", "b"], "A": [1, 2], "B": [3, 4]}).write_parquet(file := io.BytesIO())
    return file.getvalue()


FILES = {
    "tsv": examples.TSV,
    "gct": examples.GCT_13,
    "series": examples.SERIES,
    "dense arff": examples.DENSE_ARFF,
    "sparse arff": examples.SPARSE_ARFF,
    "mtx": MTX,
    "parquet": parquet(),
    "xlsx": workbook(data=examples.CELLS),
}


@pytest.mark.parametrize("format", FILES)
@pytest.mark.parametrize("limit", ["max_genes", "max_samples", "max_cells"])
def test_a_limit_admits_its_own_size_and_no_more(format, limit):
    matrix = read_content(FILES[format]).matrix
    size = {"max_genes": matrix.shape[0], "max_samples": matrix.shape[1]}.get(limit)
    size = size or matrix.values.size + (format == "sparse arff")  # it spells out one zero
    assert read_content(FILES[format], Limits(**{limit: size})).matrix.shape == matrix.shape
    error = refusal(FILES[format], Limits(**{limit: size - 1}))
    assert isinstance(error, LimitError)
    assert limit in str(error)


def test_the_limits_are_those_of_the_manual():
    assert list(Limits().model_dump().values()) == [4 * 10**9, 2_000_000, 50_000, 500_000_000]


def vast(start, repeated):
    """A gzip of 8 GB in 8 MB, which would take minutes and gigabytes if it were read."""
    return gzip.compress(start) + gzip.compress(repeated * (2**23 // len(repeated))) * 1000


def zip_that_promises_too_much():
    content = bytearray(zipped({"m.tsv": examples.TSV}))
    struct.pack_into("<I", content, content.index(b"PK\x01\x02") + 24, 4_100_000_000)
    return bytes(content)


BANNER = MTX.partition("\n")[0]
VAST = {
    "rows": (lambda: vast(b"gene\tA\n", b"gene_1\t1.5\n"), "max_genes"),
    "one line": (lambda: vast(b"gene", b"\t1"), "a line of over"),
    "columns": (lambda: "gene" + "\t1" * 3_000_000 + "\ng\n", "max_samples"),
    "empty lines": (lambda: vast(b"", b"\n"), "empty lines"),
    "zeros": (lambda: vast(b"", b"\0"), "not text"),
    "zip": (zip_that_promises_too_much, "max_unpacked_bytes"),
    "mtx shape": (lambda: f"{BANNER}\n2000000000 2000000000 1\n1 1 1\n", "max_genes"),
    "mtx entries": (lambda: f"{BANNER}\n99999 9999 600000000\n1 1 1\n", "max_cells"),
    "mtx that lacks entries": (lambda: f"{BANNER}\n99999 9999 400000000\n1 1 1\n", "fewer than"),
    "mtx that runs on": (lambda: vast(MTX.encode(), b"1 1 1\n"), "far more follow"),
    "arff comments": (lambda: vast(b"@relation x\n", b"%\n"), "are comments"),
    "gct": (lambda: "#1.2\n1000000\t40000\nName\tDescription\tA\n", "max_cells"),
    "xlsx": (lambda: workbook((1_000_000, 16_000), data=[[1]]), "stray cells"),
}


@pytest.mark.parametrize("kind", VAST)
def test_a_vast_file_is_refused_in_little_memory(kind):
    make, said = VAST[kind]
    content = make()
    tracemalloc.start()
    try:
        error = refusal(content)
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert said in str(error)
    assert peak < 300e6


def test_bytes_are_counted_as_they_are_unpacked():
    content = gzip.compress(b"gene\tA\n" + b"g\t1\n" * 1000)
    assert "max_unpacked_bytes" in str(refusal(content, Limits(max_unpacked_bytes=4000)))
