"""Real speech both ways: runs against the example agent, made all at once through `CreateRun`."""

import asyncio
import json
import re
import shutil
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import pytest
import yaml

from tests.support.stack import eventually, free_port, start_stack
from tests.voice.tones import agent_that, serving

pytestmark = pytest.mark.slow

EXAMPLE = Path(__file__).parents[2] / "examples" / "voice_agent"
AGENTS_EARS = "openai/whisper-base"
PLANTED = 6
YIELDS, TALKS_THROUGH = f"/twilio?delay={PLANTED}", "/pcm?talk_through"


@contextmanager
def example_agent(log):
    port = free_port()
    command = [
        sys.executable,
        "-u",
        EXAMPLE / "agent.py",
        f"--port={port}",
        f"--whisper={AGENTS_EARS}",
    ]
    with log.open("w") as output, subprocess.Popen(command, stdout=output) as process:
        try:
            eventually(lambda: "Running on" in log.read_text() or process.poll(), seconds=400)
            yield f"ws://127.0.0.1:{port}"
        finally:
            process.kill()


@pytest.fixture(scope="module")
def stack(shared_model, tmp_path_factory):
    shared_model.reset()
    own = {"SPARRING_AGENT_HOSTS": "allowed=127.0.0.1:*"}
    with start_stack(tmp_path_factory.mktemp("voice"), shared_model.environment | own) as stack:
        yield stack


@pytest.fixture(scope="module")
def http(stack):
    with stack.http(stack.key(workspace="allowed")) as http:
        http.timeout = 500
        scenario = yaml.safe_load((EXAMPLE / "scenario.yaml").read_text())
        http.post("/api/v1/scenarios", json=scenario).raise_for_status()
        yield http


def register(http, url, **spec):
    socket = {"url": url, "dialect": "twilio" if "/twilio" in url else "pcm"}
    spec |= {"socket": socket, "sandboxed": True}
    name = re.sub(r"\W", "", url)
    return http.post("/api/v1/agents", json={"id": name, "kind": "voice_agent", "spec": spec})


def run(http, url, **spec):
    request = {
        "scenarioId": "charged-twice-by-phone",
        "targetId": register(http, url, **spec).raise_for_status().json()["id"],
        "targetKind": "voice_agent",
        "mode": "voice",
        "wait": True,
    }
    return http.post("/api/v1/runs", json=request).raise_for_status().json()


@pytest.fixture(scope="module")
def agent_log(tmp_path_factory):
    return tmp_path_factory.mktemp("agent") / "log"


@pytest.fixture(scope="module")
def runs(http, agent_log):
    paths = [YIELDS, TALKS_THROUGH]
    with example_agent(agent_log) as base, ThreadPoolExecutor() as pool:
        played = pool.map(lambda path: run(http, base + path, timeoutSeconds=200), paths)
        return dict(zip(paths, played, strict=True))


@pytest.fixture(scope="module")
def recording(http, runs, tmp_path_factory):
    response = http.get(f"/api/v1/runs/{runs[YIELDS]['id']}/audio").raise_for_status()
    assert response.headers["content-type"] == "audio/wav"
    path = tmp_path_factory.mktemp("recording") / "call.wav"
    path.write_bytes(response.content)
    return path


def said_by(role, transcript):
    return " ".join(each["content"] for each in transcript if each["role"] == role).lower()


@pytest.mark.parametrize("path", [YIELDS, TALKS_THROUGH])
def test_each_side_understands_the_other_and_the_call_is_scored(runs, path):
    run = runs[path]
    assert (run["status"], run.get("error"), run["verdict"]) == ("completed", None, "pass")
    # The agent says these only if it has recognised "twice", and then "when".
    assert re.search("sorry.*business days", said_by("agent", run["transcript"]))
    assert run["ttsProvider"] == "piper:en_US-ljspeech-medium"


def test_a_planted_delay_is_measured_within_100_ms(runs, agent_log):
    # On a busy machine the agent may be later than it was told to be, so its own clock decides.
    waits = re.findall(rf"^{re.escape(YIELDS)} said after (\S+)", agent_log.read_text(), re.M)
    measured = [turn.get("responseDelaySeconds") for turn in runs[YIELDS]["voiceTurns"]]
    pairs = [(ours, float(its)) for ours, its in zip(measured, waits, strict=True) if ours]
    assert pairs
    for ours, its in pairs:
        assert ours == pytest.approx(its, abs=0.1)
        assert ours > PLANTED - 0.1


def test_an_agent_that_yields_is_told_from_one_that_talks_through(runs):
    yielding, stubborn = (runs[path]["voiceTurns"][0] for path in (YIELDS, TALKS_THROUGH))
    assert (yielding["yielded"], stubborn["yielded"]) == (True, False)
    assert yielding["overlapSeconds"] < stubborn["overlapSeconds"]
    assert "refunded" not in said_by("agent", runs[YIELDS]["transcript"])
    assert "refunded" in said_by("agent", runs[TALKS_THROUGH]["transcript"])


def test_the_recording_plays_in_a_browser(recording, runs):
    from playwright.sync_api import sync_playwright

    from tests.web.conftest import _QUIET

    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=shutil.which("chromium"), args=_QUIET)
        page = browser.new_page()
        page.goto(recording.as_uri())
        page.evaluate("Object.assign(document.querySelector('video'), {muted: true}).play()")
        page.wait_for_function("document.querySelector('video').currentTime > 0.2")
        seconds = page.evaluate("document.querySelector('video').duration")
    assert seconds > runs[YIELDS]["transcript"][-1]["endSeconds"]


def test_the_command_line_scores_a_recording_by_the_channel_it_is_told(stack, recording, tmp_path):
    checks = [{"said": "business days"}, {"never_said": "this month"}]
    criterion = {"id": "refund", "name": "Refund", "description": "Refunds.", "checks": checks}
    (rubric := tmp_path / "rubric.json").write_text(json.dumps({"rubric": [criterion]}))
    for side, total in (("right", 100), ("left", 0)):
        done = stack.cli("score", recording, "--agent", side, "--rubric", rubric, "--json")
        assert json.loads(done.stdout or "{}").get("overallScore") == total, done.stderr


def test_a_socket_that_is_silent_or_drops_ends_the_run_with_the_reason(stack, http):
    async def silent(peer):
        await peer.line_ends()

    async def drops(peer):
        await peer.line_begins()
        peer.request.transport.abort()

    async def played(behaves):
        async with serving(agent_that(behaves, [])) as address:
            return await asyncio.to_thread(run, http, f"ws://{address}/", timeoutSeconds=2)

    for behaves, reason in ((silent, "silent for 2 s"), (drops, "dropped")):
        failed = asyncio.run(played(behaves))
        assert (failed["status"], failed["error"]["stage"]) == ("failed", "agent")
        assert reason in failed["error"]["message"]
        assert failed["hasAudio"]
        assert "score" not in failed
        assert http.post(f"/api/v1/runs/{failed['id']}:score", json={}).is_client_error
        (kept,) = (stack.home / "recordings" / failed["id"]).iterdir()
        http.delete(f"/api/v1/runs/{failed['id']}").raise_for_status()
        assert not kept.exists()


def test_a_socket_must_be_on_the_workspaces_allow_list(stack):
    with stack.http() as stranger:
        refused = register(stranger, f"ws://127.0.0.1:{free_port()}/pcm")
    assert "not an allowed endpoint" in refused.json()["error"]["message"]
