import shutil

import pytest
from playwright.sync_api import expect, sync_playwright

from tests.web.studio import PATIENCE_MS, Studio

_QUIET = [
    "--disable-gpu",
    "--disable-quic",
    "--no-first-run",
    "--disable-background-networking",
    "--disable-component-update",
    "--disable-sync",
    "--mute-audio",
]

expect.set_options(timeout=PATIENCE_MS)


# Not for the whole session: Playwright holds the thread's event loop, which async tests need.
@pytest.fixture(scope="module")
def browser():
    chromium = shutil.which("chromium") or shutil.which("chromium-browser")
    assert chromium, "The studio's tests need chromium on PATH."
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=chromium, args=_QUIET)
        yield browser
        browser.close()


@pytest.fixture
def studio(browser, stack):
    """A new browser profile and workspace. The test fails if the page logs any fault."""
    with browser.new_context(locale="en-GB", reduced_motion="reduce") as context:
        studio = Studio(context, stack)
        yield studio
    assert studio.faults == []
