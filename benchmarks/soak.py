"""Many mixed jobs while parts of the service are killed at random: none may be lost or repeated.

python -m benchmarks.soak [--jobs 500]
"""

import argparse
import contextlib
import random
import time
from collections import Counter

import psutil
from sqlalchemy import text

from benchmarks.measure import print_table
from benchmarks.sites import new_site
from tests.services import write_matrix

KINDS = [
    ("ccs", {}),
    ("ccs", {"finish": "merge", "permutations": 0}),
    ("bibit", {}),
    ("bibit", {"z_score": 1.5, "direction": "both"}),
]
PARTS = [("worker", "--queues", "cpu,mpi"), ("worker", "--queues", "cpu,mpi"), ("scheduler",)]

# Postgres itself notes each time that a job ends, whatever the service believes.
WITNESS = """
CREATE TABLE endings_seen (job_id text);
CREATE FUNCTION see() RETURNS trigger LANGUAGE plpgsql AS
    $$ BEGIN INSERT INTO endings_seen VALUES (NEW.id); RETURN NEW; END $$;
CREATE TRIGGER see AFTER UPDATE OF finished_at ON jobs FOR EACH ROW EXECUTE FUNCTION see()
"""


def soak(site, n_jobs, seconds_between_kills, chance):
    running = [site.start(*part) for part in PARTS]
    server, api = site.listen("api"), site.client()
    sizes = {"genes": 120, "samples": 50, "biclusters": 2}
    files = [write_matrix(site.folder / f"{n}.tsv", **sizes, random_seed=n) for n in range(3)]
    cases = [(dataset, *kind) for dataset in map(api.upload, files) for kind in KINDS]

    def outcome(job):
        path = f"/v1/jobs/{job['id']}"
        return api.json(f"{path}/export"), api.items(f"{path}/biclusters", limit=1000)

    expected = [outcome(api.run(dataset, name, **given)) for dataset, name, given in cases]
    with site.store.engine.begin() as connection:
        connection.execute(text(WITNESS))

    jobs, kills = [], Counter()
    while len(jobs) < n_jobs or any(api.items("/v1/jobs", state=s) for s in ("queued", "running")):
        for _ in range(min(12, n_jobs - len(jobs))):
            case = chance.randrange(len(cases))
            dataset, name, given = cases[case]
            jobs.append((api.submit(dataset, name, **given), case))
        time.sleep(chance.uniform(0, 0.2) if len(jobs) < n_jobs else seconds_between_kills)
        victim = chance.choice(["child", "child", "worker", "worker", "scheduler", "api", "redis"])
        place = 2 if victim == "scheduler" else chance.randrange(2)
        kills[victim] += 1
        if victim == "child":
            with contextlib.suppress(psutil.NoSuchProcess):
                for child in psutil.Process(running[place].pid).children():
                    child.kill()
        elif victim == "api":
            server.kill()
            server.wait()
            server = site.listen("api")
        elif victim == "redis":
            with site.store.broker.celery.connection() as connection:
                connection.default_channel.client.flushall()
        else:
            running[place].kill()
            running[place] = site.start(*PARTS[place])
        time.sleep(chance.uniform(0, seconds_between_kills))

    with site.store.engine.connect() as connection:
        endings = Counter(connection.scalars(text("SELECT job_id FROM endings_seen")))
    ended = [(api.wait(job), case) for job, case in jobs]
    succeeded = [(job, case) for job, case in ended if job["state"] == "succeeded"]
    return {
        "jobs": len(jobs),
        "kills": ", ".join(f"{count} {victim}" for victim, count in sorted(kills.items())),
        "attempts that died": sum(job["attempts"] - 1 for job, _ in ended),
        "succeeded": len(succeeded),
        "failed with a reason": sum(bool(job["error"]) for job, _ in ended),
        "lost": sum(endings[job["id"]] == 0 for job, _ in ended),
        "ended twice": sum(count > 1 for count in endings.values()),
        "wrong": sum(outcome(job) != expected[case] for job, case in succeeded),
    }


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--jobs", type=int, default=500)
    parser.add_argument("--seconds-between-kills", type=float, default=3)
    parser.add_argument("--random-seed", type=int, default=0)
    given = parser.parse_args()
    with new_site(lease_seconds=5, threads=1) as site:
        chance = random.Random(given.random_seed)
        counts = soak(site, given.jobs, given.seconds_between_kills, chance)
    print_table(list(counts), [counts.values()])
    raise SystemExit(bool(counts["lost"] or counts["ended twice"] or counts["wrong"]))


if __name__ == "__main__":
    main()
