import pytest
from playwright.sync_api import expect

from fake_model import Answer, customer_says
from tests.support.samples import SCENARIO

pytestmark = pytest.mark.slow

REFUSAL = Answer("No.", status=400)


def begin_assessment(studio):
    studio.post("scenarios", SCENARIO | {"openingLine": "Where is my parcel?"})
    studio.sign_in()
    studio.follow("Scenarios", "Take as an assessment")
    studio.press("Start the assessment")
    expect(studio.lines).to_have_text(["Where is my parcel?"])


def test_an_assessment_is_played_scored_and_shown_to_a_manager(studio):
    begin_assessment(studio)
    studio.say("I am sorry. A new one comes on Friday.")
    studio.reply.fill("Half a thought")
    studio.page.reload()
    expect(studio.lines).to_have_count(3)
    expect(studio.reply).to_have_value("Half a thought")
    studio.check("assessment")
    studio.press("Send and finish")
    expect(studio.page.locator(".verdict")).to_have_text("Pass")
    expect(studio.lines.last).to_have_text("Half a thought")
    studio.follow("Assessments")
    expect(studio.page.get_by_role("row").last).to_contain_text("1 of 1 attempt passed")
    studio.check("assessments-member")

    studio.sign_in("manager", "Mo")
    studio.follow("Assessments", "Assign or take an assessment")
    studio.field("Scenario").select_option("duplicate-charge")
    studio.field("Who takes it").fill("Ben")
    studio.check("assessment-form")
    studio.press("Start the assessment")
    expect(studio.page.get_by_text("Waiting for Ben")).to_be_visible()
    studio.follow("Assessments")
    expect(studio.page.get_by_role("rowheader")).to_have_text(["Amara Osei", "Ben"])
    expect(studio.page.get_by_role("row", name="Amara")).to_contain_text("100Pass")
    expect(studio.page.get_by_role("row", name="Ben")).to_contain_text("Not taken")
    studio.check("assessments-manager")
    assert "Amara Osei" in studio.download("Export CSV").path().read_text()

    studio.sign_in(name="Ben")
    studio.follow("Assessments")
    studio.page.get_by_role("region", name="Waiting for you").get_by_role("link").click()
    studio.reply.fill("Never sent")
    studio.press("Stop the run", "Stop")
    expect(studio.page.get_by_role("region", name="Your unsent line")).to_contain_text("Never sent")


def test_a_failed_turn_keeps_the_line_and_a_lost_answer_does_not_say_it_twice(studio, model):
    begin_assessment(studio)
    model.script = lambda _: REFUSAL
    studio.send("I am sorry.")
    expect(studio.alert).to_be_visible()
    expect(studio.reply).to_have_value("I am sorry.")
    expect(studio.lines).to_have_count(1)

    def lose_the_answer(route):
        route.fetch()
        route.abort()

    model.reset()
    studio.page.route("**/turns", lose_the_answer)
    studio.press("Send")
    expect(studio.lines).to_have_count(3)
    expect(studio.reply).to_be_editable()
    expect(studio.reply).to_have_value("")
    expect(studio.alert).to_have_count(0)


def test_a_run_that_the_judge_failed_on_is_scored_later(studio, model):
    begin_assessment(studio)
    studio.say("I am sorry.")
    model.script = lambda _: REFUSAL
    studio.press("Finish and score")
    expect(studio.alert).to_contain_text("it can still be scored")
    studio.check("run-unscored")
    model.reset()
    studio.press("Score it now")
    expect(studio.page.locator(".verdict")).to_have_text("Pass")


def test_an_agents_run_is_started_watched_stopped_and_deleted(studio, model):
    studio.sign_in("owner")
    studio.follow("Runs", "Start a run")
    expect(studio.page.get_by_text("This workspace has no agent yet")).to_be_visible()
    studio.post("agents", {"id": "billing", "kind": "workflow", "spec": {"prompt": "Be kind."}})
    studio.page.reload()
    studio.field("Scenario").select_option("duplicate-charge")
    studio.field("Voice").check()
    studio.press("Start the run")
    expect(studio.page.locator(".field-error")).to_contain_text("Voice needs a flow")
    studio.page.get_by_text("For this run only").click()
    studio.check("run-form")

    model.answer_with(Answer("Let me look.", delay=1), customer_says("Well?"), Answer(delay=600))
    studio.field("Text").check()
    studio.press("Start the run")
    expect(studio.lines).to_contain_text(["You charged me", "Let me look.", "Well?"])
    studio.check("run-live")
    studio.press("Stop the run", "Stop")
    expect(studio.heading("Stopped")).to_be_visible()

    model.answer_with(Answer("Refunded."), customer_says("Thanks.", status="resolved"))
    run = {"scenarioId": "damaged-order", "targetId": "billing", "targetKind": "workflow"}
    studio.post("runs", run | {"mode": "text", "wait": True})
    studio.follow("Runs")
    rows = studio.page.get_by_role("rowheader")
    expect(rows).to_have_text(["It arrived broken", "Charged twice this month"])
    studio.check("runs")
    studio.field("Status").select_option("cancelled")
    expect(rows).to_have_text(["Charged twice this month"])
    studio.follow("Charged twice this month")
    studio.press("Delete")
    studio.page.get_by_role("dialog").get_by_role("button", name="Delete").click()
    expect(rows).to_have_text(["It arrived broken"])
