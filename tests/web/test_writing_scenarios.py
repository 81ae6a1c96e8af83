import pytest
from playwright.sync_api import expect

from simulator_service.scenarios.catalog import Catalog
from tests.support.samples import SCENARIO

pytestmark = pytest.mark.slow

FORM = {
    "Title": "A lost parcel",
    "Situation": "A parcel is a week late.",
    "Objective": "The agent replaces the parcel.",
    "Name": "Noor",
    "Criterion": "Shows care",
    "Check 1": "The agent apologises.",
}


def write(studio, **changes):
    studio.follow("Scenarios", "Write a scenario")
    for label, text in (FORM | changes).items():
        studio.field(label).fill(text)


def test_errors_stand_beside_their_fields_and_the_text_outlasts_a_reload(studio):
    studio.sign_in("manager")
    studio.follow("Scenarios")
    expect(studio.page.get_by_text("No saved scenarios yet")).to_be_visible()
    studio.check("scenarios-empty")
    write(studio, Name="", Weight="-2")
    studio.press("Add objection", "Save to the workspace")
    expect(studio.field("Name")).to_have_accessible_description("Name is required.")
    expect(studio.field("Name")).to_be_focused()
    expect(studio.field("Weight")).to_have_accessible_description("Weight must be greater than 0.")
    expect(studio.field("Objection 1")).to_have_attribute("aria-invalid", "true")
    studio.check("scenario-errors")
    studio.field("Name").fill("Noor")
    expect(studio.field("Name")).to_have_accessible_description("")

    studio.press("Remove criterion 1", "Put the criterion back")
    studio.page.reload()
    for label, text in FORM.items():
        expect(studio.field(label)).to_have_value(text)
    studio.field("Weight").fill("2.5")
    studio.press("Remove objection 1", "Save to the workspace")
    expect(studio.page.get_by_role("link", name="A lost parcel")).to_be_visible()
    studio.check("scenarios")
    assert studio.get("scenarios/a-lost-parcel")["rubric"][0]["weight"] == 2.5


def test_a_custom_scenario_exports_as_a_preset_and_plays_to_a_score(studio, model, tmp_path):
    studio.sign_in()
    write(studio)
    expect(studio.button("Save to the workspace")).to_have_count(0)
    studio.press("Add check")
    studio.field("Kind of check 2").select_option("Finds out the fact")
    studio.press("Add fact")
    studio.field("Topic").fill("the order number")
    studio.field("The customer's words").fill("It is order 5521.")
    studio.field("Check 2").focus()
    studio.field("Check 2").select_option("the order number")
    studio.check("scenario-form")

    download = studio.download("Export as a preset")
    download.save_as(tmp_path / download.suggested_filename)
    preset = Catalog(tmp_path).get("a-lost-parcel")
    assert preset.rubric[0].checks[1].fact_discovered == preset.hidden_facts[0].id
    assert model.requests == []

    studio.start("Try it")
    studio.say("I am sorry.")
    studio.finish()
    expect(studio.page.locator(".ring")).to_have_text("50 out of 100")
    assert studio.get("scenarios")["scenarios"] == []


def test_an_edit_keeps_what_the_form_does_not_show(studio):
    tools = {
        "rubric": [{"id": "tool", "checks": [{"toolCalled": "resend"}]}],
        "toolMocks": [{"name": "resend", "results": [{"ok": False}]}],
        "scriptedUtterances": ["Where is it?"],
        "channel": "email",
        "difficulty": "hard",
    }
    before = studio.post("scenarios", SCENARIO | tools)
    studio.sign_in("manager")
    studio.follow("Scenarios", "A lost parcel")
    studio.field("Title").fill("A late parcel")
    studio.press("Save to the workspace")
    expect(studio.page.get_by_role("link", name="A late parcel")).to_be_visible()
    assert studio.get("scenarios/lost-parcel") == before | {"title": "A late parcel"}

    studio.press("Delete A late parcel", "Delete")
    expect(studio.page.get_by_text("No saved scenarios yet")).to_be_visible()


def test_a_new_scenario_never_replaces_another_unasked(studio):
    before = studio.post("scenarios", SCENARIO)
    studio.sign_in("manager")
    write(studio, Title="Lost parcel")
    studio.press("Save to the workspace")
    expect(studio.page.get_by_role("dialog")).to_contain_text("already saved under the id")
    studio.press("Go back")
    expect(studio.button("Save to the workspace")).to_be_enabled()
    assert studio.get("scenarios/lost-parcel") == before
