"""A real voice run, with real speech both ways, heard in the page."""

import asyncio
from concurrent.futures import ThreadPoolExecutor

import pytest
from playwright.sync_api import expect

from tests.support.samples import SCENARIO
from tests.support.stack import start_stack
from tests.voice.tones import agent_that, serving

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def stack(shared_model, tmp_path_factory):
    shared_model.reset()
    own = {
        "SPARRING_AGENT_HOSTS": "heard=127.0.0.1:*",
        "SPARRING_WHISPER_MODEL": "openai/whisper-base",
    }
    with start_stack(tmp_path_factory.mktemp("heard"), shared_model.environment | own) as stack:
        yield stack


async def record_a_call(studio):
    from simulator_service.voice.synthesis import Piper  # Only slow tests have the extra.

    answer = await Piper("en_US-john-medium").say("I am sorry. I will send you a new one.", 16_000)

    async def answers(peer):
        await peer.line_ends()
        await peer.send(answer)

    async with serving(agent_that(answers, [])) as address:
        spec = {"socket": {"url": f"ws://{address}"}, "sandboxed": True}
        studio.post("agents", {"id": "phone", "kind": "voice_agent", "spec": spec})
        studio.post("scenarios", SCENARIO | {"openingLine": "Where is my parcel?", "maxTurns": 1})
        run = {"scenarioId": "lost-parcel", "targetId": "phone", "targetKind": "voice_agent"}
        return await asyncio.to_thread(studio.post, "runs", run | {"mode": "voice", "wait": True})


def test_a_recording_plays_beside_its_transcript(studio):
    studio.workspace = "heard"
    with ThreadPoolExecutor() as thread:  # This one's event loop is Playwright's.
        run = thread.submit(asyncio.run, record_a_call(studio)).result()
    assert run["hasAudio"], run.get("error")
    answer = run["transcript"][1]

    studio.sign_in()
    studio.follow("Runs", "A lost parcel")
    audio = studio.field("Recording")
    expect(audio).to_have_js_property("readyState", 4)
    assert audio.evaluate("audio => audio.duration") >= answer["endSeconds"] - 0.1
    expect(studio.page.locator("li.line.agent")).to_contain_text("Answered in")

    audio.evaluate("audio => audio.playbackRate = 0.1")  # So that a busy machine cannot miss it.
    studio.press("Play line 2")
    expect(studio.page.locator(".playing .bubble")).to_have_text([answer["content"]])
    expect(audio).to_have_js_property("paused", False)
    assert answer["startSeconds"] <= audio.evaluate("audio => audio.currentTime")
    studio.check("run-audio")
