import json

import pytest
from playwright.sync_api import expect

from fake_model import Answer, customer_says, judge_finds
from tests.support.stack import eventually, files_holding
from tests.web.studio import MARKUP, OPENING, SIZES, SORRY

pytestmark = pytest.mark.slow

REFUND = "I have refunded it. It takes 3 to 5 business days."


def test_a_whole_practice_reaches_its_scorecard_and_is_stored_nowhere_else(studio, model):
    page = studio.page
    model.answer_with(
        customer_says(
            "Fine, here it is.", mood="neutral", satisfaction=0.5, reveal=["card-digits"]
        ),
        customer_says("Thank you.", mood="pleased", satisfaction=0.9, status="resolved"),
    )
    studio.sign_in()
    studio.check("catalog")
    studio.field("Chat").check()
    studio.field("Easy").check()
    expect(page.locator(".tile h3")).to_have_text(["Charged twice this month"])

    studio.start()
    expect(page.get_by_role("group", name="Briefing")).to_contain_text("billing support at Lumen")
    studio.say(SORRY)
    studio.check("room")
    studio.say(REFUND)
    expect(page.get_by_role("img", name="Satisfaction")).to_have_accessible_name(
        "Satisfaction. Turn by turn: Frustrated, 25% satisfied; Neutral, 50% satisfied; "
        "Pleased, 90% satisfied."
    )
    expect(page.locator("#announcer")).to_contain_text("Dana Whitfield: Thank you.")
    studio.reply.fill("Goodbye, zebra-marker.")
    studio.press("Send and finish")

    # One of two facts was found, in a criterion that weighs 3 of 10.
    expect(page.locator(".ring")).to_have_text("85 out of 100")
    expect(page.locator(".verdict")).to_have_text("Pass")
    expect(studio.lines.last).to_have_text("Goodbye, zebra-marker.")
    studio.press("Show lines for Puts it right")
    expect(page.locator(".cited .bubble")).to_have_text([SORRY])
    expect(page.locator(".cited")).to_be_focused()
    studio.check("scorecard")
    studio.press("Back to the score")
    expect(studio.button("Show lines for Puts it right")).to_be_focused()
    assert files_holding("zebra-marker", studio.stack.home) == []

    studio.follow("Practice")
    expect(page.locator(".rows .result")).to_have_text("85Pass")
    studio.check("catalog-with-history")


def test_the_customers_words_show_before_the_turn_is_over(studio, model):
    studio.sign_in()
    studio.start()
    model.answer_with(customer_says("First words. " + "And then a good many more. " * 60))
    model.seconds_per_token = 0.2
    studio.send(SORRY)
    expect(studio.page.locator("div.line .bubble")).to_contain_text("First words.")
    expect(studio.lines).to_have_count(2)

    studio.follow("Practice")
    eventually(lambda: model.requests[-1].disconnected)


def test_a_reload_keeps_the_lines_and_the_draft_and_asks_again_for_an_answer_owed(studio, model):
    studio.sign_in()
    studio.start()
    model.answer_with(Answer(delay=600), customer_says("Here again."))
    studio.send(SORRY)
    eventually(lambda: model.requests)
    studio.reply.fill("Half a thought")
    studio.page.reload()
    expect(studio.lines).to_have_text([OPENING, SORRY, "Here again."])
    expect(studio.reply).to_have_value("Half a thought")


def test_a_retry_starts_before_the_line_and_keeps_the_first_attempt(studio, model):
    model.script = lambda request: request.kind == "judge" and judge_finds(request, met=False)
    studio.sign_in()
    studio.start()
    studio.say(SORRY)
    studio.say("Not my problem.")
    studio.finish()
    expect(studio.page.locator(".verdict")).to_have_text("Fail")

    model.reset()
    studio.press("Retry from here, line 4")
    expect(studio.reply).to_have_value("Not my problem.")
    expect(studio.lines).to_have_count(3)
    studio.say(REFUND)
    studio.finish()
    expect(studio.page.locator(".remark")).to_have_text(
        "Up 70 from your earlier try, which scored 0."
    )
    studio.follow("Practice")
    expect(studio.page.locator(".rows .result")).to_have_text(["70Pass", "0Fail"])


def test_a_practice_can_be_played_by_keyboard_alone(studio):
    keyboard = studio.page.keyboard
    studio.sign_in()
    expect(studio.heading("Practice")).to_be_focused()
    studio.button("Locked out and in a hurry").press("Enter")
    expect(studio.page.get_by_text("Greet the customer.")).to_be_visible()
    expect(studio.reply).to_be_focused()
    keyboard.type("Harbor Bank.")
    keyboard.press("Shift+Enter")
    keyboard.type("Hello.")
    keyboard.press("Enter")
    expect(studio.lines).to_have_count(2)
    assert studio.lines.first.text_content() == "Harbor Bank.\nHello."
    keyboard.press("Tab")
    keyboard.press("Enter")
    expect(studio.heading("Scorecard")).to_be_visible()
    expect(studio.heading("Locked out and in a hurry")).to_be_focused()


def test_on_a_phone_the_objective_the_mood_and_the_latest_line_stay_in_view(studio):
    page = studio.page
    page.set_viewport_size(SIZES["phone"])
    studio.sign_in("manager")
    expect(page.get_by_role("link", name="Trends")).to_be_in_viewport(ratio=1)
    studio.start()
    expect(page.get_by_role("group", name="Briefing")).to_be_in_viewport()
    for line in (SORRY, REFUND, "Is there anything else?"):
        studio.say(line)
    for part in (".objective", ".chart", "li.line:last-child", ".composer"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.95)
    studio.check("room-folded")

    page.set_viewport_size(SIZES["phone"])
    page.context.set_offline(True)
    studio.send("Hello?")
    page.get_by_text("Objective and briefing").click()
    for part in (".notice", ".composer"):
        expect(page.locator(part)).to_be_in_viewport(ratio=0.95)


def test_markup_stays_text(studio, model):
    def script(request):
        if request.kind == "customer":
            return customer_says(MARKUP)
        answer = json.loads(judge_finds(request).text)
        findings = [finding | {"note": MARKUP} for finding in answer["findings"]]
        return Answer(json.dumps(answer | {"findings": findings, "strengths": [MARKUP]}))

    model.script = script
    studio.sign_in(name=MARKUP)
    studio.start()
    studio.say(MARKUP + "W" * 300)
    studio.finish()
    expect(studio.lines).to_have_text([OPENING, MARKUP + "W" * 300, MARKUP])
    expect(studio.page.locator(".coaching li").last).to_have_text(MARKUP)
    expect(studio.page.locator("body script, main img, .bubble b")).to_have_count(0)
    expect(studio.page).to_have_title("Charged twice this month · Sparring")
    studio.check("markup")
