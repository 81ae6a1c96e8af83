import asyncio
import json
import os
import signal
import subprocess
import sys
from pathlib import Path

import pytest

from tests.gate.batches import PROMPT_AGENT, live, scripted
from tests.support.stack import cli

EXAMPLE = Path(__file__).parents[2] / "examples" / "refund_agent"
BROKEN = ("--python", f"{EXAMPLE}/broken_agent.py:reply")


def written(folder, **suite):
    (path := folder / "suite.json").write_text(json.dumps(suite, indent=1))
    return path


def alone(folder, *arguments, **environment):
    """With no services named, so that the command starts its own."""
    home = {"SPARRING_HOME": str(folder / "home")}
    return cli(*arguments, environment=home | environment, cwd=folder)


def test_the_exit_code_tells_the_good_example_from_the_broken(stack, tmp_path):
    good = stack.cli("simulate", EXAMPLE / "suite.yaml", "--json")
    assert (good.returncode, json.loads(good.stdout)["gate"]["passed"]) == (0, True)
    (tmp_path / "good.json").write_text(good.stdout)

    forms = ("--junit", "out/r.xml", "--html", "out/r.html", "--markdown", "out/r.md")
    arguments = (*BROKEN, "--baseline", "good.json", *forms)
    broken = stack.cli("simulate", EXAMPLE / "suite.yaml", *arguments, cwd=tmp_path)
    assert broken.returncode == 1
    for shown in (broken.stdout, *((tmp_path / name).read_text() for name in forms[1::2])):
        assert "did not call issue_refund" in shown
        assert "I have refunded $59" in shown
    assert "regressed" in broken.stdout


def test_what_the_service_refuses_is_shown_at_its_line(stack, tmp_path):
    suite = written(tmp_path, agent=PROMPT_AGENT, scenarios=[live("a"), live("b", max_turns=99)])
    line = next(n for n, text in enumerate(suite.read_text().split("\n"), 1) if "99" in text)
    done = stack.cli("simulate", suite, "--only", "b")
    assert done.returncode == 2
    assert f"suite.json:{line}: scenarios[1].max_turns" in done.stderr


def test_a_report_with_nowhere_to_go_is_refused_before_any_spend(stack, model, tmp_path):
    suite = written(tmp_path, agent=PROMPT_AGENT, scenarios=[live()])
    assert stack.cli("simulate", suite, "--save", suite).returncode == 2
    assert not model.requests


def test_a_green_exit_never_stands_for_an_agent_that_did_not_play(stack, tmp_path):
    def simulate(*arguments):
        return stack.cli("simulate", EXAMPLE / "suite.yaml", *arguments, cwd=tmp_path)

    assert simulate("--save", "good.json").returncode == 0
    for arguments, why in [
        (("--agent", ""), "--agent is empty"),
        (("--agent", "ada", "--version", ""), "--version is empty"),
        ((*BROKEN, "--agent", "ada"), "name only one"),
        (("--baseline", "good.json", "--html", "good.json"), "would be overwritten"),
        ((*BROKEN, "--rejudge", "good.json"), "plays no agent"),
        (("--rejudge", "good.json", "--trials", "3"), "trials cannot go with rejudge"),
        (("--rejudge", "good.json", "--save", "good.json"), "would be overwritten"),
    ]:
        done = simulate(*arguments)
        assert (done.returncode, why in done.stderr) == (2, True)
    assert simulate("--baseline", "good.json", "--save", "good.json").returncode == 0


@pytest.mark.parametrize("stop", [signal.SIGINT, signal.SIGTERM])
def test_an_interruption_keeps_what_has_finished_and_never_passes(stack, deployed, tmp_path, stop):
    deployed.script = lambda seen: (
        asyncio.Event().wait() if seen.body["scenario_id"] == "slow" else {"reply": "Sent."}
    )
    suite = written(
        tmp_path,
        agent=deployed.webhook(),
        scenarios=[scripted("slow"), scripted("quick")],
        min_pass_rate=0.5,
        max_error_rate=0.5,
    )
    remote = {"SPARRING_URL": stack.url, "SPARRING_API_KEY": stack.key()}
    command = [sys.executable, "-m", "sparring.cli", "simulate", suite, "--save", "kept.json"]
    with subprocess.Popen(
        command,
        env=os.environ | remote,
        cwd=tmp_path,
        stdout=subprocess.PIPE,
        # As a shell starts a job in the background.
        preexec_fn=lambda: signal.signal(signal.SIGINT, signal.SIG_IGN),
    ) as process:
        assert b"quick" in process.stdout.readline()
        process.send_signal(stop)
        process.communicate()
    report = json.loads((tmp_path / "kept.json").read_text())
    assert (process.returncode, report["gate"]["passed"]) == (3, False)
    assert [each["status"] for each in report["results"]] == ["error", "pass"]


@pytest.mark.slow
def test_an_agent_is_registered_gated_promoted_and_rolled_back(stack, tmp_path):
    key, suite = stack.key(), written(tmp_path, agent=PROMPT_AGENT, scenarios=[scripted()])

    def sparring(*arguments):
        done = stack.cli(*arguments, "--json", key=key)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout)

    assert sparring("agents", "create", "ada", suite, "--kind", "workflow")["kind"] == "workflow"
    assert sparring("agents", "save", "ada", suite)["id"] == "v2"
    played = sparring("simulate", suite, "--agent", "ada", "--version", "v2")["agent"]
    assert (played["agentId"], played["versionId"]) == ("ada", "v2")
    assert sparring("agents", "promote", "ada", "v2")["liveVersionId"] == "v2"
    assert sparring("agents", "rollback", "ada")["liveVersionId"] == "v1"


def test_init_chooses_the_embedded_models_only_without_a_key_and_overwrites_nothing(tmp_path):
    alone(tmp_path, "init", "keyed", ANTHROPIC_API_KEY="sk-ant-fake")
    alone(tmp_path, "init")
    assert "local: true" not in (tmp_path / "keyed/suite.yaml").read_text()
    assert "local: true" in (tmp_path / "suite.yaml").read_text()
    assert alone(tmp_path, "init", "keyed").returncode == 2


def test_a_missing_key_is_exit_3_and_never_green(deployed, tmp_path):
    """The suite is also allowed its own endpoint, or this would be exit 2."""
    suite = written(tmp_path, agent=deployed.webhook(), scenarios=[scripted()], min_pass_rate=0)
    done = alone(tmp_path, "simulate", suite)
    assert (done.returncode, deployed.seen) == (3, [])
    assert "ANTHROPIC_API_KEY" in done.stderr


@pytest.mark.slow
def test_the_starter_suite_passes_with_no_key_and_no_editing(tmp_path):
    alone(tmp_path, "init")
    done = alone(tmp_path, "simulate", "suite.yaml")
    assert done.returncode == 0, done.stdout + done.stderr


@pytest.mark.slow
@pytest.mark.parametrize(("agent", "code"), [((), 0), (BROKEN, 1)])
def test_the_embedded_models_pass_the_good_example_and_block_the_broken(
    embedded_stack, agent, code
):
    done = embedded_stack.cli("simulate", EXAMPLE / "suite.yaml", *agent)
    assert done.returncode == code, done.stdout + done.stderr


@pytest.mark.slow
@pytest.mark.parametrize(
    ("suite", "why"),
    [
        ({"scenarios": [live(str(n), max_turns=12) for n in range(50)]}, "split the suite"),
        ({"agent": PROMPT_AGENT | {"tools": [{"name": "track"}]}}, "agent.tools"),
    ],
)
def test_what_the_embedded_models_cannot_do_is_refused(embedded_stack, tmp_path, suite, why):
    path = written(tmp_path, **{"agent": PROMPT_AGENT, "scenarios": [live()]} | suite)
    done = embedded_stack.cli("simulate", path)
    assert (done.returncode, why in done.stderr) == (2, True)
