"""The presets: those that ship with Sparring, and the operator's."""

from collections.abc import Iterator
from pathlib import Path

from service_kit.rubrics import check_decidable
from sparring.contract.documents import Document
from sparring.contract.errors import Invalid, NotFound, quoted
from sparring.v1.scenario_pb2 import Scenario

_BUILT_IN = Path(__file__).with_name("presets")
_SUFFIXES = (".yaml", ".yml", ".json")


class Catalog:
    def __init__(self, folder: Path | None = None) -> None:
        """A preset in `folder` replaces a built-in one that has its id."""
        self._presets = _load(_BUILT_IN) | (_load(folder) if folder else {})

    def __iter__(self) -> Iterator[Scenario]:
        return iter(self._presets.values())

    def __contains__(self, scenario_id: str) -> bool:
        return scenario_id in self._presets

    def get(self, scenario_id: str) -> Scenario:
        if scenario_id not in self._presets:
            raise NotFound(f"There is no scenario {quoted(scenario_id)}.")
        return self._presets[scenario_id]


def check_practicable(scenario: Scenario, path: str = "") -> None:
    """Practice asks more of a scenario than a simulation does."""
    if not scenario.persona.mood:
        raise Invalid.field(f"{path}persona.mood", "is required for practice")
    if not scenario.rubric:
        raise Invalid.field(f"{path}rubric", "is required for practice")
    facts = {fact.id for fact in scenario.hidden_facts}
    check_decidable(scenario.rubric, facts, tool_calls_visible=True, path=f"{path}rubric")


def _load(folder: Path) -> dict[str, Scenario]:
    presets: dict[str, Scenario] = {}
    for path in sorted(folder.iterdir()):
        if path.suffix.lower() in _SUFFIXES and not path.name.startswith("."):
            document = Document(path)
            scenario = document.parse(Scenario)
            with document.locating():
                check_practicable(scenario)
                if scenario.id in presets:
                    raise Invalid.field("id", "is used by another file in this folder")
            presets[scenario.id] = scenario
    return presets
