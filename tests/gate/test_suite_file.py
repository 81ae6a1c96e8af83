import json
from pathlib import Path

import jsonschema
import pytest
import yaml

from scripts.codegen.compiler import build_image
from scripts.codegen.contract import Contract
from scripts.codegen.suite_schema import suite_schema
from sparring.contract.errors import Invalid
from sparring.gate.agent_file import allowing
from sparring.gate.suite_file import SuiteFile

ROOT = Path(__file__).parents[2]
SCHEMA = ROOT / "clients/python/sparring/gate/starter/suite.schema.json"
SUITE = """\
agent:
  openai: {url: "${HOST:-http://localhost:8000}/v1", model: support, api_key: "${AGENT_KEY}"}
  sandboxed: true
  prompt: {file: prompt.md}
x-dana: &dana {name: Dana, mood: frustrated}
scenarios:
  - id: duplicate-charge
    title: Charged twice
    persona: *dana
    situation: She was billed ${AGENT_KEY} twice.
    objective: The agent refunds the second charge.
    rubric:
      - The agent says when the money will arrive.
"""


@pytest.fixture
def read(tmp_path, monkeypatch):
    monkeypatch.setenv("AGENT_KEY", "sk-secret")
    monkeypatch.delenv("HOST", raising=False)
    (tmp_path / "prompt.md").write_text("Charge ${AGENT_KEY}.")

    def read(text=SUITE, **options):
        (tmp_path / "suite.yaml").write_text(text)
        return SuiteFile(tmp_path / "suite.yaml", **options)

    return read


def test_secrets_come_from_the_environment_and_go_only_into_endpoints(read):
    request = read().request
    endpoint = request.agent.openai
    assert (endpoint.url, endpoint.api_key) == ("http://localhost:8000/v1", "sk-secret")
    assert request.agent.prompt == "Charge ${AGENT_KEY}."
    assert "sk-secret" not in request.scenarios[0].situation
    assert allowing(request.agent) == {"SPARRING_AGENT_HOSTS": "*=localhost:8000"}


def test_an_empty_secret_is_a_missing_one_unless_the_agent_is_not_needed(read, monkeypatch):
    monkeypatch.setenv("AGENT_KEY", "")
    with pytest.raises(Invalid, match=r"suite.yaml:2: agent.openai.api_key: .* AGENT_KEY"):
        read()
    assert not read(with_agent=False).request.HasField("agent")


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("    objective:", "    objectve:", r":11: .*did you mean objective"),
        ("    title: Charged twice\n", "", r":7: scenarios\[0\].title: is required"),
        ("prompt.md", "gone.md", r":4: agent.prompt: .*gone.md"),
        ("    rubric:", "    scripted_utterances: []\n    rubric:", ":12: .*is empty"),
        ("scenarios:", "local: maybe\nscenarios:", ":6: local: must be true or false"),
        ("scenarios:", "min_pass_rate: 90\nscenarios:", ":6: min_pass_rate"),
        ("scenarios:", "scenarios:\n  - damaged-order", ":7: .*goes under scenario_ids"),
    ],
)
def test_a_mistake_is_reported_at_its_line_and_field(read, old, new, message):
    with pytest.raises(Invalid, match=message):
        read(SUITE.replace(old, new))


def test_a_function_that_cannot_be_imported_says_why(read, tmp_path):
    (tmp_path / "bot.py").write_text("import os\nos.environ['NO_SUCH_NAME']\n")
    with pytest.raises(Invalid, match=r":2: agent.python: .*KeyError.*bot.py:2"):
        read(SUITE.replace("  openai:", "  python: bot.py:reply\n  #")).function()


def test_the_published_schema_is_not_stale(tmp_path):
    build_image(image := tmp_path / "image.binpb")
    assert json.loads(SCHEMA.read_text()) == suite_schema(Contract(image)), "run `make protos`"


def test_the_schema_takes_real_suites_and_refuses_mistakes():
    validator = jsonschema.Draft202012Validator(json.loads(SCHEMA.read_text()))
    presets = (ROOT / "simulator_service/scenarios/presets").glob("*.yaml")
    files = [SCHEMA.with_name("suite.yaml"), ROOT / "examples/refund_agent/suite.yaml"]
    for text in (SUITE, *(path.read_text() for path in files)):
        validator.validate(yaml.safe_load(text))
    validator.validate({"scenarios": [yaml.safe_load(path.read_text()) for path in presets]})
    for old, new in [("objective", "objectve"), ("frustrated", "cross"), ("true", "1")]:
        assert not validator.is_valid(yaml.safe_load(SUITE.replace(old, new)))
