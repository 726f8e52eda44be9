"""No job on a warm service waits for compilation."""

import sys
from concurrent.futures import ProcessPoolExecutor
from contextlib import suppress
from multiprocessing import get_context

import numpy as np
import pytest
from numba.core.dispatcher import Dispatcher

from bicmine import pipeline
from bicmine.dataset import Dataset
from bicmine.errors import InputError
from bicmine.exports import FORMATS
from bicmine.parameters import PARAMETERS
from bicmine.readers import from_memory
from bicmine.resources import Resources
from bicmine.result import Result
from bicmine.synthetic import generate

QUICK = {"permutations": 2, "base_genes": 40}
JOBS = {
    "ccs": [
        ({}, QUICK),
        ({"kind": "constant"}, QUICK),
        ({"gaps": True}, QUICK),
        ({"biclusters": 0}, QUICK | {"relax_threshold": True}),
        ({"samples": 40}, QUICK | {"finish": "merge", "select": "most_specific"}),
        ({"gaps": True}, QUICK | {"finish": "none", "max_bscore": 1, "transform": "none"}),
    ],
    "bibit": [
        ({}, {"z_score": 1.5, "direction": "both"}),
        ({"gaps": True}, {"max_level": 2, "max_biclusters": 10}),
        ({"kind": "binary", "samples": 40}, {"min_samples": 1}),
        ({"kind": "binary", "genes": 3000, "samples": 20}, {"max_biclusters": 500}),
        ({"genes": 700}, {"min_genes": 2, "max_biclusters": 2000}),
        ({}, {"cutoff": 100}),
    ],
}


def loaded():
    """Each kernel's signatures that are in memory, whether compiled or read from the cache."""
    modules = [module for name, module in sys.modules.items() if name.startswith("bicmine")]
    return {
        f"{value.py_func.__module__}.{value.__name__}{signature}"
        for module in modules
        for value in vars(module).values()
        if isinstance(value, Dispatcher)
        for signature in value.signatures
    }


def added_by_jobs(algorithm, folder):
    """Each job is run as a worker runs it, and then read as the API reads it."""
    pipeline.warm_up(algorithm)
    warm = loaded()
    assert warm
    for number, (matrix, chosen) in enumerate(JOBS[algorithm]):
        values = generate(**{name: matrix[name] for name in matrix.keys() - {"gaps"}}).values
        if "gaps" in matrix:
            values[::3, ::11] = np.nan
        from_memory(values).save(folder / f"{number}.npz")
        dataset, parameters = (
            Dataset.load(folder / f"{number}.npz"),
            PARAMETERS[algorithm](**chosen),
        )
        resources = Resources(threads=1 + number % 2)
        pipeline.preview(dataset, parameters, resources)
        pipeline.run(dataset, parameters, resources=resources).store(folder / "result.npz")
        result = Result.load(folder / "result.npz")
        result.select(gene=result.matrix.genes[0])
        for format in ("json", "gmt", "parbibit"):
            with suppress(InputError):  # parbibit is for whole results of BiBit
                list(FORMATS[format].chunks(result))
    return loaded() - warm


@pytest.mark.parametrize("algorithm", JOBS)
def test_no_job_needs_a_kernel_that_warming_up_left_out(algorithm, tmp_path):
    # In a new process, since other tests have loaded kernels into this one.
    with ProcessPoolExecutor(1, get_context("spawn")) as fresh:
        assert fresh.submit(added_by_jobs, algorithm, tmp_path).result() == set()
