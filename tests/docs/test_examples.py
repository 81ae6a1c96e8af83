"""The manual's shell and Python examples, run as a reader would run them."""

import os
import re
import shlex
import shutil
import signal
import subprocess
import sys
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

import pytest

from tests.docs.blocks import SHELLS, blocks
from tests.support.stack import FREE_PORTS, eventually, start_stack

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", *sorted(ROOT.glob("docs/*.md")), ROOT / "clients/python/README.md"]
USUAL_ADDRESS = re.compile(r"(?:127\.0\.0\.1|localhost):(8080|50051)\b")
ANY_ADDRESS = re.compile(r"\w+://[\w\[][^\s\"']*|(?:localhost|\d+(?:\.\d+){3}):\d+")
SECONDS = 400


def name(page):
    return page.relative_to(ROOT).as_posix()


@pytest.fixture(scope="module")
def services(shared_model, tmp_path_factory):
    environment = shared_model.environment | {"SPARRING_RATE_LIMITS": "false"}
    with start_stack(tmp_path_factory.mktemp("docs"), environment) as stack:
        yield stack


class Reader:
    """Follows one page, in one folder."""

    def __init__(self, services, folder):
        self.folder = folder
        self.addresses = {
            "8080": urlsplit(services.http_url).netloc,
            "50051": urlsplit(services.url).netloc,
        }
        self.environment = {
            **os.environ,
            **services.environment,
            **FREE_PORTS,
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "REPO": str(ROOT),
            "SPARRING_URL": services.url,
            "SPARRING_API_KEY": services.key(name="reader"),
        }

    def follow(self, block):
        if not (block.runs or block.marks["file"]):
            return
        strangers = ANY_ADDRESS.findall(USUAL_ADDRESS.sub("", block.code))
        assert not strangers, f"line {block.line} names a host that the test does not serve"
        code = USUAL_ADDRESS.sub(lambda usual: self.addresses[usual[1]], block.code)
        for path in (self.folder / each for each in block.marks["file"]):
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(code)
        if block.runs:
            self._run(block, code if block.language in SHELLS else f"python -c {shlex.quote(code)}")

    def _run(self, block, code):
        script = "\n".join([*block.marks["given"], code])
        log = self.folder.parent / "output"
        # A server of the reader's own must not share a database with the test's.
        home = {"SPARRING_HOME": str(self.folder.parent / "home")} if block.marks["until"] else {}
        with (
            log.open("w") as output,
            subprocess.Popen(
                ["bash", "-e", "-o", "pipefail", "-c", script],
                cwd=self.folder,
                env=self.environment | home,
                stdin=subprocess.PIPE,
                stdout=output,
                stderr=output,
                text=True,
                start_new_session=True,
            ) as shell,
        ):
            try:
                if block.marks["until"]:
                    (text,) = block.marks["until"]
                    eventually(lambda: text in log.read_text() or shell.poll() is not None, SECONDS)
                    worked = text in log.read_text()
                else:
                    typed = "".join(f"{line}\n" for line in block.marks["types"])
                    shell.communicate(typed, SECONDS)
                    worked = [str(shell.returncode)] == (block.marks["exits"] or ["0"])
            finally:
                with suppress(ProcessLookupError):
                    os.killpg(shell.pid, signal.SIGTERM)
        assert worked, f"line {block.line} exited with {shell.returncode}:\n{log.read_text()}"


def with_examples(pages):
    return [page for page in pages if any(block.runs for block in blocks(page.read_text()))]


@pytest.mark.slow
@pytest.mark.parametrize("page", with_examples(PAGES), ids=name)
def test_every_example_on_a_page_works(page, services, model, tmp_path):
    folder = tmp_path / "reader"
    shutil.copytree(ROOT / "examples", folder / "examples")
    reader = Reader(services, folder)
    for block in blocks(page.read_text()):
        reader.follow(block)


@pytest.mark.slow
@pytest.mark.parametrize(
    ("page", "complaint"),
    [
        ("```sh\nfalse\ntrue\n```", "line 1 exited with 1"),
        ("Text.\n\n```python\nraise SystemExit(4)\n```", "line 3 exited with 4"),
        ("<!-- exits: 1 -->\n```sh\ntrue\n```", "exited with 0"),
        ("<!-- until: ready -->\n```sh\necho no\n```", "line 2"),
        ("```sh\necho localhost:8000\n```", "does not serve"),
    ],
)
def test_a_broken_example_is_caught(page, complaint, services, tmp_path):
    (tmp_path / "reader").mkdir()
    (block,) = blocks(page)
    with pytest.raises(AssertionError, match=complaint):
        Reader(services, tmp_path / "reader").follow(block)
