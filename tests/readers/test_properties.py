"""Seeded round trips, and a fuzz of each parser."""

import gzip
import random
import re
import tempfile
import time
from pathlib import Path

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from bicmine import InputError
from bicmine.matrix import Matrix
from bicmine.readers import Limits, ReadOptions, read
from bicmine.readers.sample_sheets import read_sample_sheet
from bicmine.readers.writer import write_table
from tests.readers import examples
from tests.readers.examples import as_bytes, assert_matrix, saved

IDS = st.one_of(
    st.sampled_from(["NA", "NaN", "01005", "1e5", "2-Sep", "1,046", "0", "null", "TRUE"]),
    st.text("abQ019 -_.,;|'\"/#é肝=", min_size=1, max_size=8).filter(lambda s: s == s.strip()),
)
NUMBERS = st.one_of(
    st.floats(allow_infinity=False, allow_nan=False),
    st.integers(-2000, 2000),
    st.integers(1000, 9999).map(lambda n: n / 1000),
)


@st.composite
def matrices(draw):
    genes = draw(st.lists(IDS, min_size=1, max_size=6))
    samples = draw(st.lists(IDS, min_size=1, max_size=5, unique=True))
    cells = st.lists(NUMBERS | st.just(np.nan), min_size=len(samples), max_size=len(samples))
    values = np.array([draw(cells) for _ in genes], float)
    values[0, 0] = draw(NUMBERS)
    return Matrix(values, genes, samples)


@pytest.mark.parametrize("name", ["m.tsv", "m.csv", "m.tsv.gz"])
@settings(max_examples=120, derandomize=True, deadline=None, database=None)
@given(matrix=matrices())
def test_what_is_written_reads_back_exactly(name, matrix):
    with tempfile.TemporaryDirectory() as folder:
        write_table(matrix, Path(folder, name))
        assert_matrix(read(Path(folder, name)), matrix.genes, matrix.samples, matrix.values)


PIECES = [
    *(bytes([byte]) for byte in b"\t\n\r ,;\"'#%!{}@\\.-0\0\xff"),
    *(b"\n\n", b"NA", b"inf", b"1e400", b"99999999999999999999", b"-1", b"1,046", b"gene"),
    *(text.encode() for text in ("é", "²", "٣", "\ufeff", "\x85")),
]
OPTIONS = [
    *[{}] * 8,
    {"samples_in_rows": True},
    {"genes_in_rows": True},
    {"id_column": "0"},
    {"id_column": "2"},
    {"header_line": 0},
    {"header_line": 2},
    {"ignore_columns": ["1"]},
    {"keep_columns": ["2"]},
    {"decimal": "comma"},
    *({"input_format": name} for name in ("spaces", "gct", "arff", "soft", "mtx", "series_matrix")),
]
SMALL = Limits(max_genes=1000, max_samples=1000)


def damaged(content, chance):
    parts = re.split(rb"([\t\n ,])", content)
    for _ in range(chance.choice([1, 1, 2, 3, 8])):
        at, length = chance.randrange(len(parts) + 1), chance.choice([0, 1, 1, 2, 8, 1000])
        start = chance.randrange(len(parts) + 1)
        part = b"".join(parts[at : at + 1])
        flipped = bytes(b ^ (chance.random() < 2 / len(part)) << chance.randrange(8) for b in part)
        new = chance.choice([[], [chance.choice(PIECES)], parts[start : start + 6], [flipped]])
        parts[at : at + length] = new
    return b"".join(parts)


def as_matrix(path, chance):
    dataset = read(path, ReadOptions(**chance.choice(OPTIONS)), limits=SMALL)
    assert dataset.matrix.values.shape == dataset.matrix.shape
    assert not np.isinf(dataset.matrix.dense()).any()
    assert dataset.report.model_dump_json()


def as_sheet(path, chance):
    sheet = read_sample_sheet(path, ["a", "b", "c"])
    assert all(len(cells) == 3 for cells in (sheet.categories | sheet.numbers).values())


def as_side_file(role):
    return lambda path, chance: read(saved(path.parent, "id,S\na,1\nb,2\n", "m"), **{role: path})


def as_10x_features(path, chance):
    files = examples.TEN_X | {"run/features.tsv": path.read_bytes()}
    as_matrix(saved(path.parent, examples.zipped(files)), chance)


PARSERS = {
    "tsv": (examples.TSV, as_matrix),
    "csv": ('# note\nTitle\n"A","B"\n"g 1","1,5",2\n"g\n2",NA,4\n', as_matrix),
    "spaces": ("1 2 3\n4 5.5 6\n7 8 9\n", as_matrix),
    "gct": (examples.GCT_13, as_matrix),
    "series": (examples.SERIES, as_matrix),
    "soft": (examples.SOFT, as_matrix),
    "dense arff": (examples.DENSE_ARFF, as_matrix),
    "sparse arff": (examples.SPARSE_ARFF, as_matrix),
    "mtx": (examples.MTX, as_matrix),
    "10x features": (examples.TEN_X["run/features.tsv"], as_10x_features),
    "gzip": (gzip.compress(examples.TSV.encode(), mtime=0), as_matrix),
    "zip": (examples.zipped(examples.TEN_X), as_matrix),
    "tar": (examples.tarred({"m.tsv": examples.TSV})[:2048], as_matrix),
    "xlsx": (examples.workbook(data=examples.CELLS), as_matrix),
    "sample sheet": ("Title\nid,group,age\na,x,1.5\nb,y,NA\nc,x,30\n", as_sheet),
    "cls": ("3 2 1\n# x y\n0 1 0\n", as_sheet),
    "numeric cls": ("#numeric\n#dose\n0.5 1 2\n", as_sheet),
    "probe table": (
        "ID\tGene Symbol\tTitle\na\tA /// B\tx\nb\tB\ty\n",
        as_side_file("probe_table"),
    ),
    "names": ('"x"\ny\n', as_side_file("gene_names")),
}


def fuzz(parser, folder, rounds, cpu_seconds):
    content, use = PARSERS[parser]
    n_refused, end = 0, time.process_time() + cpu_seconds
    for seed in range(rounds):
        chance = random.Random(seed)
        path = saved(folder, mutant := damaged(as_bytes(content), chance))
        try:
            use(path, chance)
        except InputError:
            n_refused += 1
        except Exception as error:
            error.add_note(f"seed {seed}: {mutant[:400]!r}")
            raise
        if seed >= 50 and time.process_time() > end:
            break
    return n_refused


@pytest.mark.filterwarnings("error", "ignore::ResourceWarning")  # other tests' garbage
@pytest.mark.parametrize("parser", PARSERS)
def test_a_damaged_file_is_read_or_cleanly_refused(parser, tmp_path):
    assert fuzz(parser, tmp_path, rounds=1000, cpu_seconds=0.35) > 0
