"""The JSON Schema of a suite file, for editors."""

from collections.abc import Collection
from typing import Any

from scripts.codegen.contract import Contract
from scripts.codegen.schemas import TEXT, Requests, Schema
from sparring.v1.simulation_service_pb2 import SimulateRequest

_FROM_FILE = {"type": "object", "properties": {"file": TEXT}, "required": ["file"]}
_MAY_BE_FILES = ("sparring.v1.AgentSpec.prompt", "sparring.v1.Scenario.policy")
_FROM_THE_COMMAND_LINE = ("baseline", "rejudge")
_ONLY_IN_FILES: dict[str, Schema] = {
    "SimulateRequest": {
        "$schema": TEXT,
        "local": {"type": "boolean", "description": "Use the embedded models."},
    },
    "AgentSpec": {"python": TEXT | {"description": "A function, as in agent.py:reply."}},
}


class _Files(Requests):
    prefix = "#/$defs/"

    def name(self, message: Any) -> str:
        return str(message.name)

    def key(self, field: Any) -> str:
        return str(field.name)

    def long_form(self, message: Any, without: Collection[str]) -> Schema:
        schema = super().long_form(message, without)
        schema["properties"] |= _ONLY_IN_FILES.get(message.name, {})
        return schema

    def field(self, field: Any) -> Schema:
        schema = super().field(field)
        if field.full_name not in _MAY_BE_FILES:
            return schema
        return {"description": schema.pop("description"), "anyOf": [schema, _FROM_FILE]}

    def item(self, field: Any) -> Schema:
        # A text field takes an unquoted number as it is written.
        schema = super().item(field)
        return {"type": ["string", "number"]} if schema == TEXT else schema


def suite_schema(contract: Contract) -> Schema:
    files = _Files(contract)
    return {
        "$schema": "https://json-schema.org/draft/2020-12/schema",
        "title": "Sparring suite",
        **files.message(SimulateRequest.DESCRIPTOR, without=_FROM_THE_COMMAND_LINE),
        "patternProperties": {"^x-": {}},
        "$defs": files.definitions,
    }
