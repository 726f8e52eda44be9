"""50 clients ask for status and result pages during a job and a 200 MB upload.

python -m benchmarks.load
"""

import asyncio
import itertools
import json
import random
import subprocess
import time
from collections import Counter

import numpy as np

from benchmarks.measure import machine, print_table
from benchmarks.sites import warm_service
from tests.service.test_jobs import ENDLESS
from tests.services import write_matrix

CLIENTS = 50
PAUSES = 0, 0.25  # the mean seconds between an answer and that client's next request


async def client(port, key, paths, pause, busy, times, statuses):
    """Bare HTTP, as httpx would take more of the cores than the server that it measures."""
    reader, writer = await asyncio.open_connection("127.0.0.1", port)
    for path in itertools.takewhile(lambda _: busy(), itertools.cycle(paths)):
        start = time.perf_counter()
        writer.write(f"GET {path} HTTP/1.1\r\nHost: 127.0.0.1\r\n{key}\r\n\r\n".encode())
        head = await reader.readuntil(b"\r\n\r\n")
        await reader.readexactly(int(head.split(b"content-length: ")[1].split()[0]))
        times.append(time.perf_counter() - start)
        statuses[int(head.split()[1])] += 1
        await asyncio.sleep(random.uniform(0, 2 * pause))
    writer.close()


def measure(port, key, paths, pause, busy):
    times, statuses = [], Counter()

    async def crowd():
        orders = (paths[n % len(paths) :] + paths[: n % len(paths)] for n in range(CLIENTS))
        await asyncio.gather(
            *(client(port, key, own, pause, busy, times, statuses) for own in orders)
        )

    start = time.perf_counter()
    asyncio.run(crowd())
    seconds = time.perf_counter() - start
    milliseconds = np.percentile(times, [50, 99, 100]) * 1000
    return seconds, len(times) / seconds, *milliseconds.tolist(), len(times) - statuses[200]


def rows(site, api):
    medium = api.upload(write_matrix(site.folder / "medium.tsv", genes=5000, biclusters=20))
    results = [api.run(medium, "ccs")["id"], api.run(medium, "bibit", z_score=1.5)["id"]]
    large = write_matrix(site.folder / "large.tsv", genes=38_000, samples=520)
    key = f"Authorization: Bearer {api.key}"
    pages = [f"/v1/jobs/{job_id}/biclusters?limit=20" for job_id in results]

    end = time.monotonic() + 5
    paths = [f"/v1/jobs/{results[0]}", pages[0], f"/v1/jobs/{results[1]}", pages[1]]
    yield "nothing", 0, *measure(site.port, key, paths, 0, lambda: time.monotonic() < end)

    job = api.wait(api.submit(medium, "ccs", **ENDLESS), "running")
    paths[0] = paths[2] = f"/v1/jobs/{job['id']}"
    curl = ["curl", "-sSf", "--noproxy", "*", "-H", key, "-F", f"file=@{large}"]
    curl.append(f"{site.url}/v1/datasets")
    for pause in PAUSES:
        with subprocess.Popen(curl, stdout=subprocess.PIPE) as upload:
            figures = measure(site.port, key, paths, pause, lambda u=upload: u.poll() is None)
            dataset = json.load(upload.stdout)
        api.delete(f"/v1/datasets/{dataset['id']}").raise_for_status()  # the next is stored anew
        assert api.json(paths[0])["state"] == "running"
        yield f"a job and a {large.stat().st_size / 1e6:.0f} MB upload", pause, *figures


def main():
    print(machine())
    header = ["meanwhile", "pause, s", "seconds", "requests/s"]
    header += ["median ms", "p99 ms", "worst ms", "errors"]
    with warm_service() as (site, api):
        print_table(header, rows(site, api))


if __name__ == "__main__":
    main()
