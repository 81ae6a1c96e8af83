"""`sparring init`."""

import os
import shlex
from importlib import resources
from pathlib import Path
from typing import Annotated

import typer

from sparring.cli.output import Local, note, out, text
from sparring.contract.errors import Invalid

_STARTER = resources.files("sparring") / "gate" / "starter"
_SCHEMA = "suite.schema.json"
_EMBEDDED = """\
# The embedded models: no key, and nothing leaves this machine. They are small, so delete this
# line once you have set ANTHROPIC_API_KEY.
local: true

"""


def init(
    folder: Annotated[Path, typer.Argument(help="Where to write it.")] = Path(),
    local: Local = False,
) -> None:
    """Write a starter suite, a stand-in agent for it to test, and a schema for your editor."""
    names = ("suite.yaml", "starter_agent.py", _SCHEMA)
    files = {folder / name: (_STARTER / name).read_text(encoding="utf-8") for name in names}
    suite = folder / "suite.yaml"
    if taken := [path for path in files if path.exists() and path.name != _SCHEMA]:
        raise Invalid(f"{taken[0]} already exists, so nothing was written.")
    if local := local or not _has_model():
        files[suite] = files[suite].replace("agent:\n", f"{_EMBEDDED}agent:\n", 1)
    try:
        folder.mkdir(parents=True, exist_ok=True)
        for path, content in files.items():
            path.write_text(content, encoding="utf-8")
    except OSError as error:
        raise Invalid(f"{error.filename}: {error.strerror}") from None

    out.print(text(f"Wrote {', '.join(map(str, files))}."), soft_wrap=True)
    if local:
        note("The suite asks for the embedded models, which are downloaded at first use.")
    out.print(text(f"Next: sparring simulate {shlex.quote(str(suite))}"), soft_wrap=True)


def _has_model() -> bool:
    return any(map(os.environ.get, ("ANTHROPIC_API_KEY", "SPARRING_URL", "SPARRING_BACKEND")))
