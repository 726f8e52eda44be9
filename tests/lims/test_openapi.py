import re
from urllib.parse import urljoin

import httpx
import jsonschema_rs
import pytest

from bicmine_api import examples
from tests.lims.fuzzing import fuzz
from tests.lims.steps import on_postgres

pytestmark = on_postgres


@pytest.fixture
def document(lab):
    return lab.json("/openapi.json")


def operations(document):
    for path, methods in document["paths"].items():
        for method, operation in methods.items():
            yield method, path, operation


def check(document, schema, example):
    jsonschema_rs.validate(schema | {"components": document["components"]}, example)


def test_every_json_body_has_examples_that_fit_its_schema(document):
    bodies = {
        operation["operationId"]: body
        for *_, operation in operations(document)
        if (body := operation.get("requestBody", {}).get("content", {}).get("application/json"))
    }
    assert bodies.keys() == examples.REQUESTS.keys()
    for body in bodies.values():
        for example in body["examples"].values():
            check(document, body["schema"], example["value"])


def test_the_examples_of_answers_fit_their_schemas(document):
    for name in examples.ANSWERS:
        schema = document["components"]["schemas"][name]
        check(document, schema, schema["examples"][0])


def test_every_call_declares_its_errors_as_problems_with_examples(document):
    for method, path, operation in operations(document):
        errors = {code: each for code, each in operation["responses"].items() if code >= "400"}
        expected = {"401", "422", "500", "503"}
        expected |= {"404"} if "{" in path else set()
        expected |= {"403"} if method != "get" else set()
        expected |= {"400", "413"} if "requestBody" in operation else set()
        assert expected <= errors.keys(), (method, path)
        for code, error in errors.items():
            assert error["content"]["application/problem+json"]["example"]["status"] == int(code)


def test_every_call_that_creates_takes_an_idempotency_key(document):
    creating = [o for *_, o in operations(document) if {"201", "202"} & o["responses"].keys()]
    assert len(creating) >= 10
    for operation in creating:
        assert "Idempotency-Key" in [parameter["name"] for parameter in operation["parameters"]]
        assert "409" in operation["responses"]


def test_the_docs_page_needs_only_this_server(idle):
    page = httpx.get(f"{idle.url}/docs", trust_env=False).text
    assets = [urljoin(idle.url, link) for link in re.findall(r'(?:src|href)="([^"]+)"', page)]
    assert len(assets) >= 2
    assert all(asset.startswith(idle.url) for asset in assets)
    assert all(httpx.get(asset, trust_env=False).is_success for asset in assets)
    assert '"validatorUrl": null' in page


def test_schemathesis_finds_no_server_error_and_no_mismatch(idle, tmp_path):
    done = fuzz(idle, tmp_path, 3, "examples,fuzzing")
    assert done.returncode == 0, done.stdout + done.stderr
