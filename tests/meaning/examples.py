"""Small results and libraries, built without a search."""

import csv
import io
from xml.etree import ElementTree

import numpy as np

from bicmine import bitsets
from bicmine.biclusters import Biclusters, DerivedGenes, Stage
from bicmine.enrichment import enrich
from bicmine.exports import FORMATS
from bicmine.libraries import read_library
from bicmine.matrix import Matrix
from bicmine.parameters import BibitParameters, CcsParameters
from bicmine.phenotypes import with_sample_sheet
from bicmine.result import Result
from bicmine.sample_sheet import SampleSheet


def listed_result(genes, gene_lists, samples=None, sample_lists=None, **parameters):
    """A CCS result whose biclusters are planted, with every third gene's sign turned."""
    rng = np.random.default_rng(0)
    samples = samples or [f"S{number}" for number in range(40)]
    values = rng.normal(size=(len(genes), len(samples)))
    masks = np.zeros((len(gene_lists), len(samples)), bool)
    gene_lists = [np.array(members) for members in gene_lists]
    signs = [np.where(np.arange(len(members)) % 3 == 2, -1, 1) for members in gene_lists]
    for which, (mask, members, sign) in enumerate(zip(masks, gene_lists, signs, strict=True)):
        drawn = rng.choice(len(samples), len(samples) // 3, replace=False)
        mask[drawn if sample_lists is None else sample_lists[which]] = True
        planted = np.outer(sign, 2 * rng.normal(size=mask.sum()))
        values[np.ix_(members, mask)] = planted + 0.2 * rng.normal(size=planted.shape)
    scores = {"bscore": np.linspace(0, 0.009, len(masks)), "kind": np.full(len(masks), "pattern")}
    return Result(
        algorithm="ccs",
        parameters=CcsParameters(**parameters),
        matrix=Matrix(values, list(genes), samples),
        file_rows=np.arange(len(genes)),
        biclusters=Biclusters.from_lists(gene_lists, signs, masks, scores),
        found=len(masks),
        stages=[Stage("read", "genes", len(genes))],
        details={"transform": "none", "backend": "cpu"},
    )


def derived_result(genes, n_biclusters, n_samples=70):
    """A BiBit result of random patterns on two levels. Its last bicluster is a representative."""
    rng = np.random.default_rng(0)
    values = rng.choice(3, (len(genes), n_samples), p=[0.3, 0.2, 0.5]).astype(float)
    columns = bitsets.pack(np.array([values.T >= 2, values.T >= 1]))
    patterns = rng.integers(n_samples, size=(n_biclusters, 3))
    masks = np.zeros((n_biclusters, n_samples), bool)
    np.put_along_axis(masks, patterns, True, axis=1)
    layer = rng.integers(2, size=n_biclusters, dtype=np.int16)
    n_genes = bitsets.sizes(np.bitwise_and.reduce(columns[layer[:, None], patterns], axis=1))
    scores = {
        "level": 2 - layer,
        "direction": np.full(n_biclusters, "up"),
        "representative": np.isin(np.arange(n_biclusters), [0, n_biclusters - 1]),
    }
    return Result(
        algorithm="bibit",
        parameters=BibitParameters(max_level=2),
        matrix=Matrix(values, list(genes), [f"S{number}" for number in range(n_samples)]),
        file_rows=np.arange(len(genes)),
        biclusters=Biclusters(
            bitsets.pack(masks), n_genes.astype(np.int32), DerivedGenes(columns, layer), scores
        ),
        found=n_biclusters,
        stages=[],
        details={
            "transform": "none",
            "binarisation": {"method": "max_level", "max_level": 2},
            "layers": [{"level": n, "direction": "up", "min_genes": 2} for n in (2, 1)],
        },
    )


def gene_names(count):
    return [f"G{number}" for number in range(count)]


def library_of(folder, sets, name="sets"):
    path = folder / f"{name}.gmt"
    path.write_text("".join("\t".join([term, "", *genes]) + "\n" for term, genes in sets.items()))
    return read_library(path)


def blocks_of(genes, size=20):
    """Terms "block 0", "block 1", … that divide the genes among them."""
    return {f"block {at // size}": genes[at : at + size] for at in range(0, len(genes), size)}


def annotated(result, folder):
    """With a library of blocks, and a sheet that sets the first third of the samples apart."""
    count = len(result.matrix.samples)
    groups = ["early" if 3 * at < count else "late" for at in range(count)]
    sheet = SampleSheet(
        categories={"group": groups}, numbers={"age": [at % 7 for at in range(count)]}
    )
    library = library_of(folder, blocks_of(result.matrix.genes))
    return enrich(with_sample_sheet(result, sheet), library)


def ccs_example(folder):
    lists = [range(20), range(15, 60), range(0, 200, 20)]
    samples = [range(14), range(10, 25), range(0, 40, 3)]
    return annotated(listed_result(gene_names(200), lists, None, samples), folder)


def bibit_example(folder):
    return annotated(derived_result(gene_names(100), 30), folder)


def empty_example(folder):
    return annotated(listed_result(gene_names(200), []), folder)


def exported(result, format):
    return b"".join(FORMATS[format].chunks(result))


def tsv_rows(content):
    return list(csv.DictReader(io.StringIO(content.decode(), newline=""), delimiter="\t"))


def svg_texts(content):
    return [text.text for text in ElementTree.fromstring(content).findall(".//{*}text")]
