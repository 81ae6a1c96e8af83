"""Sparring as a user installs it."""

import json
import os
import re
import subprocess
import zipfile

import httpx2
import pytest

from tests.packaging.installing import ROOT, build_wheel, install, run
from tests.support.stack import FREE_PORTS

pytestmark = pytest.mark.slow

PACKAGES = ("clients/python/buf", "clients/python/sparring", "*_service", "service_kit")


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    return build_wheel(ROOT, tmp_path_factory.mktemp("dist"))


@pytest.fixture(params=["wheel", "git"])
def programs(request, tmp_path):
    source = f"git+{ROOT.as_uri()}" if request.param == "git" else request.getfixturevalue("wheel")
    return install(source, tmp_path)


def test_the_wheel_holds_every_file_of_the_packages(wheel):
    tracked = run("git", "ls-files", *(f":(glob){each}/**" for each in PACKAGES), cwd=ROOT).split()
    expected = {name.removeprefix("clients/python/") for name in tracked if (ROOT / name).exists()}
    assert "simulator_service/web/static/index.html" in expected
    with zipfile.ZipFile(wheel) as archive:
        assert expected - set(archive.namelist()) == set()


def test_the_main_job_runs_outside_the_checkout(programs, model, tmp_path):
    environment = model.environment | FREE_PORTS | {"SPARRING_HOME": str(tmp_path / "home")}

    def sparring(*arguments, **options):
        command = (programs / "sparring", *arguments)
        return run(*command, cwd=tmp_path, environment=environment, **options)

    where = run(programs / "python", "-c", "import judge_service as j; print(j)", cwd=tmp_path)
    assert str(tmp_path) in where

    typed = "I am sorry. I have refunded the second charge.\n/done\n"
    score = json.loads(sparring("practice", "duplicate-charge", "--json", input=typed))
    assert score["criteria"][0]["evidence"]
    assert [request.kind for request in model.requests] == ["customer", "judge"]

    with subprocess.Popen(
        [programs / "sparring", "serve"],
        cwd=tmp_path,
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        text=True,
    ) as server:
        try:
            welcome = "".join(until("sparring practice", server.stdout))
            environment |= dict(re.findall(r"export (\w+)=(\S+)", welcome))
            studio = re.search(r"http://[\d.:]+", welcome)[0]
            script = re.search(r'<script[^>]* src="([^"]+)"', httpx2.get(studio).text)[1]
            assert httpx2.get(httpx2.URL(studio).join(script)).status_code == 200

            sparring("init")
            report = json.loads(sparring("simulate", "suite.yaml", "--json", "--html", "out.html"))
            assert report["gate"]["passed"]
            assert "Charged twice" in (tmp_path / "out.html").read_text()
        finally:
            server.terminate()


def until(text, lines):
    for line in lines:
        yield line
        if text in line:
            return
