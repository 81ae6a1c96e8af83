"""The presets and their example conversations."""

from pathlib import Path

from sparring.contract.documents import Document, load
from sparring.v1.practice_service_pb2 import TurnRequest
from sparring.v1.scenario_pb2 import Scenario

ROOT = Path(__file__).parents[2]
PRESETS = {
    path.stem: load(path, Scenario)
    for path in sorted((ROOT / "simulator_service/scenarios/presets").glob("*.yaml"))
}


def conversation(preset, kind):
    document = Document(ROOT / f"examples/conversations/{preset}.{kind}.json")
    document.data["scenario_id"] = preset
    return list(document.parse(TurnRequest).transcript)
