"""A real voice run, with real speech both ways, heard in the page."""

import re

import pytest
from playwright.sync_api import expect

from tests.voice.service import WORKSPACE, answers, start_voice_stack, voice_run

pytestmark = pytest.mark.slow


@pytest.fixture(scope="module")
def stack(shared_model, tmp_path_factory):
    with start_voice_stack(tmp_path_factory.mktemp("heard"), shared_model) as stack:
        yield stack


def test_a_recording_plays_beside_its_transcript(studio):
    studio.workspace = WORKSPACE
    run = voice_run(studio.stack, answers)
    assert run["hasAudio"], run.get("error")
    answer = run["transcript"][1]

    studio.sign_in()
    studio.follow("Runs", "A lost parcel")
    audio = studio.field("Recording")
    expect(audio).to_have_js_property("readyState", 4)
    assert audio.evaluate("audio => audio.duration") >= answer["endSeconds"] - 0.1
    # A simulator that stalled has no delay to show, rather than a wrong one.
    delays = [turn for turn in run["voiceTurns"] if "responseDelaySeconds" in turn]
    expect(studio.page.get_by_text(re.compile("Answered in|Cut in"))).to_have_count(len(delays))

    audio.evaluate("audio => audio.playbackRate = 0.1")  # So that a busy machine cannot miss it.
    studio.press("Play line 2")
    expect(studio.page.locator(".playing .bubble")).to_have_text([answer["content"]])
    expect(audio).to_have_js_property("paused", False)
    assert answer["startSeconds"] <= audio.evaluate("audio => audio.currentTime")
    studio.check("run-audio")
