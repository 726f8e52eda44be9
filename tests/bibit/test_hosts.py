"""Two hosts, as network namespaces that are joined to each other and to nothing else."""

import os
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path

import pandas as pd
import psutil
import pytest

from bicmine.ranks.processes import segments
from tests.bibit.cases import endless_ones, random_ones
from tests.bibit.running import is_alive, ranks_among
from tests.programs import eventually, program
from tests.services import BICMINE, expect

ADDRESSES = ["10.77.0.1", "10.77.0.2"]
AS_ROOT = os.geteuid() == 0


class Host:
    def __init__(self, stack, start):
        command = [*start, "--net", "--uts", "--ipc", "sh", "-c", "echo made; exec cat"]
        pipes = dict.fromkeys(["stdin", "stdout", "stderr"], subprocess.PIPE)
        self.holder = stack.enter_context(subprocess.Popen(command, text=True, **pipes))
        if not self.holder.stdout.readline():
            pytest.skip(f"no network namespaces here: {self.holder.stderr.read()}")
        user = [] if AS_ROOT else ["--user", "--preserve-credentials"]
        self.enter = [program("nsenter"), f"--target={self.holder.pid}", *user, "-n", "-u", "-i"]

    def run(self, *command):
        subprocess.run([*self.enter, *map(str, command)], check=True)

    def holds(self, process):
        return Path(f"/proc/{process.pid}/ns/net").samefile(f"/proc/{self.holder.pid}/ns/net")

    def bytes_sent(self):
        lines = Path(f"/proc/{self.holder.pid}/net/dev").read_text().splitlines()
        return int(next(line for line in lines if "eth0:" in line).split()[9])


@pytest.fixture(scope="module")
def hosts():
    ip, unshare = program("ip", "/usr/sbin"), program("unshare")
    with ExitStack() as stack:
        near = Host(stack, [unshare] if AS_ROOT else [unshare, "--map-root-user"])
        far = Host(stack, [*near.enter, unshare])
        near.run(ip, *f"link add eth0 type veth peer name eth0 netns {far.holder.pid}".split())
        for host, address in zip((near, far), ADDRESSES, strict=True):
            host.run(sys.executable, "-c", f"import socket; socket.sethostname('{address}')")
            host.run(ip, "address", "add", f"{address}/24", "dev", "eth0")
            for device in ("lo", "eth0"):
                host.run(ip, "link", "set", device, "up")
        yield near, far


@pytest.fixture(scope="module")
def case(tmp_path_factory):
    """A matrix's file, the options of a job, and the document that one rank writes."""
    folder, options = tmp_path_factory.mktemp("case"), ["--min-genes=5", "--max-biclusters=20000"]
    file = write(random_ones(3000, 100, 0.2), folder / "ones.tsv")
    subprocess.run(
        [BICMINE, "run", "bibit", file, *options, "--out", folder / "1.json"], check=True
    )
    return file, options, (folder / "1.json").read_bytes()


def write(ones, path):
    frame = pd.DataFrame(ones.astype(int)).add_prefix("s").add_prefix("g", axis=0)
    frame.to_csv(path, sep="\t")
    return path


def test_the_users_own_mpiexec_writes_one_and_the_same_file(hosts, case, tmp_path):
    file, options, document = case
    mpiexec = [Path(sys.executable).with_name("mpiexec"), "-n", "2"]
    command = [BICMINE, "run", "bibit", file, *options, "--out", tmp_path / "2.json"]
    said = subprocess.run([*hosts[0].enter, *mpiexec, *command], capture_output=True, text=True)
    assert (said.returncode, said.stderr.count("biclusters found")) == (0, 1), said.stderr
    assert [path.read_bytes() for path in tmp_path.iterdir()] == [document]


def test_a_worker_runs_and_cancels_jobs_across_two_hosts(hosts, case, new_site, tmp_path):
    near, far = hosts
    file, _, document = case
    ssh = tmp_path / "ssh"  # called as `ssh -x HOST COMMAND`
    enter = [word for word in far.enter if word not in ("--user", "--preserve-credentials")]
    ssh.write_text(f'#!/bin/sh\nshift 2\nexec {" ".join(enter)} setsid -w sh -c "$*"\n')
    ssh.chmod(0o755)
    site = new_site(
        "postgres",
        ranks=2,
        hosts=",".join(ADDRESSES),
        launcher_options=f"-launcher ssh -launcher-exec {ssh}",
    )
    site.command("migrate")
    worker = site.start("worker", "--queues", "mpi", program=[*near.enter, BICMINE])
    site.listen("api")
    before = segments()
    with site.client() as api:
        job = api.run(api.upload(file), "bibit", min_genes=5, max_biclusters=20000)
        assert api.get(f"/v1/jobs/{job['id']}/export").content == document
        assert far.bytes_sent() > 100_000  # its biclusters

        endless = api.upload(write(endless_ones()[:30_000], tmp_path / "endless.tsv"))
        path = f"/v1/jobs/{api.submit(endless, 'bibit', min_genes=50)['id']}"
        eventually(
            lambda: (now := api.json(path)["progress"])["stage"] == "search" and now["fraction"]
        )
        ranks = ranks_among(psutil.Process(worker.pid).children(recursive=True))
        assert sorted(map(far.holds, ranks)) == [False, True]
        assert api.wait(expect(200, api.post(f"{path}/cancel")))["state"] == "cancelled"
        eventually(lambda: not any(map(is_alive, ranks)) and segments() <= before)
