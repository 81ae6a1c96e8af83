"""Each language's example, built and run against the real services."""

import json
import re
import tomllib

import pytest

from fake_model.answers import CUSTOMER_LINE
from tests.packaging.installing import ROOT, UV, build_wheel, install, run

CLIENTS = ROOT / "clients"
BUILD_AND_RUN = {
    "go": "go vet ./... && go run ./examples/tour",
    "java": "mvn --batch-mode --quiet test-compile exec:exec",
    "typescript": "npm ci --silent --no-audit --no-fund && npm run --silent example",
}


@pytest.fixture
def remote(stack):
    return {"SPARRING_URL": stack.url, "SPARRING_API_KEY": stack.key("developer")}


def assert_toured(output, model):
    # Maven prints a colour code before the first line.
    said = dict(re.findall(r"^(?:\x1b\[0m)*(\w+): (.*)", output, re.M))
    assert said["customer"] == CUSTOMER_LINE
    assert 0 < int(said["score"]) <= 100
    assert said["result"].startswith("duplicate-charge passed=")
    assert "passed" in said["gate"]
    assert said["error"] == "VALIDATION_ERROR"
    assert said["field"] == "transcript[0].role: value is required"
    assert [request.kind for request in model.requests].count("judge") == 2


@pytest.mark.slow
@pytest.mark.parametrize("language", BUILD_AND_RUN)
def test_the_example_practises_scores_simulates_and_reads_an_error(language, remote, model):
    output = run("sh", "-c", BUILD_AND_RUN[language], cwd=CLIENTS / language, environment=remote)
    assert_toured(output, model)


@pytest.mark.slow
def test_the_python_client_installs_alone_and_the_command_is_an_extra(remote, model, tmp_path):
    def call(program, *arguments, **options):
        return run(programs / program, *arguments, cwd=tmp_path, environment=remote, **options)

    wheel = build_wheel(CLIENTS / "python", tmp_path)
    programs = install(wheel, tmp_path)
    listed = run(UV, "pip", "list", "--format=json", "--python", programs / "python", cwd=tmp_path)
    assert {package["name"] for package in json.loads(listed)} <= {
        "googleapis-common-protos",
        "grpcio",
        "protobuf",
        "sparring-client",
        "typing-extensions",
    }
    assert_toured(call("python", CLIENTS / "python/examples/tour.py"), model)
    assert "[cli]" in call("sparring", "scenarios", exits=2)

    install(f"{wheel}[cli]", tmp_path)
    call("python", "-c", IMPORT_ALL_BUT_THE_OPERATORS_COMMANDS)
    call("sparring", "init")
    assert json.loads(call("sparring", "simulate", "suite.yaml", "--json"))["gate"]["passed"]
    assert "only the client is installed" in call("sparring", "serve", exits=2)


IMPORT_ALL_BUT_THE_OPERATORS_COMMANDS = """
import importlib, pkgutil, sparring
for module in pkgutil.walk_packages(sparring.__path__, "sparring."):
    if ".operator." not in module.name and not module.name.endswith("__main__"):
        importlib.import_module(module.name)
"""


def test_the_python_client_asks_for_the_versions_that_the_whole_does():
    whole, client = (
        tomllib.loads((folder / "pyproject.toml").read_text())["project"]
        for folder in (ROOT, CLIENTS / "python")
    )
    needed = {*client["dependencies"], *client["optional-dependencies"]["cli"]}
    assert needed - set(whole["dependencies"]) == set()
    assert client["version"] == whole["version"]


def test_the_npm_lock_file_ties_nobody_to_a_registry():
    packages = json.loads((CLIENTS / "typescript/package-lock.json").read_text())["packages"]
    assert [name for name, package in packages.items() if "resolved" in package] == []
