import json

import pytest
from playwright.sync_api import expect

from sparring.readers import read
from tests.support.samples import SCENARIO, TRANSCRIPT

pytestmark = pytest.mark.slow


def import_file(studio, data):
    with studio.page.expect_file_chooser() as chooser:
        studio.press("Import")
    chooser.value.set_files({"name": "talk.json", "mimeType": "application/json", "buffer": data})


def test_an_export_carries_on_for_someone_else_and_reads_as_a_transcript(studio, tmp_path):
    studio.sign_in()
    studio.start()
    studio.say("Désolé. 申し訳ありません。")
    studio.finish()
    said = studio.lines.all_text_contents()
    file = tmp_path / "practice.json"
    studio.download("Export").save_as(file)
    (conversation,) = read(file)
    assert [entry.content for entry in conversation.transcript] == said

    studio.sign_in(name="Ben")
    import_file(studio, file.read_bytes())
    expect(studio.lines).to_have_text(said)
    expect(studio.page.locator(".chart circle")).to_have_count(2)
    expect(studio.heading("Scorecard")).to_have_count(0)
    studio.say("And now?")


def test_a_bare_transcript_is_imported_under_a_scenario_of_the_users_choice(studio):
    studio.sign_in()
    shouted = [line | {"role": line["role"].upper()} for line in TRANSCRIPT]
    import_file(studio, json.dumps({"transcript": shouted}, indent=1).encode("utf-8-sig"))
    studio.field("Scenario").select_option("damaged-order")
    studio.check("import")
    studio.page.get_by_role("dialog").get_by_role("button", name="Import").click()
    expect(studio.heading("It arrived broken")).to_be_visible()
    expect(studio.lines).to_contain_text([line["content"] for line in TRANSCRIPT])


def test_a_file_that_cannot_be_imported_is_refused_with_the_reason(studio):
    line = {"role": "agent", "content": "Hello."}
    refusals = [
        (b"Agent: hello", "is not JSON"),
        (b"null", "holds no transcript"),
        (b" " * 3_000_000, "is larger than 2 MB"),
        ({"transcript": [line, None]}, "line (2) whose role is neither"),
        ({"transcript": [line | {"content": 7}]}, "line (1) with no text"),
        ({"transcript": [line] * 5001}, "more than 5000 lines"),
        ({"transcript": [line], "scenario": {"id": "x"}}, "a scenario with no title"),
        ({"transcript": [line], "scenario": SCENARIO | {"rubric": []}}, "rubric: is required"),
        ('{"transcript": [{"role": "agent", "content": "Désolé"}]}'.encode("cp1252"), "in UTF-8"),
    ]
    studio.sign_in()
    for content, reason in refusals:
        import_file(studio, content if isinstance(content, bytes) else json.dumps(content).encode())
        expect(studio.alert).to_contain_text(reason)
        expect(studio.alert).to_contain_text("Choose a file that")
