import io
import json
import os
import re
import subprocess
import sys

import psutil
import pytest

from fake_model import customer_says
from sparring.cli.output import err
from sparring.cli.practice import read_line
from sparring.client import Client
from tests.support.stack import cli, eventually, files_holding


def test_practice_starts_its_own_services_and_ends_in_a_scorecard(model, tmp_path):
    model.answer_with(customer_says("[red]Fine\x1b[2J.", status="resolved"))
    environment = model.environment | {"SPARRING_HOME": str(tmp_path)}
    done = cli(
        "practice",
        "duplicate-charge",
        input="Refunded, Zanzibar.\n\nBye.\n",
        environment=environment,
    )
    assert done.returncode == 0, done.stderr
    assert "[red]Fine\ufffd[2J." in done.stdout
    assert "#2 agent: Refunded, Zanzibar." in done.stdout
    assert model.requests[-1].section("transcript")[-1]["text"] == "Bye."
    assert files_holding("Zanzibar", tmp_path) == []

    spend = json.loads(cli("usage", "--json", environment=environment).stdout)["spend"]
    assert {row["service"]: row["modelCalls"] for row in spend} == {"judge": 1, "simulator": 1}


def test_json_output_is_the_response_alone(stack):
    done = stack.cli("practice", "duplicate-charge", "--json", input="Hello.\n/done\n")
    assert json.loads(done.stdout)["objectiveMet"] is True
    listed = json.loads(stack.cli("scenarios", "--json").stdout)["scenarios"]
    assert len(listed) == 12
    assert not any(scenario["hiddenFacts"] for scenario in listed)


def test_a_rubric_that_could_not_be_scored_is_refused_before_any_typing(stack, model, tmp_path):
    (rubric := tmp_path / "qa.yaml").write_text(
        "policy: Be kind.\nrubric: [{id: refund, checks: [tool_called: refund]}]"
    )
    done = stack.cli("practice", "duplicate-charge", "--rubric", rubric, input="Hello.\n")
    assert (done.returncode, done.stdout, model.requests) == (2, "", [])
    assert "'refund' has a tool rule" in done.stderr
    assert "policy are the scenario's" in done.stderr


def test_half_a_character_does_not_end_a_conversation(monkeypatch):
    monkeypatch.setattr(sys, "stdin", io.TextIOWrapper(io.BytesIO(b"caf\xc3\nBye\n"), "utf-8"))
    assert [read_line(err) for _ in range(3)] == ["caf\ufffd", "Bye", None]


def test_an_unknown_scenario_is_bad_input(stack):
    done = stack.cli("practice", "nope")
    assert (done.returncode, done.stdout) == (2, "")
    assert "duplicate-charge" in done.stderr


def test_keys_are_created_listed_and_revoked(tmp_path):
    def keys(*arguments):
        return cli("keys", *arguments, environment={"SPARRING_HOME": str(tmp_path)})

    key = keys("create", "--workspace", "acme", "--role", "member", "--name", "Ana").stdout
    assert re.fullmatch(r"spr_\w+\n", key)
    assert keys("revoke", key.strip()).returncode == 0
    (listed,) = json.loads(keys("list", "--json").stdout)["keys"]
    assert (listed["workspace"], listed["name"], bool(listed["revokedAt"])) == ("acme", "Ana", True)
    assert files_holding(key.strip(), tmp_path) == []
    assert keys("create", "--role", "boss").returncode == 2
    assert keys("create", "--role", "member", "--name", "Ren\udce9").returncode == 2


def serving(environment):
    ports = ["--grpc-port", "0", "--http-port", "0", "--judge-port", "0"]
    return subprocess.Popen(
        [sys.executable, "-m", "sparring.cli", "serve", *ports],
        env=os.environ | environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.DEVNULL,
        text=True,
    )


@pytest.mark.slow
@pytest.mark.parametrize("proxied", ["false", "true"])
def test_behind_a_proxy_serve_prints_no_key_that_cannot_be_revoked(tmp_path, proxied):
    environment = {"SPARRING_HOME": str(tmp_path), "SPARRING_BEHIND_TLS_PROXY": proxied}
    cli("keys", "create", "--role", "owner", environment=environment)
    with serving(environment) as serve:
        try:
            link = next(line for line in serve.stdout if "Studio" in line)
        finally:
            serve.terminate()
    assert ("#key=" in link) is (proxied == "false")


def test_serve_prints_a_working_key_and_its_services_die_with_it(model, tmp_path):
    with serving(model.environment | {"SPARRING_HOME": str(tmp_path)}) as serve:
        try:
            exports = (line.split()[1].split("=")[1] for line in serve.stdout if "export" in line)
            with Client(next(exports), next(exports)) as client:
                practice = client.practice("duplicate-charge")
                practice.turn("Hello.")
                assert practice.score().criteria
            services = psutil.Process(serve.pid).children()
            assert len(services) == 2
        finally:
            serve.kill()
    eventually(lambda: all(map(has_ended, services)))


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


@pytest.mark.parametrize(
    ("environment", "cause"),
    [
        ({"SPARRING_RATE_READS": "lots"}, "SPARRING_RATE_READS"),
        ({"SPARRING_HOST": "0.0.0.0"}, "TLS"),
        ({"SPARRING_DATABASE_URL": "nonsense"}, "database URL"),
        ({"JUDGE_API_BASE_URL": "ftp://judge"}, "JUDGE_API_BASE_URL"),
    ],
)
def test_a_bad_setting_stops_the_service_with_its_name(environment, cause):
    done = cli("serve", "simulator", environment=environment)
    assert done.returncode == 2
    assert cause in done.stderr
    assert "Traceback" not in done.stderr


@pytest.mark.parametrize("options", [[], ["--json"]])
def test_a_closed_pipe_is_not_a_failed_gate(stack, options):
    reader, writer = os.pipe()
    os.close(reader)
    server = {"SPARRING_URL": str(stack.services.front.address), "SPARRING_API_KEY": stack.key()}
    with os.fdopen(writer, "w") as pipe:
        command = [sys.executable, "-m", "sparring.cli", "scenarios", *options]
        assert subprocess.run(command, env=os.environ | server, stdout=pipe).returncode == 3


def test_a_misspelt_finding_is_told_the_choices():
    done = cli("calls", "override", "c1", "timing=mised", "--note", "No.", environment={})
    assert done.returncode == 2
    assert "missed, not_applicable" in done.stderr
    assert "undecided" not in done.stderr


def test_local_says_that_it_passes_the_server_by(stack):
    done = stack.cli("score", "--local", "--rubric", "missing.yaml")
    assert "With --local, SPARRING_URL is not used" in done.stderr


def test_a_key_is_for_the_workspace_that_other_commands_use(tmp_path):
    environment = {"SPARRING_HOME": str(tmp_path), "SPARRING_WORKSPACE": "acme"}
    cli("keys", "create", "--role", "owner", environment=environment)
    assert '"workspace": "acme"' in cli("keys", "list", "--json", environment=environment).stdout
