import pytest
from playwright.sync_api import expect

pytestmark = pytest.mark.slow


def paste(studio, key):
    studio.field("Your key or sign-in link").fill(key)
    studio.press("Sign in")


def test_a_link_signs_in_and_its_key_leaves_the_address(studio):
    studio.sign_in()
    assert studio.page.url == f"{studio.stack.http_url}/"
    studio.page.reload()
    expect(studio.heading("Practice")).to_be_visible()


def test_a_wrong_key_says_what_to_do_and_a_pasted_link_works(studio):
    studio.page.goto(studio.stack.http_url)
    studio.check("sign-in")
    paste(studio, "spr_wrong")
    expect(studio.alert).to_contain_text("Ask for a new sign-in link")
    paste(studio, "“a key”")
    expect(studio.alert).to_contain_text("That is not a key.")
    paste(studio, f" {studio.stack.http_url}/#key={studio.key()} ")
    expect(studio.heading("Practice")).to_be_visible()


def test_the_keys_scopes_decide_the_views(studio):
    links = studio.page.get_by_role("navigation").get_by_role("link")
    studio.sign_in()
    expect(links).to_have_text(["Practice", "Assessments", "Runs", "Scenarios"])
    studio.page.goto(f"{studio.stack.http_url}/#/calls")
    expect(studio.alert).to_contain_text("Ask an administrator")
    studio.page.goto(f"{studio.stack.http_url}/#/constructor")
    expect(studio.alert).to_contain_text("There is no such page.")
    studio.check("no-such-page")

    reader = studio.stack.key("", studio.workspace, "Reader", ["sales:calls:read"])
    studio.page.goto(f"{studio.stack.http_url}/#key={reader}")
    expect(links).to_have_text(["Calls", "Trends"])
    expect(studio.page.get_by_text("No calls yet")).to_be_visible()


def test_a_key_that_ends_midway_costs_no_text(studio):
    key = studio.sign_in()
    studio.start()
    studio.stack.keys.revoke(key)
    studio.send("A line worth keeping.")
    expect(studio.alert).to_contain_text("Your key has ended")
    paste(studio, studio.key())
    expect(studio.lines).to_have_count(3)
    expect(studio.lines.nth(1)).to_have_text("A line worth keeping.")


def test_the_next_person_sees_nothing_of_the_last_ones(studio):
    studio.sign_in()
    studio.start()
    studio.reply.fill("Amara's draft")
    address = studio.page.url
    other_tab = studio.page.context.new_page()
    other_tab.goto(address)
    expect(other_tab.get_by_label("Your reply")).to_have_value("Amara's draft")

    studio.press("Sign out")
    studio.page.get_by_role("dialog").get_by_role("button", name="Sign out", exact=True).click()
    expect(other_tab.get_by_role("heading", name="Sign in")).to_be_visible()
    paste(studio, studio.key(name="Ben"))
    expect(studio.page.get_by_role("banner")).to_contain_text("Ben")
    expect(studio.heading("Your recent practice")).to_have_count(0)
    studio.page.goto(address)
    expect(studio.alert).to_contain_text("This practice is not in this browser.")

    studio.sign_in()
    studio.page.goto(address)
    expect(studio.reply).to_have_value("Amara's draft")
    studio.press("Sign out")
    studio.check("sign-out")
    studio.press("Erase and sign out")
    expect(studio.heading("Sign in to Sparring")).to_be_visible()
    assert studio.page.evaluate("localStorage.length") == 0


def test_a_tab_that_is_slow_to_open_does_not_undo_a_sign_out(studio):
    studio.sign_in()
    slow_tab = studio.page.context.new_page()
    slow_tab.route("**/caller", lambda _route: None)  # It is never answered.
    with slow_tab.expect_request("**/caller"):
        slow_tab.goto(studio.page.url)
    with slow_tab.expect_event("requestfailed"):
        studio.press("Sign out", "Erase and sign out")
    expect(slow_tab.get_by_role("heading", name="Sign in")).to_be_visible()
    assert slow_tab.evaluate("localStorage.length") == 0
