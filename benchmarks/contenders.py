"""Runs a tool on some work as a process of its own, and measures it."""

import json
import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from benchmarks.peers.work import Work
from fake_model.refusals import API_KEY

_ROOT = Path(__file__).resolve().parents[1]
_ENVIRONMENTS = _ROOT / ".venv" / "peers"
_LITELLM_TABLES = (
    "MODEL_COST_MAP",
    "ANTHROPIC_BETA_HEADERS",
    "BLOG_POSTS",
    "AUTOROUTER_PRESETS",
    "POLICY_TEMPLATES",
)
_NO_TELEMETRY = {
    "DO_NOT_TRACK": "1",
    "DEEPEVAL_TELEMETRY_OPT_OUT": "1",
    "ERROR_REPORTING": "0",
    "LANGSMITH_TRACING": "false",
    "SCENARIO_HEADLESS": "true",
    **{f"LITELLM_LOCAL_{table}": "True" for table in _LITELLM_TABLES},
}
_VENDOR_ENDPOINTS = ("LANGWATCH_ENDPOINT", "CONFIDENT_BASE_URL", "CONFIDENT_OTEL_URL")
_INHERITED = ("PATH", "LANG", "TMPDIR", "LD_LIBRARY_PATH")


@dataclass(frozen=True)
class Measured:
    cpu: float
    """Seconds for the conversations alone."""
    wall: float
    whole_wall: float = 0
    """Seconds from the process's start to its end."""


@dataclass(frozen=True, eq=False)
class Peer:
    name: str
    driver: str
    requirements: Sequence[str]

    @property
    def _python(self) -> Path:
        return _ENVIRONMENTS / self.name / "bin" / "python"

    def install(self) -> None:
        uv = Path(sys.executable).with_name("uv")
        folder = self._python.parents[1]
        subprocess.run(
            [uv, "venv", "-q", "--allow-existing", "-p", sys.executable, folder], check=True
        )
        install = [uv, "pip", "install", "-q", "--compile-bytecode", "-p", self._python]
        subprocess.run([*install, "aiohttp", *self.requirements], check=True)

    def play(self, work: Work) -> Measured:
        driver = Path(__file__).with_name("peers") / self.driver
        with tempfile.TemporaryDirectory() as scratch:
            seconds = timed([self._python, driver, work.as_argument()], work, Path(scratch))
            result = json.loads(Path(scratch, "result.json").read_text())
        if result["passed"] != work.conversations:
            raise RuntimeError(f"{self.name} passed {result['passed']} of {work.conversations}.")
        return Measured(result["cpu"], result["wall"], seconds)


PEERS = (
    Peer("openevals", "with_openevals.py", ["openevals==0.2.2", "langchain-anthropic"]),
    Peer("inspect-ai", "with_inspect.py", ["inspect-ai==0.3.299", "anthropic"]),
    Peer("langwatch-scenario", "with_langwatch.py", ["langwatch-scenario==1.6.0"]),
    Peer("deepeval", "with_deepeval.py", ["deepeval==4.3.1", "anthropic"]),
)


def timed(command: Sequence[str | Path], work: Work, home: Path, **settings: str) -> float:
    """Run a command that can reach only the fake model, and return its wall time."""
    environment = {
        **{name: os.environ[name] for name in _INHERITED if name in os.environ},
        **_NO_TELEMETRY,
        **dict.fromkeys(_VENDOR_ENDPOINTS, work.model_url),
        "ANTHROPIC_BASE_URL": work.model_url,
        "ANTHROPIC_API_KEY": API_KEY,
        "HOME": str(home),
        **settings,
    }
    started = time.perf_counter()
    done = subprocess.run(command, env=environment, cwd=home, capture_output=True, text=True)
    if done.returncode:
        raise RuntimeError(f"{command[1]} failed:\n{done.stdout[-2000:]}{done.stderr[-3000:]}")
    return time.perf_counter() - started
