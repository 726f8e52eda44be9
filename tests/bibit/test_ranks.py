import os
import signal
import sys
from pathlib import Path

import numpy as np
import pytest

import bicmine
from bicmine.bibit import planner
from bicmine.errors import InputError
from bicmine.exports import FORMATS
from bicmine.ranks.launch import RanksError, launcher_command, run_on_ranks
from bicmine.resources import Resources, no_progress
from tests.bibit.cases import job_of, random_ones, run
from tests.bibit.running import EndlessSearch


def test_one_to_four_ranks_write_the_same_bytes():
    values = np.random.default_rng(0).normal(size=(1500, 70))
    parameters = {"direction": "both", "min_genes": 4, "max_biclusters": 3000}
    documents = {
        b"".join(FORMATS["json"].chunks(bicmine.bibit(values, **parameters, ranks=ranks)))
        for ranks in (1, 2, 3, 4)
    }
    assert len(documents) == 1


def test_ranks_share_the_work_within_their_budget_and_report_all_of_it():
    job, fractions = job_of(random_ones(5000, 100, 0.2), 6), []
    alone = run(job)
    shared = run(job, lambda _, part: fractions.append(part), ranks=2, memory=2**22)
    assert np.array_equal(shared.records, alone.records)
    assert (shared.counts[:, planner.FOUND] > 0).all()
    assert shared.counts[:, planner.FOUND].sum() == alone.found[0]
    assert alone.records.nbytes > 2**22 > 16 * shared.counts[:, planner.MOST_PATTERNS].max()
    assert fractions == sorted(fractions)
    assert fractions[-1] == pytest.approx(1)


def test_a_killed_rank_fails_the_job_and_leaves_nothing(tmp_path):
    with EndlessSearch(tmp_path) as search:
        assert len(search.ranks) == 2
        assert not [port for each in search.started for port in each.net_connections("inet")]
        search.ranks[1].kill()
        assert "RanksError: an MPI rank or its launcher ended" in search.wait_until_gone()


@pytest.mark.parametrize("how", [signal.SIGINT, signal.SIGKILL])
def test_an_interrupted_or_killed_job_ends_its_ranks_and_leaves_nothing(tmp_path, how):
    with EndlessSearch(tmp_path) as search:
        os.killpg(search.program.pid, how)
        assert ("KeyboardInterrupt" in search.wait_until_gone()) == (how == signal.SIGINT)


def refuse_on_the_last_rank(team, message):
    if team.rank == team.size - 1:
        raise InputError(message)
    return team.map(abs, range(10), "waiting")


def squares(team, count):
    return team.map(np.square, range(count), "squaring"), team.resources.threads


@pytest.fixture
def importable(monkeypatch):
    """Ranks must be able to import the functions of this file."""
    monkeypatch.setenv("PYTHONPATH", str(Path(__file__).parents[2]))


def test_an_error_in_one_rank_is_raised_in_the_caller(importable):
    with pytest.raises(InputError, match="no good"):
        run_on_ranks(refuse_on_the_last_rank, "no good", Resources(ranks=2), no_progress)


def test_ranks_divide_the_cores_and_return_outcomes_in_order(importable):
    copied = Resources.model_validate_json(Resources(ranks=2).model_dump_json())
    outcomes, threads = run_on_ranks(squares, 50, copied, no_progress)
    assert outcomes == [number**2 for number in range(50)]
    assert threads == max(1, Resources().threads // 2)


def test_a_missing_launcher_is_named():
    with pytest.raises(RanksError, match="/no/mpiexec is not installed"):
        run(job_of(np.ones((3, 3), bool), 2), ranks=2, launcher_path="/no/mpiexec")


def test_srun_is_given_the_sites_settings():
    site = {"ranks": 4, "threads": 12, "hosts": ["a", "b"], "launcher_options": ["--mpi=pmix"]}
    command, _ = launcher_command(Resources(launcher="srun", launcher_path=sys.executable, **site))
    assert command[1:] == [
        *("--ntasks=4", "--kill-on-bad-exit", "--nodelist=a,b", "--cpus-per-task=12", "--mpi=pmix")
    ]
