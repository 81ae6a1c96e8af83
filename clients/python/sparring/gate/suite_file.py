"""A suite that is kept in a file: a `SimulateRequest`, and what only the caller can act on."""

import re
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from dataclasses import replace
from pathlib import Path

from sparring.contract.documents import Document
from sparring.contract.errors import Invalid, NotFound, Violation, quoted
from sparring.gate.agent_file import function_settings, include, resolve_agent
from sparring.gate.functions import AgentFunction
from sparring.gate.importing import import_function
from sparring.v1.simulation_service_pb2 import SimulateRequest


class SuiteFile:
    def __init__(self, path: Path, *, with_agent: bool = True, for_function: bool = False) -> None:
        """Without its agent, the file needs none of the agent's secrets.

        `for_function` keeps its settings for a function, when the caller brings another.
        """
        self._document = Document(path)
        self._function = ""
        self._kept: list[int] = []
        self.local = False
        """It asks for the embedded models."""
        if isinstance(data := self._document.data, dict):
            with self.locating():
                self._take_own_fields(data, with_agent, for_function)
        self.request = self._document.parse(SimulateRequest)
        self.request.name = self.request.name or path.name

    def function(self) -> AgentFunction | None:
        """Import the function that `agent.python` names, if it names one."""
        if not self._function:
            return None
        with self.locating():
            return import_function(self._function, self._document.path.parent, "agent.python")

    def keep_only(self, ids: Collection[str]) -> None:
        request = self.request
        known = [*(scenario.id for scenario in request.scenarios), *request.scenario_ids]
        if unknown := [name for name in ids if name not in known]:
            raise Invalid(f"{self._document.path}: has no scenario {quoted(unknown[0])}")
        self._kept = [at for at, each in enumerate(request.scenarios) if each.id in ids]
        for items in (request.scenarios, request.baseline.results):
            for at in reversed(range(len(items))):
                if items[at].id not in ids:
                    del items[at]
        request.scenario_ids[:] = [name for name in request.scenario_ids if name in ids]

    @contextmanager
    def locating(self) -> Iterator[None]:
        """Put the file and line before each field that an error names, the service's too."""
        with self._document.locating():
            try:
                yield
            except (Invalid, NotFound) as error:
                if not error.violations:
                    raise
                raise Invalid.of([self._in_file(each) for each in error.violations]) from None

    def _in_file(self, violation: Violation) -> Violation:
        """After `keep_only`, a scenario's place in the request is not its place in the file."""
        if self._kept and (match := re.match(r"scenarios\[(\d+)\](.*)", violation.field)):
            return replace(violation, field=f"scenarios[{self._kept[int(match[1])]}]{match[2]}")
        return violation

    def _take_own_fields(
        self, data: dict[str, object], with_agent: bool, for_function: bool
    ) -> None:
        folder = self._document.path.parent
        # Names that start with x- are a place for YAML anchors.
        for name in [each for each in data if each.startswith("x-") or each == "$schema"]:
            del data[name]
        local = data.pop("local", False)
        if not isinstance(local := getattr(local, "value", local), bool):
            raise Invalid.field("local", "must be true or false")
        self.local = local

        if not with_agent:
            data.pop("candidate_version_id", None)
            settings = function_settings(data.pop("agent", None))
            if for_function and settings:
                data["agent"] = settings
        if isinstance(agent := data.get("agent"), dict):
            if not isinstance(function := agent.pop("python", ""), str):
                raise Invalid.field("agent.python", "must be like agent.py:reply")
            self._function = function
            resolve_agent(agent, folder, "agent.")

        scenarios = data.get("scenarios")
        for at, scenario in enumerate(scenarios if isinstance(scenarios, list) else ()):
            path = f"scenarios[{at}]"
            if isinstance(scenario, str):
                raise Invalid.field(path, "must be a scenario; a preset goes under scenario_ids")
            include(scenario, "policy", folder, f"{path}.")
            if isinstance(scenario, dict) and scenario.get("scripted_utterances") == []:
                advice = "is empty; leave it out for a live customer"
                raise Invalid.field(f"{path}.scripted_utterances", advice)
