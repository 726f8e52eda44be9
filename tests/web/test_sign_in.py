"""Cookies, links, forged requests, and the headers that guard a page."""

import asyncio
import time
from datetime import timedelta

import httpx
import pytest
from sqlalchemy import update

from bicmine_api import passes
from bicmine_store.models import Key, now

A_DATASET = {"file": ("m.csv", b"gene,a,b\nx,1.5,2\ny,3,4\n")}


@pytest.mark.parametrize("scheme", ["http", "https"])
def test_the_cookie_is_guarded_and_is_not_the_key(idle_site, visitor, scheme):
    key = idle_site.client().key
    client = visitor(address=f"{scheme}://bicmine.test")
    cookie = client.post("/sign-in", data={"key": key}).history[0].headers["set-cookie"]
    assert {"HttpOnly", "SameSite=lax"} < set(cookie.split("; "))
    assert ("Secure" in cookie.split("; ")) == (scheme == "https")
    assert key not in cookie
    assert client.post("/sign-out").url.path == "/sign-in"
    assert client.get("/jobs").status_code == 401


@pytest.mark.parametrize("end", ["revoked_at", "expires_at"])
def test_the_cookie_ends_with_its_key(idle_site, visitor, end):
    client = visitor(idle_site.client().key)
    assert [client.get(path).status_code for path in ("/jobs", "/v1/jobs")] == [200, 200]
    with idle_site.store.session() as session:
        session.execute(update(Key).values({end: now()}))
        session.commit()
    assert [client.get(path).status_code for path in ("/jobs", "/v1/jobs")] == [401, 401]


def test_the_link_works_only_whole_in_time_and_as_a_link(idle_site, visitor, monkeypatch):
    link = passes.sign_in_path(idle_site.store)
    assert "local" in visitor().get(link).text
    assert visitor().get(link[:-4]).status_code == 401
    as_cookie = {"Cookie": f"{passes.cookie_name(idle_site.store)}={link.partition('=')[2]}"}
    assert visitor().get("/", headers=as_cookie).status_code == 401
    later = time.time() + timedelta(minutes=61).total_seconds()
    monkeypatch.setattr("itsdangerous.TimestampSigner.get_timestamp", lambda _: int(later))
    answer = visitor().get(link)
    assert (answer.status_code, "has expired" in answer.text) == (401, True)


def test_signing_in_leads_to_the_wanted_page_and_never_off_the_site(idle_site, visitor):
    key = idle_site.client().key
    assert 'name="next" value="/jobs?state=failed"' in visitor().get("/jobs?state=failed").text
    assert visitor().post("/sign-in", data={"key": key + "x"}).status_code == 401
    elsewhere = ["//a.test", "/\\a.test", "/\t/a.test", "https://a.test"]
    for wanted, reached in {"/jobs": "/jobs", **dict.fromkeys(elsewhere, "/")}.items():
        form = {"key": key, "next": wanted}
        answer = visitor().post("/sign-in", data=form, follow_redirects=False)
        assert answer.headers["location"] == reached


def test_a_change_from_another_site_is_refused(idle_site, visitor):
    key = idle_site.client().key
    client = visitor(key)
    own_origin = client.headers.pop("Origin")
    for headers in [
        {},
        {"Origin": "null"},
        {"Origin": "http://elsewhere.test"},
        {"Origin": f"{own_origin}:81"},
        {"Origin": own_origin, "Sec-Fetch-Site": "same-site"},
    ]:
        assert client.post("/datasets", files=A_DATASET, headers=headers).status_code == 403
        assert client.post("/sign-in", data={"key": key}, headers=headers).status_code == 403
        assert client.post("/sign-out", headers=headers).status_code == 403
    client.headers["Origin"] = own_origin
    assert client.post("/v1/datasets", files=A_DATASET).status_code == 401
    assert client.get("/v1/datasets").json()["items"] == []
    assert client.post("/datasets", files=A_DATASET).status_code == 200


def test_an_upload_that_is_not_allowed_is_not_read(idle_site, visitor):
    """A form's first megabyte stays in memory."""
    app, reader = visitor().app, idle_site.client(rights="read").key

    async def attempt(path, **headers):
        sent = 0

        async def body():
            nonlocal sent
            yield b'--b\r\nContent-Disposition: form-data; name="file"; filename="m"\r\n\r\n'
            for sent in range(1, 100):  # noqa: B007
                yield bytes(2**16)

        headers |= {"Content-Type": "multipart/form-data; boundary=b", "Origin": "http://b.test"}
        async with httpx.AsyncClient(transport=httpx.ASGITransport(app)) as client:
            answer = await client.post(f"http://b.test{path}", content=body(), headers=headers)
        return answer.status_code, sent

    assert asyncio.run(attempt("/datasets")) == (401, 0)
    assert asyncio.run(attempt("/datasets", Authorization=f"Bearer {reader}")) == (403, 0)
    assert asyncio.run(attempt("/sign-in")) == (413, 1)


def test_no_answer_may_be_framed_sniffed_or_run_an_inline_script(idle_site, visitor):
    client = visitor(idle_site.client().key)
    for path in ("/", "/nowhere", "/static/logo.svg", "/v1/jobs/0/overview.svg"):
        headers = client.get(path).headers
        policy = dict(p.split(" ", 1) for p in headers["content-security-policy"].split("; "))
        assert policy["default-src"] == policy["frame-ancestors"] == "'none'"
        assert policy.get("script-src", "'self'") == "'self'"
        assert headers["x-content-type-options"] == "nosniff"
        assert headers["referrer-policy"] == "same-origin"
