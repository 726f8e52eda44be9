"""What the forms suggest, keep and change, checked through REST."""

import html
import re

import numpy as np
import pytest
from sqlalchemy import update

from bicmine.parameters import PARAMETERS
from bicmine_store.models import Job, now


@pytest.fixture
def client(idle_site, visitor):
    return visitor(idle_site.client().key)


def items(client, resource):
    return client.get(f"/v1/{resource}").json()["items"]


def upload(client, values, ids="g", **fields):
    lines = [["gene", *(f"s{n}" for n in range(values.shape[1]))]]
    lines += [[f"{ids}{n}", *map(str, row)] for n, row in enumerate(values)]
    text = "\n".join(",".join(line) for line in lines)
    answer = client.post("/datasets", files={"file": ("m.csv", text)}, data=fields)
    assert answer.status_code == 200, answer.text
    return answer


@pytest.fixture
def dataset(client):
    """The path of its page."""
    return upload(client, np.random.default_rng(0).normal(size=(40, 20)), tags="a, b").url.path


def test_the_job_form_has_every_parameter(client, dataset):
    names = set(re.findall(r'name="(\w+\.\w+)"', client.get(f"{dataset}/jobs/new").text))
    assert names == {f"{a}.{name}" for a, m in PARAMETERS.items() for name in m.model_fields}


def test_the_job_form_follows_the_report_and_ticks_only_libraries_that_fit(client):
    for ids in ("g", "mouse"):
        gmt = "set\t\t" + "\t".join(f"{ids}{n}" for n in range(30))
        client.post("/libraries", files={"file": (f"{ids}.gmt", gmt)})
    fitting = next(each["id"] for each in items(client, "libraries") if each["name"] == "g")
    counts = np.random.default_rng(0).poisson(50, (40, 20))

    form = client.get(f"{upload(client, counts).url.path}/jobs/new").text
    assert 'value="log2_cpm" selected' in form
    assert re.findall(r'value="(\w+)"[^>]* checked', form) == ["ccs", fitting]
    form = client.get(f"{upload(client, counts % 2, 'other').url.path}/jobs/new").text
    assert re.findall(r'value="(\w+)"[^>]* checked', form) == ["bibit"]


def test_a_hint_fills_in_the_upload_form(client):
    report = upload(
        client, np.random.default_rng(0).normal(size=(40, 20)), "GSM1", name="mine"
    ).text
    [text] = re.findall(r'href="(/\?[^"]+)"', report)
    form = client.get(html.unescape(text)).text
    assert re.search(r'name="samples_in_rows"[^>]* checked', form)
    assert 'value="mine"' in form


def test_bad_gene_sets_store_no_dataset(client):
    files = {"file": ("m.csv", "gene,a,b\nx,1.5,2\ny,3,4\n"), "gene_sets": ("s.gmt", "no tabs")}
    answer = client.post("/datasets", files=files, data={"name": "mine"})
    assert answer.status_code == 422
    assert "The gene sets could not be read" in answer.text
    assert 'value="mine"' in answer.text
    assert items(client, "datasets") == []


def test_a_refused_job_marks_the_field_and_keeps_the_rest(client, dataset):
    form = {"algorithm": "ccs", "ccs.threshold": "7", "ccs.base_genes": "33", "bibit.cutoff": "x"}
    answer = client.post(f"{dataset}/jobs", data=form)
    assert answer.status_code == 422
    assert re.findall(r'name="([\w.]+)"[^>]*aria-invalid', answer.text) == ["ccs.threshold"]
    assert re.search(r'value="33"[^>]*name="ccs.base_genes"', answer.text)
    assert "Correlation threshold: " in client.post(f"{dataset}/preview", data=form).text
    assert items(client, "jobs") == []


def test_a_job_says_why_it_waits_and_can_be_cancelled_run_again_and_deleted(client, dataset):
    answer = client.post(f"{dataset}/jobs", data={"algorithm": "ccs", "ccs.threshold": "0.65"})
    job = answer.url.path
    assert "start one with <code>bicmine worker --queues cpu</code>" in answer.text
    assert "The job was cancelled" in client.post(f"{job}/cancel").text
    assert re.search(r'value="0.65"[^>]*name="ccs.threshold"', client.get(f"{job}/again").text)
    client.post(f"{job}/delete")
    assert items(client, "jobs") == []
    client.post(f"{dataset}/delete")
    assert items(client, "datasets") == []


def test_a_failed_job_says_why_and_its_batch_can_retry_it(client, dataset, idle_site):
    form = {"algorithm": "ccs", "ccs.threshold": "0.7 0.9", "ccs.min_genes": "5"}
    assert client.post("/batches", data=form).status_code == 422
    batch = client.post("/batches", data=form | {"dataset_ids": dataset[-32:]}).url.path
    jobs = items(client, "jobs")
    grid = [(job["parameters"]["threshold"], job["parameters"]["min_genes"]) for job in jobs]
    assert grid == [(0.9, 5), (0.7, 5)]

    with idle_site.store.session() as session:
        failure = {"state": "failed", "error": "out of memory", "finished_at": now()}
        session.execute(update(Job).filter_by(id=jobs[0]["id"]).values(failure))
        session.commit()
    assert "Out of memory." in client.get(f"/jobs/{jobs[0]['id']}").text
    assert "2 waiting" in client.post(f"{batch}/retry").text
    assert "2 cancelled" in client.post(f"{batch}/cancel").text
    assert "No batches yet" in client.post(f"{batch}/delete").text


def test_a_schedule_can_be_made_changed_paused_run_and_deleted(client, dataset):
    form = {"name": "n", "cron": "0 2 * * *", "tag": "none", "algorithm": "bibit"}
    assert client.post("/schedules", data=form | {"cron": "at night"}).status_code == 422
    schedule = client.post("/schedules", data=form).url.path
    assert client.post(schedule, data=form | {"time_zone": "Mars"}).status_code == 422
    client.post(schedule, data=form | {"tag": "b", "bibit.min_samples": "4"})
    assert "Paused" in client.post(f"{schedule}/pause").text
    assert "1 job" in client.post(f"{schedule}/run").text
    assert [job["parameters"]["min_samples"] for job in items(client, "jobs")] == [4]
    assert "Next: " in client.post(f"{schedule}/resume").text
    assert "No schedules yet" in client.post(f"{schedule}/delete").text


def test_a_library_can_be_made_the_default_and_deleted(client):
    client.post("/libraries", files={"file": ("s.gmt", "set\t\ta\tb\n")})
    [library] = items(client, "libraries")
    for wanted in (True, False):
        client.post(f"/libraries/{library['id']}/default", data={"default": str(wanted)})
        assert items(client, "libraries")[0]["default"] is wanted
    client.post(f"/libraries/{library['id']}/delete")
    assert items(client, "libraries") == []


def test_a_key_is_shown_once_and_only_an_admin_manages_keys(client, visitor):
    answer = client.post("/keys", data={"name": "colleague", "rights": "write", "days": "7"})
    [secret] = re.findall(r'id="secret">([^<]+)', answer.text)
    assert secret not in client.get("/keys").text
    made, colleague = items(client, "keys")[0], visitor(secret)
    assert made["expires_at"]
    assert colleague.get("/keys").status_code == 403
    assert colleague.post("/keys", data={"name": "mine", "rights": "admin"}).status_code == 403
    assert colleague.post(f"/keys/{made['id']}/revoke").status_code == 403
    client.post(f"/keys/{made['id']}/revoke")
    assert colleague.get("/").status_code == 401


def test_gene_sets_and_a_sheet_can_be_added_to_a_result(api, small_matrix):
    dataset = api.upload(small_matrix)
    job = f"/jobs/{api.run(dataset, 'ccs')['id']}"
    first = api.json(f"/v1{job}/biclusters/1")
    everything = "\t".join(f"g{n:06}" for n in range(200))
    gmt = "\t".join(["planted", "", *first["genes"]]) + f"\nall\t\t{everything}\n"
    samples = [f"s{n:04}" for n in range(100)]
    sheet = "id,side\n" + "".join(
        f"{s},{'in' if s in first['samples'] else 'out'}\n" for s in samples
    )
    api.post("/libraries", files={"file": ("s.gmt", gmt)})
    api.post(f"/datasets/{dataset['id']}/sample-sheet", files={"file": ("s.csv", sheet)})
    offered = re.findall(r'name="library_ids" value="(\w+)"', api.get(job).text)

    api.post(f"{job}/enrichment", data={"library_ids": offered})
    text = api.get(job).text
    assert 'class="term">planted<' in text
    assert "side: in" in text
    assert "Apply more" not in text


def test_an_empty_job_says_what_to_try(api, small_matrix):
    job = api.run(api.upload(small_matrix), "bibit", min_genes=190)
    text = api.get(f"/jobs/{job['id']}").text
    assert "No biclusters were found" in text
    assert "lower “Fewest genes”" in text


def test_the_table_pages_through_the_same_biclusters_as_rest(api, small_matrix):
    job = f"/jobs/{api.run(api.upload(small_matrix), 'bibit', max_biclusters=40)['id']}"

    def shown(**query):
        return list(map(int, re.findall(r'/biclusters/(\d+)"', api.get(job, params=query).text)))

    def listed(**query):
        return [each["rank"] for each in api.items(f"/v1{job}/biclusters", **query)]

    pages = [shown(all=True, sort="-n_samples", page=page) for page in (1, 2, 3, 99)]
    assert pages[0] + pages[1] + pages[2] == listed(sort="-n_samples")
    assert pages[3] == pages[2]
    distinct = listed(representative=True)
    assert 1 < len(distinct) < 40
    assert shown() == distinct[: len(pages[0])]
    assert f'rel="next" href="{distinct[1]}"' in api.get(f"{job}/biclusters/{distinct[0]}").text
