"""The public matrices, read with pandas alone: a machine with a GPU need not have the readers."""

import gzip

import numpy as np
import pandas as pd

from bicmine.ccs.ordering import order_genes
from bicmine.matrix import Matrix
from bicmine.parameters import CcsParameters
from bicmine.preparation import prepare

PLAIN = {"transform": "none", "finish": "none", "permutations": 0}
WITH_ANSWERS = {
    "GDS589": ("expression/GDS589.soft.gz", {"max_missing": 0, "min_sd": 2}),
    "ALL": ("expression/ALL_chiaretti_symbols.tsv.gz", {}),
    "yeast": ("expression/yeast_gasch_prelic.txt.gz", {}),
    "flu": ("expression/flu_GSE30550_symbols.tsv.gz", {}),
}


def load(path, **parameters):
    """The prepared matrix, the same in variance order, and the plain search's parameters."""
    if path.name.endswith(".soft.gz"):
        with gzip.open(path, "rt") as lines:
            next(line for line in lines if line.startswith("!dataset_table_begin"))
            frame = pd.read_table(lines, comment="!", index_col="IDENTIFIER").drop(columns="ID_REF")
    else:
        frame = pd.read_table(path, index_col=0, keep_default_na=False)
    read = Matrix(np.ascontiguousarray(frame, float), list(frame.index), list(frame.columns))
    plain = CcsParameters(**PLAIN, **parameters)
    matrix = prepare(read, plain).matrix
    return matrix, order_genes(matrix.dense()), plain
