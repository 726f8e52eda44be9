"""Synthetic data to try the pages on: a matrix, a sample sheet and gene sets that fit it."""

from io import BytesIO

import numpy as np

from bicmine.readers.options import ReadOptions
from bicmine.synthetic import Planted, generate
from bicmine_store import datasets, libraries
from bicmine_store.models import Dataset, Library
from bicmine_store.queries import labelled
from bicmine_store.store import Session
from bicmine_store.uploads import Upload

TAG = "bicmine example"
_LIBRARY = "Example gene sets (synthetic)"
_DECOYS, _SET_GENES = 60, 30


def load(session: Session, project_id: str) -> Dataset:
    """The project's example, which is made on first use."""
    planted = generate(genes=600, samples=100, biclusters=5, bicluster_genes=36, noise=0.3)
    if not session.scalar(libraries.visible(project_id).where(Library.name == _LIBRARY)):
        libraries.create(session, project_id, _gene_sets(planted), name=_LIBRARY)
    if dataset := session.scalar(labelled(Dataset, project_id, [TAG], None)):
        return dataset
    with session.store.files.scratch() as folder:
        planted.save(folder / "example.tsv")
        matrix = Upload("example.tsv", BytesIO((folder / "example.tsv").read_bytes()))
    beside, name = {"sample_sheet": _sample_sheet(planted)}, "Synthetic example"
    return datasets.create(
        session, project_id, matrix, ReadOptions(), beside, name=name, tags=[TAG]
    )


def _sample_sheet(planted: Planted) -> Upload:
    """Two of the planted biclusters go with a column."""
    treated, mutant = (set(block.samples) for block in planted.truth[:2])
    rows = [
        [sample, "drug" if at in treated else "control", "mutant" if at in mutant else "wild type"]
        for at, sample in enumerate(planted.matrix.samples)
    ]
    return _table("samples.tsv", [["sample", "treatment", "genotype"], *rows])


def _gene_sets(planted: Planted) -> Upload:
    """Most of each planted bicluster with some strangers, and sets drawn at random."""
    genes, random = np.array(planted.matrix.genes), np.random.default_rng(0)

    def drawn(count: int) -> list[str]:
        return list(random.choice(genes, count, replace=False))

    rows = [
        [f"planted module {letter}", "synthetic", *genes[block.genes[:24]], *drawn(10)]
        for letter, block in zip("ABCDE", planted.truth, strict=True)
    ]
    rows += [[f"random set {n + 1}", "synthetic", *drawn(_SET_GENES)] for n in range(_DECOYS)]
    return _table("example.gmt", rows)


def _table(name: str, rows: list[list[str]]) -> Upload:
    return Upload(name, BytesIO("".join("\t".join(row) + "\n" for row in rows).encode()))
