"""The studio, as a person uses it. Set STUDIO_SCREENSHOTS to a folder to see each checked view."""

import os
from pathlib import Path

from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from tests.support.stack import new_workspace

PATIENCE_MS = 90_000
SIZES = {"desktop": {"width": 1280, "height": 800}, "phone": {"width": 375, "height": 740}}
OPENING = "You charged me $49 twice this month. I want the second one back, please."
SORRY = "I am sorry, Dana. What are the last four digits of the card?"
MARKUP = '<img src=x onerror="document.title=1"><script>document.title=1</script><b>bold</b> &amp;'


class Studio:
    def __init__(self, context, stack):
        self.stack = stack
        self.workspace = new_workspace()
        self.faults = []
        context.set_default_timeout(PATIENCE_MS)
        context.on("weberror", lambda fault: self.faults.append(fault.error.stack))
        context.on("console", self._on_console)
        context.on("request", self._on_request)
        self.page = context.new_page()
        self.page.set_viewport_size(SIZES["desktop"])

    def _on_console(self, message):
        # Chromium logs every API error too, and those are for the tests to expect.
        is_api = "/api/" in message.location["url"]
        # A test that cuts the connection may also cut off the icon.
        if message.type == "error" and not is_api and "net::ERR_" not in message.text:
            self.faults.append(message.text)

    def _on_request(self, request):
        if not request.url.removeprefix("blob:").startswith(self.stack.http_url):
            self.faults.append(f"asked another host: {request.url}")

    def key(self, role="member", name="Amara Osei"):
        return self.stack.key(role, self.workspace, name)

    def sign_in(self, role="member", name="Amara Osei"):
        key = self.key(role, name)
        self.page.goto(f"{self.stack.http_url}/#key={key}")
        expect(self.page.get_by_role("banner")).to_contain_text(name)
        expect(self.heading("Practice")).to_be_visible()
        return key

    def post(self, path, body, role="owner", name="Setup"):
        with self.stack.http(self.key(role, name)) as http:
            response = http.post(f"/api/v1/{path}", json=body, timeout=500)
        assert response.is_success, response.text
        return response.json()

    def get(self, path):
        with self.stack.http(self.key("owner", "Setup")) as http:
            return http.get(f"/api/v1/{path}").raise_for_status().json()

    def heading(self, name):
        return self.page.get_by_role("heading", name=name, exact=True)

    def button(self, name):
        return self.page.get_by_role("button", name=name, exact=True)

    def press(self, *names):
        for name in names:
            self.button(name).click()

    def follow(self, *names):
        for name in names:
            self.page.get_by_role("link", name=name, exact=True).first.click()

    def field(self, label):
        return self.page.get_by_label(label, exact=True)

    def download(self, button):
        with self.page.expect_download() as download:
            self.press(button)
        return download.value

    @property
    def lines(self):
        return self.page.locator("li.line .bubble")

    @property
    def reply(self):
        return self.field("Your reply")

    @property
    def alert(self):
        return self.page.get_by_role("alert")

    def start(self, title="Charged twice this month"):
        self.press(title)
        expect(self.lines).to_have_count(1)

    def send(self, text):
        self.reply.fill(text)
        self.press("Send")

    def say(self, text):
        """Send a line, and wait for the customer's answer."""
        before = self.lines.count()
        self.send(text)
        expect(self.lines).to_have_count(before + 2)

    def finish(self):
        self.press("Finish and score")
        expect(self.heading("Scorecard")).to_be_visible()

    def check(self, name):
        """The view has no axe violation, and fits the screen, wide and light or narrow and dark."""
        for size, scheme in (("phone", "dark"), ("desktop", "light")):
            self._look(size, scheme)
            results = Axe().run(self.page)
            assert not results.violations_count, f"{name}, {size}: {results.generate_report()}"
            width = self.page.evaluate("document.documentElement.scrollWidth")
            assert width <= SIZES[size]["width"], f"{name} is too wide for a {size}"
        if folder := os.environ.get("STUDIO_SCREENSHOTS"):
            self.page.evaluate("scrollTo(0, 0)")
            for size in ("phone", "desktop"):
                for scheme in ("dark", "light"):
                    self._look(size, scheme)
                    path = Path(folder, f"{name}-{size}-{scheme}.png")
                    self.page.screenshot(path=path, full_page=True)

    def _look(self, size, scheme):
        self.page.set_viewport_size(SIZES[size])
        self.page.emulate_media(color_scheme=scheme)
