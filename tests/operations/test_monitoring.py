import json

import httpx
import pytest
from prometheus_client.parser import text_string_to_metric_families

from tests.programs import eventually
from tests.services import expect


def test_probes_and_metrics_need_no_key_and_name_nothing(site, api, small_matrix):
    job = api.run(api.upload(small_matrix), "bibit")
    with httpx.Client(base_url=site.url, trust_env=False) as monitor:
        expect(200, monitor.get("/healthz"))
        expect(200, monitor.get("/readyz"))
        text = monitor.get("/metrics").text

    def total(name, **labels):
        samples = [s for family in text_string_to_metric_families(text) for s in family.samples]
        return sum(
            s.value for s in samples if s.name == name and labels.items() <= s.labels.items()
        )

    assert total("bicmine_jobs", queue="mpi", state="succeeded") >= 1
    assert total("bicmine_workers", queue="mpi") == 1
    assert total("bicmine_request_seconds_count", route="/v1/jobs/{job_id}", status="200") >= 1
    assert total("bicmine_stored_bytes") > 0
    assert job["id"] not in text
    assert api.project not in text


def test_live_workers_are_listed_with_their_queues(api):
    eventually(lambda: len(api.items("/v1/workers")) == 2)
    served = {queue for worker in api.items("/v1/workers") for queue in worker["queues"]}
    assert served - {"gpu"} == {"cpu", "mpi"}


@pytest.mark.parametrize("site", ["postgres"], indirect=True)
def test_the_log_has_request_and_job_ids_and_no_key(site, api, small_matrix):
    job = api.run(api.upload(small_matrix), "bibit")
    path = f"/v1/jobs/{job['id']}"
    answer = api.get(path, params={"key": api.key}, headers={"X-Request-ID": job["id"][::-1]})
    assert answer.headers["X-Request-ID"] == job["id"][::-1]

    def lines(**facts):
        whole = [line for line in site.log.read_text().splitlines() if line.endswith("}")]
        return [line for line in map(json.loads, whole) if facts.items() <= line.items()]

    eventually(lambda: lines(request_id=job["id"][::-1], job_id=job["id"], event="request"))
    assert lines(job_id=job["id"], attempt=1, outcome="done")
    assert api.key not in site.log.read_text()
