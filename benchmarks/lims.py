"""Small jobs through REST on a warm service: one at a time, and in a batch with a webhook.

    python -m benchmarks.lims [--jobs N] [--repeats N]

It exits with 1 if a job of the batch was lost, run twice or not announced.
"""

import argparse
import statistics
import time
from collections import Counter

from benchmarks.measure import machine, print_table
from benchmarks.sites import warm_service
from bicmine_cli.client import Client
from tests.lims.receiver import Receiver
from tests.programs import eventually
from tests.services import write_matrix

ALGORITHMS = ("ccs", "bibit")


def one_job(client, dataset, algorithm):
    """The seconds from submission until the first page of biclusters has arrived."""
    start = time.perf_counter()
    job = client.wait(client.submit(dataset.id, algorithm).id)
    next(client.biclusters(job.id))
    return time.perf_counter() - start


def single_rows(client, dataset, repeats):
    for algorithm in ALGORITHMS:
        times = [one_job(client, dataset, algorithm) for _ in range(repeats)]
        yield algorithm, statistics.median(times), max(times)


def batch_row(client, dataset, receiver, size):
    jobs = [{"dataset_id": dataset.id, "algorithm": ALGORITHMS[n % 2]} for n in range(size)]
    start = time.perf_counter()
    batch = client.submit_batch(jobs=jobs)
    beside = one_job(client, dataset, "ccs")
    client.wait_for_batch(batch.id)
    seconds = time.perf_counter() - start

    [webhook] = client.webhooks()
    eventually(lambda: not list(client.deliveries(webhook.id, state="pending")))
    announced = Counter(message["data"]["id"] for message in receiver.accepted)
    ended = list(client.jobs(batch_id=batch.id, state="succeeded"))
    twice = sum(job.attempts > 1 for job in ended)
    unheard = sum(announced[each] != 1 for each in [batch.id, *batch.job_ids])
    return size, seconds, beside, size - len(ended), twice, unheard


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=200)
    parser.add_argument("--repeats", type=int, default=20)
    arguments = parser.parse_args()

    with Receiver() as receiver, warm_service(webhook_allow="127.0.0.1") as (site, api):
        client = Client(site.url, api.key, trust_env=False)
        dataset = client.upload(write_matrix(site.folder / "small.tsv"))
        print(f"{machine()}; {dataset.n_genes} genes × {dataset.n_samples} samples\n")
        header = ["default job", "submission to result: median (s)", "slowest (s)"]
        print_table(header, single_rows(client, dataset, arguments.repeats))

        receiver.subscribe(api)
        row = batch_row(client, dataset, receiver, arguments.jobs)
        header = ["jobs", "whole batch (s)", "a single job meanwhile (s)"]
        print_table([*header, "lost", "run twice", "not announced exactly once"], [row])
    raise SystemExit(int(any(row[3:])))


if __name__ == "__main__":
    main()
