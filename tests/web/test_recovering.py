"""Practice loses nothing when something goes wrong."""

import pytest
from playwright.sync_api import expect

from fake_model import Answer
from tests.runs.ports import reserved_port
from tests.support.stack import start_stack
from tests.web.studio import OPENING, SORRY

pytestmark = pytest.mark.slow


def test_a_turn_that_fails_midway_is_discarded_and_the_line_is_kept(studio, model):
    studio.sign_in()
    studio.start()
    cut = '{"reveal": [], "message": "Half of an answer. And the start of some'
    model.script = lambda _: Answer(cut, stream_error="invalid_request_error")
    studio.send(SORRY)
    expect(studio.alert).to_contain_text("Try again")
    expect(studio.page.get_by_text("Half of an answer")).to_have_count(0)
    studio.check("turn-failed")

    studio.press("Edit my last line")
    expect(studio.reply).to_have_value(SORRY)
    expect(studio.lines).to_have_text([OPENING])


def test_with_no_connection_the_page_says_so_and_carries_on_afterwards(studio):
    studio.sign_in()
    studio.start()
    studio.page.context.set_offline(True)
    studio.send(SORRY)
    expect(studio.alert).to_contain_text("Check your connection")
    studio.page.context.set_offline(False)
    studio.press("Try again")
    expect(studio.lines).to_have_count(3)


@pytest.fixture
def restartable(model, tmp_path):
    """Starts both services, at the same address each time."""
    with reserved_port() as port:
        yield lambda: start_stack(tmp_path, model.environment | {"SPARRING_HTTP_PORT": str(port)})


def test_with_the_judge_down_the_conversation_is_kept_and_scored_later(studio, restartable):
    with restartable() as stack:
        studio.stack = stack
        studio.sign_in()
        studio.start()
        stack.services.judge.close()
        studio.say(SORRY)
        studio.press("Finish and score")
        expect(studio.alert).to_contain_text("The judge, or its database, cannot be reached.")
        expect(studio.alert).to_contain_text("Nothing is lost. Try again")
        expect(studio.lines).to_have_count(3)
        studio.check("judge-down")

    with restartable():
        studio.press("Try again")
        expect(studio.heading("Scorecard")).to_be_visible()


def test_two_tabs_share_one_attempt_without_losing_a_line(studio):
    studio.sign_in()
    studio.start()
    other = studio.page.context.new_page()
    other.goto(studio.page.url)
    expect(other.locator("li.line")).to_have_count(1)
    studio.say(SORRY)
    expect(other.locator("li.line")).to_have_count(3)
    other.get_by_label("Your reply").fill("From the other tab")
    expect(studio.reply).to_have_value("From the other tab")
    expect(studio.lines).to_have_count(3)


def test_when_storage_is_full_the_page_warns_and_plays_on(studio):
    studio.sign_in()
    studio.page.evaluate("""() => {
        for (let size = 2 ** 22, name = 0; size >= 1; name++) {
            try { localStorage.setItem(name, "x".repeat(size)); } catch { size /= 2; }
        }
    }""")
    studio.start()
    studio.say(SORRY)
    expect(studio.alert).to_contain_text("Export what you need")
    assert SORRY in studio.download("Export").path().read_text()
