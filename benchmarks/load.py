"""50 clients ask for status and result pages, without pause, during a job and a 200 MB upload.

python -m benchmarks.load
"""

import asyncio
import itertools
import subprocess
import time
from collections import Counter

import numpy as np

from benchmarks.measure import machine, print_table
from benchmarks.sites import warm_service
from tests.services import write_matrix

CLIENTS = 50


async def client(port, key, paths, busy, times, statuses):
    """Bare HTTP, as httpx would take more of the cores than the server that it measures."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    for path in itertools.takewhile(lambda _: busy(), itertools.cycle(paths)):
        start = time.perf_counter()
        writer.write(f"GET {path} HTTP/1.1\r\nHost: 127.0.0.1\r\n{key}\r\n\r\n".encode())
        head = await reader.readuntil(b"\r\n\r\n")
        await reader.readexactly(int(head.split(b"content-length: ")[1].split()[0]))
        times.append(time.perf_counter() - start)
        statuses[int(head.split()[1])] += 1
    writer.close()


def measure(port, key, paths, busy):
    times, statuses = [], Counter()

    async def crowd():
        orders = (paths[n % len(paths) :] + paths[: n % len(paths)] for n in range(CLIENTS))
        await asyncio.gather(*(client(port, key, own, busy, times, statuses) for own in orders))

    start = time.perf_counter()
    asyncio.run(crowd())
    seconds = time.perf_counter() - start
    milliseconds = np.percentile(times, [50, 99, 100]) * 1000
    return seconds, len(times) / seconds, *milliseconds.tolist(), len(times) - statuses[200]


def rows(site, api):
    medium = api.upload(write_matrix(site.folder / "medium.tsv", genes=5000, biclusters=20))
    results = [api.run(medium, "ccs")["id"], api.run(medium, "bibit", z_score=1.5)["id"]]
    large = write_matrix(site.folder / "large.tsv", genes=52_000, samples=520)
    key = f"Authorization: Bearer {api.key}"
    pages = [f"/v1/jobs/{job_id}/biclusters?limit=20" for job_id in results]

    end = time.monotonic() + 5
    paths = [f"/v1/jobs/{results[0]}", pages[0], f"/v1/jobs/{results[1]}", pages[1]]
    yield "nothing", *measure(site.port, key, paths, lambda: time.monotonic() < end)

    job = api.wait(api.submit(medium, "ccs", permutations=10_000), "running")
    paths[0] = paths[2] = f"/v1/jobs/{job['id']}"
    curl = ["curl", "-sSf", "--noproxy", "*", "-H", key, "-F", f"file=@{large}"]
    with subprocess.Popen([*curl, f"{site.url}/v1/datasets"], stdout=subprocess.DEVNULL) as upload:
        figures = measure(site.port, key, paths, lambda: upload.poll() is None)
    assert upload.returncode == 0
    assert api.json(paths[0])["state"] == "running"
    yield f"a job and a {large.stat().st_size / 1e6:.0f} MB upload", *figures


def main():
    print(machine())
    header = ["meanwhile", "seconds", "requests/s", "median ms", "p99 ms", "worst ms", "errors"]
    with warm_service() as (site, api):
        print_table(header, rows(site, api))


if __name__ == "__main__":
    main()
