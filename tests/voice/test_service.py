"""Voice runs and recordings, through the real services and models."""

import asyncio
import io
import json

import numpy as np
import pytest
import soundfile

from sparring.client import recordings
from sparring.contract.errors import Invalid
from tests.voice.service import (
    ANSWER,
    QUESTION,
    WORKSPACE,
    answers,
    spoken,
    start_voice_stack,
    voice_run,
)
from tests.voice.tones import silence, tone

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def stack(shared_model, tmp_path_factory):
    with start_voice_stack(tmp_path_factory.mktemp("voice"), shared_model) as stack:
        yield stack


@pytest.fixture
def http(stack):
    with stack.http(stack.key(workspace=WORKSPACE)) as http:
        yield http


def test_a_call_is_written_down_scored_and_recorded(stack, http):
    run = voice_run(stack, answers)
    assert (run["status"], run.get("error"), run["verdict"]) == ("completed", None, "pass")
    assert run["ttsProvider"] == "piper:en_US-ljspeech-medium"
    question, answer = run["transcript"]
    assert question["content"] == QUESTION
    assert "sorry" in answer["content"].lower()
    assert [turn["entry"] for turn in run["voiceTurns"]] == [2]

    audio = http.get(f"/api/v1/runs/{run['id']}/audio").raise_for_status()
    assert audio.headers["content-type"] == "audio/wav"
    recording = soundfile.info(io.BytesIO(audio.content))
    assert recording.channels == 2
    assert recording.duration > answer["endSeconds"]


async def drops(peer):
    await peer.line_begins()
    peer.request.transport.abort()


@pytest.mark.parametrize(
    ("behaves", "patience", "reason"),
    [(lambda peer: peer.line_ends(), 1, "silent for 1 s"), (drops, 300, "dropped")],
)
def test_a_failed_call_keeps_its_recording_until_it_is_deleted(
    stack, http, behaves, patience, reason
):
    failed = voice_run(stack, behaves, patience)
    assert (failed["status"], failed["error"]["stage"]) == ("failed", "agent")
    assert reason in failed["error"]["message"]
    assert failed["hasAudio"]
    assert "score" not in failed
    assert http.post(f"/api/v1/runs/{failed['id']}:score", json={}).is_client_error
    (kept,) = (stack.home / "recordings" / failed["id"]).iterdir()
    http.delete(f"/api/v1/runs/{failed['id']}").raise_for_status()
    assert not kept.exists()


def test_a_socket_must_be_on_the_workspaces_allow_list(stack):
    spec = {"socket": {"url": stack.http_url.replace("http", "ws")}, "sandboxed": True}
    with stack.http() as stranger:
        refused = stranger.post("/api/v1/agents", json={"id": "phone", "spec": spec})
    assert "not an allowed endpoint" in refused.json()["error"]["message"]


def test_the_command_line_scores_a_recording_by_the_channel_it_is_told(stack, tmp_path):
    question, answer = (asyncio.run(spoken(text)) for text in (QUESTION, ANSWER))
    left = np.concatenate([question, silence(1), answer * 0])
    right = np.concatenate([question * 0, silence(1), answer])
    soundfile.write(path := tmp_path / "call.wav", np.column_stack([left, right]), 16_000)
    checks = [{"said": "sorry"}, {"never_said": "where"}]
    criterion = {"id": "care", "name": "Care", "description": "Cares.", "checks": checks}
    (rubric := tmp_path / "rubric.json").write_text(json.dumps({"rubric": [criterion]}))
    for side, total in (("right", 100), ("left", 0)):
        done = stack.cli("score", path, "--agent", side, "--rubric", rubric, "--json")
        assert json.loads(done.stdout or "{}").get("overallScore") == total, done.stderr


async def test_mono_is_refused_and_the_agents_side_must_be_named(stack, tmp_path):
    soundfile.write(path := tmp_path / "call.wav", tone(1), 16_000)
    async with stack.async_client() as client:
        with pytest.raises(Invalid, match="is mono"):
            await recordings.transcribe(client.channel, path, "Left")
        with pytest.raises(Invalid, match="--agent left or right"):
            await recordings.transcribe(client.channel, path, None)


async def test_an_endless_recording_is_refused(stack, tmp_path):
    with (path := tmp_path / "call.wav").open("wb") as sparse:
        sparse.truncate(2**36)
    async with stack.async_client() as client:
        with pytest.raises(Invalid, match="over 256 MB"):
            await recordings.transcribe(client.channel, path, "left")
