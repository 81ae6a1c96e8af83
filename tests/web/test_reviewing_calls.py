import re

import pytest
from playwright.sync_api import expect

from fake_model import judge_finds
from tests.support.samples import RUBRIC, SCENARIO, TRANSCRIPT
from tests.web.studio import MARKUP

pytestmark = pytest.mark.slow

TONE = {"id": "tone", "name": "Tone", "weight": 4, "description": "The agent is warm."}


def store_call(studio, call_id, agent="Ana", day=4, transcript=TRANSCRIPT):
    scoring = {
        "transcript": transcript,
        "rubric": [*RUBRIC, TONE],
        "objective": SCENARIO["objective"],
    }
    call = {"callId": call_id, "agent": agent, "startedAt": f"2026-05-{day:02}T10:00:00Z"}
    studio.post("calls", call | {"labels": {"team": "north"}, "scoreRequest": scoring})


def test_a_score_is_appealed_overridden_and_acknowledged(studio):
    page, call_id = studio.page, "north/7?a#b"
    tool = {"role": "agent", "toolCalls": [{"name": "resend", "arguments": {"note": MARKUP}}]}
    store_call(
        studio, call_id, transcript=[*TRANSCRIPT, tool, {"role": "customer", "content": MARKUP}]
    )
    studio.sign_in("manager", "Mo")
    studio.follow("Calls", call_id)
    expect(studio.lines.last).to_have_text(MARKUP)
    studio.field("Appeal").check()
    studio.field("Note (optional)").fill("No date was given.")
    page.reload()
    studio.press("Save the review")
    expect(page.locator(".reviews li")).to_have_text([re.compile("AppealedMo.*No date was given.")])

    studio.field("Override").check()
    studio.press("Save the review")
    expect(studio.alert).to_contain_text("Change at least one finding")
    studio.field("The agent gives a date.").select_option("missed")
    studio.field("Rating").select_option("fair")
    studio.check("call-override")
    studio.press("Save the review")
    # (1 × 100 + 3 × 50 + 4 × 50) / 8 is 56.25.
    expect(page.locator(".ring")).to_have_text("56 out of 100")
    expect(page.locator(".remark")).to_contain_text("The judge gave 100, pass.")
    studio.press("Save the review")
    expect(page.locator(".reviews .badge")).to_have_text(["Appealed", "Overridden", "Acknowledged"])
    studio.check("call")
    studio.follow("See the original")
    expect(page.locator(".ring")).to_have_text("100 out of 100")


def test_calls_are_filtered_and_an_agents_trend_stands_beside_the_teams(studio, model):
    page = studio.page
    for agent, day, met in [
        ("Ana", 4, False),
        ("Ben", 5, True),
        ("Ana", 11, True),
        ("Ben", 19, True),
    ]:
        model.script = lambda request, met=met: judge_finds(request, met=met)
        store_call(studio, f"{agent}-{day}", agent, day)
    studio.sign_in("manager")
    studio.follow("Calls")
    expect(page.get_by_role("rowheader")).to_have_count(4)
    studio.check("calls")
    studio.field("Verdict").select_option("fail")
    page.reload()
    expect(page.get_by_role("rowheader")).to_contain_text(["Ana-4"])
    expect(page.get_by_role("rowheader")).to_have_count(1)

    studio.follow("Trends")
    expect(page.get_by_role("rowheader")).to_have_text(["Ben", "Ana"])
    studio.field("Agent").select_option("Ana")
    expect(page.get_by_role("img", name="Tone")).to_have_accessible_name(
        "Tone. Team: 4 May 2026, 50 over 2 calls; 11 May 2026, 100 over 1 call; "
        "18 May 2026, 100 over 1 call. "
        "Ana: 4 May 2026, 0 over 1 call; 11 May 2026, 100 over 1 call."
    )
    studio.check("trends")


def test_a_long_list_comes_a_page_at_a_time(studio):
    for number in range(3):
        store_call(studio, f"call-{number}", day=number + 1)
    studio.sign_in("manager")
    studio.page.goto(f"{studio.stack.http_url}/#/calls?pageSize=2")
    studio.press("Show more")
    expect(studio.page.get_by_role("rowheader")).to_contain_text(["call-2", "call-1", "call-0"])
    expect(studio.button("Show more")).to_have_count(0)
