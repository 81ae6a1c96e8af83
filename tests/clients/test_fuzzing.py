"""Schemathesis against the gateway, from the OpenAPI document."""

import json
import shutil
import sys
from pathlib import Path

import pytest

from fake_model import FakeModel
from tests.packaging.installing import ROOT, run
from tests.support.stack import start_stack

# With no agent host allowed, no URL that the fuzzer makes up is ever contacted.
SETTINGS = {"SPARRING_AGENT_HOSTS": "", "SPARRING_RATE_LIMITS": "false"}
MUST_BE_REACHED = {
    "CallService.ReviewCall",
    "PracticeService.Score",
    "PracticeService.StreamTurn",
    "RunService.WatchRun",
    "SimulationService.Simulate",
    "SimulationService.StreamSimulate",
}


@pytest.mark.slow
def test_no_request_gets_a_500_or_a_response_that_the_document_forbids(tmp_path):
    # Importing schemathesis takes seconds, which the quick suite should not pay.
    from tests.clients.fuzzing_hooks import RESOURCES

    with (
        FakeModel(remembers=False) as model,
        start_stack(tmp_path / "home", model.environment | SETTINGS) as stack,
    ):
        key = stack.key(name="fuzzer")
        with stack.http(key) as http:
            made = [http.post(path, json=body) for path, body in RESOURCES.items()]
        ids = {response.raise_for_status().json()["id"] for response in made}
        (tmp_path / "ids.dict").write_text("".join(f'"{each}"\n' for each in sorted(ids)))
        shutil.copy(Path(__file__).with_name("schemathesis.toml"), tmp_path)
        schemathesis = Path(sys.executable).with_name("schemathesis")
        environment = {
            "SPARRING_API_KEY": key,
            "SCHEMATHESIS_HOOKS": "tests.clients.fuzzing_hooks",
            "PYTHONHASHSEED": "0",
            "PYTHONPATH": str(ROOT),
        }
        command = (schemathesis, "run", ROOT / "docs/openapi.json", "--url", stack.http_url)
        run(*command, cwd=tmp_path, environment=environment)

    # A fault late in a stream has the status 200, but the log shows it.
    logged = [json.loads(line) for line in stack.log.splitlines() if line.startswith("{")]
    assert [line for line in logged if line.get("outcome") == "INTERNAL"] == []
    assert {line.get("method") for line in logged if line.get("outcome") == "OK"} >= MUST_BE_REACHED
