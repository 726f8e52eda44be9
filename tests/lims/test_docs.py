import json
import os
import re
import subprocess
from pathlib import Path

from tests.lims.steps import on_postgres
from tests.programs import eventually, program
from tests.services import BICMINE

DOCS = Path(__file__).parents[2] / "docs"


def examples(language):
    text = (DOCS / "lims.md").read_text()
    return "\n".join(re.findall(rf"^```{language}\n(.*?)^```", text, re.M | re.S))


def test_the_examples_do_what_the_page_says(live, receiver, small_matrix, tmp_path, monkeypatch):
    program("curl"), program("jq")
    api = live.client()
    (tmp_path / "expression.tsv").write_bytes(small_matrix.read_bytes())
    variables = {"BICMINE_URL": live.url, "BICMINE_KEY": api.key, "HOOK_URL": receiver.url}
    for name, value in (variables | {"no_proxy": "*"}).items():
        monkeypatch.setenv(name, value)
    monkeypatch.setenv("PATH", str(Path(BICMINE).parent), prepend=os.pathsep)
    monkeypatch.chdir(tmp_path)

    receiver.answering.clear()  # until it knows the secret
    shell = ["bash", "-euo", "pipefail", "-c", examples("sh")]
    done = subprocess.run(shell, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout[-2000:] + done.stderr
    webhook = json.loads(Path("webhook.json").read_text())
    receiver.secret = webhook["secret"]
    receiver.answering.set()
    python = {}
    exec(examples("python"), python)
    eventually(lambda: not api.items(f"/v1/webhooks/{webhook['id']}/deliveries", state="pending"))
    for headers, body in zip(receiver.requests, receiver.bodies, strict=True):
        python["receive"](body, dict(headers))

    assert [job["state"] for job in api.items("/v1/jobs")] == 6 * ["succeeded"]
    assert python["states"]["RUN-0043"] == "succeeded"
    assert len(python["sizes"]) == python["job"].found > 0
    assert len(Path("biclusters.tsv").read_text().splitlines()) > 1
    assert len(Path("comparison.tsv").read_text().splitlines()) == 3
    assert Path("result.xlsx").read_bytes().startswith(b"PK")
    saved = json.loads(Path("results/expression.tsv.ccs.json").read_text())
    assert saved["parameters"]["threshold"] == 0.9
    assert [schedule["paused"] for schedule in api.items("/v1/schedules")] == [True]
    assert [key["state"] for key in api.items("/v1/keys")] == ["revoked", "valid"]


@on_postgres
def test_the_reference_lists_exactly_the_calls_that_there_are(lab):
    rows = re.findall(r"^\| `([A-Z, ]+) (/v1/\S+)`( ●)?", (DOCS / "rest.md").read_text(), re.M)
    listed = {
        (method.lower(), path, bool(mark))
        for methods, path, mark in rows
        for method in methods.split(", ")
    }
    assert listed == {
        (
            method,
            re.sub(r"\{\w+_id\}", "{id}", path),
            "Idempotency-Key" in str(operation.get("parameters")),
        )
        for path, methods in lab.json("/openapi.json")["paths"].items()
        for method, operation in methods.items()
    }
