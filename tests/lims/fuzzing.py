"""Run schemathesis on a site that has no scheduler, so that no generated URL is ever called.

For a longer run than the test's: `python -m tests.lims.fuzzing EXAMPLES`.
"""

import json
import os
import subprocess
import sys
import tempfile
from pathlib import Path

from sqlalchemy import update

import bicmine
from bicmine_store import results
from bicmine_store.leases import Lease
from bicmine_store.models import Job
from tests.lims.steps import MATRIX, api_only, job_on, upload
from tests.servers import Postgres, Redis
from tests.services import Site, expect

# Left out: positive_data_acceptance, since a schema cannot say which files or cron lines are valid.
CHECKS = [
    "not_a_server_error",
    "status_code_conformance",
    "content_type_conformance",
    "response_headers_conformance",
    "response_schema_conformance",
    "ignored_auth",
]


def furnish(site, api, folder):
    """One of everything, with a real result. Return their ids, as path parameters."""

    def made(kind, status, **body):
        return expect(status, api.post(f"/v1/{kind}", json=body))

    (folder / "m.tsv").write_text(MATRIX)
    (folder / "sets.gmt").write_text("set\t\t" + "\t".join(f"g{i}" for i in range(12)) + "\n")
    dataset, webhook = upload(api), made("webhooks", 201, url="https://lims.test/")
    batch = made("batches", 202, jobs=[job_on(dataset, algorithm="bibit")])
    [job_id] = batch["job_ids"]
    with site.store.session() as session, site.store.files.scratch() as scratch:
        bicmine.bibit(folder / "m.tsv").store(scratch / "result.npz")
        session.execute(update(Job).filter_by(id=job_id).values(state="running"))
        assert results.accept(session, Lease(job_id, 0), scratch / "result.npz")
        session.commit()
    schedule = {"name": "n", "cron": "0 2 * * *", "tag": "t", "job": {"algorithm": "ccs"}}
    return {
        "dataset_id": dataset["id"],
        "library_id": api.upload(folder / "sets.gmt", "libraries")["id"],
        "job_id": job_id,
        "batch_id": batch["id"],
        "schedule_id": made("schedules", 201, **schedule)["id"],
        "webhook_id": webhook["id"],
        "delivery_id": api.items(f"/v1/webhooks/{webhook['id']}/deliveries")[0]["id"],
        "key_id": made("keys", 201, name="k")["id"],
    }


def fuzz(site, folder, examples, phases):
    api = site.client()
    lines = []
    for selector in ("exclude-method", "include-method"):  # DELETE has things of its own
        ids = furnish(site, api, folder)
        pairs = [f'"path.{name}" = {json.dumps(value)}' for name, value in ids.items()]
        dataset = json.dumps(ids["dataset_id"])
        places = ("dataset_id", "dataset_ids[*]", "jobs[*].dataset_id")
        pairs += [f'"body.{place}" = {dataset}' for place in places]
        parameters = ", ".join([*pairs, '"query.wait" = 0'])
        lines += ["[[operations]]", f'{selector} = "DELETE"', f"parameters = {{ {parameters} }}"]
    (folder / "schemathesis.toml").write_text("\n".join(lines))
    done = subprocess.run(
        [
            *(Path(sys.executable).with_name("schemathesis"), "run", f"{site.url}/openapi.json"),
            *("--header", f"Authorization: Bearer {api.key}", "--checks", ",".join(CHECKS)),
            *("--phases", phases, "--max-examples", str(examples), "--seed", "1"),
            *("--suppress-health-check", "all", "--request-timeout", "120", "--no-shrink"),
        ],
        cwd=folder,
        env=os.environ | {"no_proxy": "*"},
        capture_output=True,
        text=True,
    )
    api.json("/v1/project")  # had it revoked its own key, it would have tested nothing
    return done


if __name__ == "__main__":
    with Postgres() as postgres, Redis() as redis, tempfile.TemporaryDirectory() as temporary:
        urls = {"database_url": postgres.new_url(), "broker_url": redis.new_url()}
        with api_only(Site(Path(temporary), **urls)) as own:
            outcome = fuzz(own, Path(temporary), sys.argv[1], "examples,coverage,fuzzing")
    print(outcome.stdout, outcome.stderr)
    sys.exit(outcome.returncode)
