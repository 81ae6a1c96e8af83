"""What the HTTP port serves for the studio. No browser is needed."""

import re
from pathlib import Path

import httpx2
import pytest

import simulator_service.web

STATIC = Path(simulator_service.web.__file__).with_name("static")


@pytest.fixture
def http(stack):
    with httpx2.Client(base_url=stack.http_url) as client:
        yield client


def test_every_file_is_served_without_a_key_under_the_policy(http):
    types = {
        ".html": "text/html",
        ".js": "text/javascript",
        ".css": "text/css",
        ".svg": "image/svg",
    }
    for file in STATIC.rglob("*.*"):
        path = "/" if file.name == "index.html" else f"/studio/{file.relative_to(STATIC)}"
        response = http.get(path)
        assert response.content == file.read_bytes()
        assert response.headers["content-type"].startswith(types[file.suffix])
        policy = response.headers["content-security-policy"]
        assert "default-src 'none'" in policy
        assert "require-trusted-types-for 'script'" in policy
        assert "unsafe" not in policy


def test_an_unchanged_file_is_not_sent_again(http):
    first = http.get("/studio/js/main.js")
    again = http.get("/studio/js/main.js", headers={"if-none-match": first.headers["etag"]})
    assert (first.headers["cache-control"], again.status_code) == ("no-cache", 304)


@pytest.mark.parametrize("path", ["/api/v1/nothing", "/studio/nothing.js", "/nothing"])
def test_an_unknown_path_keeps_its_json_error(http, path):
    response = http.get(path)
    assert (response.status_code, response.json()["error"]["code"]) == (404, "NOT_FOUND")


def test_no_module_parses_markup():
    parsers = re.compile(r"innerHTML|outerHTML|insertAdjacentHTML|document\.write|DOMParser")
    modules = list(STATIC.rglob("*.js"))
    assert modules
    assert [file.name for file in modules if parsers.search(file.read_text())] == []
