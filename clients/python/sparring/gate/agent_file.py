"""What a file may say of an agent beyond its proto: variables and other files."""

import os
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

from sparring.contract.documents import Document
from sparring.contract.errors import Invalid
from sparring.contract.from_json import MAX_JSON_DEPTH
from sparring.contract.text_files import read_text
from sparring.v1.agent_pb2 import AgentSpec
from sparring.v1.simulation_service_pb2 import SimulateRequest

_ENDPOINTS = ("openai", "webhook", "grpc", "socket")
_MAX_INCLUDED_BYTES = 2 * 2**20
_VARIABLE = re.compile(r"\$\{([A-Za-z_]\w*)(?::-([^}]*))?\}")
_HOST_AND_PORT = re.compile(r"(\[[0-9a-f:.]+\]|[a-z0-9._-]+)(:[0-9]{1,5})?", re.I)


def read_agent(path: Path) -> AgentSpec:
    """An agent's own file, or the `agent` of a suite."""
    document = Document(path)
    in_suite = isinstance(document.data, dict) and "agent" in document.data
    agent, prefix = (document.data["agent"], "agent.") if in_suite else (document.data, "")
    with document.locating():
        if isinstance(agent, dict) and "python" in agent:
            raise Invalid.field(f"{prefix}python", "runs only in a suite, and cannot be registered")
        resolve_agent(agent, path.parent, prefix)
    if not in_suite:
        return document.parse(AgentSpec)
    document.data = {"agent": agent or ""}
    return document.parse(SimulateRequest).agent


def resolve_agent(agent: object, folder: Path, path: str) -> None:
    """Fill in `${VARIABLE}` in its endpoints, and a prompt that is kept in a file."""
    if isinstance(agent, dict):
        include(agent, "prompt", folder, path)
        for key in agent:
            if str(key).lower() in _ENDPOINTS:
                agent[key] = _expanded(agent[key], f"{path}{key}", MAX_JSON_DEPTH)


def function_settings(agent: object) -> dict[str, object]:
    """Such as `reports_tool_calls`. Those of an endpoint or a prompt may not hold for one."""
    kinds = {*_ENDPOINTS, "prompt", "model", "tools"}
    if not isinstance(agent, dict) or kinds & {str(key).lower() for key in agent}:
        return {}
    return {key: value for key, value in agent.items() if key != "python"}


def include(fields: object, name: str, folder: Path, path: str) -> None:
    """Replace `name: {file: other.md}` with that file's text."""
    match isinstance(fields, dict) and fields.get(name):
        case {"file": str(file)} if isinstance(fields, dict):
            try:
                fields[name] = read_text(folder / file, _MAX_INCLUDED_BYTES)
            except Invalid as error:
                raise Invalid.field(f"{path}{name}", error.message) from None


def allowing(spec: AgentSpec) -> dict[str, str]:
    """The environment in which services that are started for one command may call this agent."""
    entries = [os.environ.get("SPARRING_AGENT_HOSTS", ""), *(f"*={each}" for each in _hosts(spec))]
    return {"SPARRING_AGENT_HOSTS": " ".join(entries).strip()}


def _hosts(spec: AgentSpec) -> Iterator[str]:
    for kind in _ENDPOINTS:
        try:
            host = urlsplit(getattr(spec, kind).url).netloc.encode("idna").decode()
        except ValueError:
            continue  # The service says what is wrong with it.
        if _HOST_AND_PORT.fullmatch(host):
            yield host


def _expanded(value: Any, path: str, depth: int) -> Any:
    def variable(match: re.Match[str]) -> str:
        # CI gives an empty string for a secret that is missing.
        if (found := os.environ.get(match[1], "").strip() or match[2]) is None:
            raise Invalid.field(path, f"needs the environment variable {match[1]}")
        return found

    if isinstance(value, dict) and depth:
        return {key: _expanded(item, f"{path}.{key}", depth - 1) for key, item in value.items()}
    if isinstance(value, list) and depth:
        return [_expanded(item, f"{path}[{at}]", depth - 1) for at, item in enumerate(value)]
    return _VARIABLE.sub(variable, value) if isinstance(value, str) and "${" in value else value
