"""Which endpoints may be contacted, and what of them may be read back."""

import re
from collections.abc import Iterable, Iterator, Mapping

from google.protobuf.struct_pb2 import Value
from yarl import URL

from sparring.contract.connection import Address, host_and_port
from sparring.contract.errors import Invalid, quoted
from sparring.v1.agent_pb2 import (
    AgentSpec,
    AudioSocket,
    GrpcEndpoint,
    OpenAiEndpoint,
    WebhookEndpoint,
)

Endpoint = OpenAiEndpoint | WebhookEndpoint | GrpcEndpoint | AudioSocket

_SCHEMES = {
    "openai": ("http", "https"),
    "webhook": ("http", "https"),
    "grpc": ("grpc", "grpcs"),
    "socket": ("ws", "wss"),
}
_ENTRY = re.compile(r"([^=]+)=(\[[0-9a-f:.]+\]|[a-z0-9._-]+)(?::([0-9]{1,5}|\*))?", re.I)
_USUAL_PORTS = ("80", "443")
# Some headers are the transport's. `Host` could reach another site behind an allowed address.
_HEADER_NAME = re.compile(
    r"(?!(?:host|connection|content-length|transfer-encoding|grpc-.*|.*-bin)$)[a-z0-9._-]{1,100}",
    re.I | re.A,
)
_HEADER_VALUE = re.compile(r"[ -~]{0,8000}")
# A path's other parts may be a key, as in the addresses that webhook services hand out.
_PLAIN_WORD = re.compile(r"[a-z_.-]{0,24}[0-9]{0,2}")
_HIDDEN = "***"
_WRITE_ONLY = "is write-only, and must be given again"


class AllowList:
    def __init__(self, entries: Iterable[str]) -> None:
        """Each is `workspace=host:port`. Workspace and port may be `*`; no port means 80 or 443."""
        self._allowed: set[tuple[str, str, str]] = set()
        for entry in entries:
            if not (match := _ENTRY.fullmatch(entry)):
                raise ValueError(f"{quoted(entry)} is not like workspace=host:port")
            workspace, host, port = match.groups()
            ports = [port] if port else _USUAL_PORTS
            self._allowed.update((workspace, host.strip("[]").lower(), each) for each in ports)

    def check(self, workspace: str, spec: AgentSpec, path: str) -> None:
        for kind, endpoint in endpoints(spec):
            host, port = _target(kind, endpoint.url, f"{path}{kind}.url")
            ways = {(who, host, where) for who in (workspace, "*") for where in (str(port), "*")}
            if not ways & self._allowed:
                entry = f"{workspace}={host_and_port(host, port)}"
                advice = f"the operator can add {entry} to SPARRING_AGENT_HOSTS"
                raise Invalid.field(f"{path}{kind}.url", f"is not an allowed endpoint; {advice}")


def endpoints(spec: AgentSpec) -> Iterator[tuple[str, Endpoint]]:
    return ((field.name, value) for field, value in spec.ListFields() if field.name in _SCHEMES)


def check_endpoints(spec: AgentSpec, path: str) -> None:
    for kind, endpoint in endpoints(spec):
        _target(kind, endpoint.url, f"{path}{kind}.url")
        if _HIDDEN in endpoint.url:
            raise Invalid.field(f"{path}{kind}.url", _WRITE_ONLY)
        if not spec.sandboxed:
            promise = "that the endpoint does no billing, memory writes or outbound messages"
            raise Invalid.field(f"{path}sandboxed", f"must be true, to declare {promise}")
        for name, value in endpoint.headers.items():
            if not _HEADER_NAME.fullmatch(name):
                raise Invalid.field(f"{path}{kind}.headers", f"{quoted(name)} cannot be set")
            _check_secret(value, f"{path}{kind}.headers[{name}]")
    _check_secret(spec.openai.api_key, f"{path}openai.api_key")
    if any(text.string_value == _HIDDEN for text in _fixed_texts(spec)):
        raise Invalid.field(f"{path}webhook.request_template", _WRITE_ONLY)


def session_headers(own: Mapping[str, str], session_id: str) -> dict[str, str]:
    """An endpoint's own headers, and those that mark every request as part of a simulation."""
    marks = {"x-sparring-simulation": "true", "x-sparring-session-id": session_id}
    return {name.lower(): value for name, value in own.items()} | marks


def hide_credentials(spec: AgentSpec) -> None:
    for _, endpoint in endpoints(spec):
        endpoint.headers.update(dict.fromkeys(endpoint.headers, _HIDDEN))
        endpoint.url = _shown(endpoint.url)
    for name in spec.socket.parameters:
        spec.socket.parameters[name] = _HIDDEN
    if spec.openai.api_key:
        spec.openai.api_key = _HIDDEN
    for text in _fixed_texts(spec):
        text.string_value = _HIDDEN


def _shown(url: str) -> str:
    address, _, query = url.partition("#")[0].partition("?")
    parts = address.split("/")
    path = (part if _PLAIN_WORD.fullmatch(part) else _HIDDEN for part in parts[3:])
    return "/".join([*parts[:3], *path]) + (f"?{_HIDDEN}" if query else "")


def _fixed_texts(spec: AgentSpec) -> Iterator[Value]:
    """The strings of a webhook's template that have no placeholder. Any of them may be a key."""
    values = [*spec.webhook.request_template.fields.values()]
    for value in values:
        values += (*value.struct_value.fields.values(), *value.list_value.values)
        if value.string_value and "{{" not in value.string_value:
            yield value


def _check_secret(value: str, field: str) -> None:
    if value == _HIDDEN:
        raise Invalid.field(field, _WRITE_ONLY)
    if not _HEADER_VALUE.fullmatch(value):
        raise Invalid.field(field, "must be one line of ASCII, of at most 8,000 characters")


def _target(kind: str, url: str, field: str) -> tuple[str, int]:
    """The host and port, as read by the same parser that will connect to them."""
    try:
        parsed = URL(url)
        if parsed.scheme in _SCHEMES[kind] and parsed.raw_host:
            if parsed.user or parsed.password:
                raise Invalid.field(field, "must not hold credentials; put them in headers")
            if kind == "grpc":
                address = Address.parse(url)
                return address.host, address.port
            return parsed.raw_host, parsed.port or 0
    except ValueError:
        pass
    plain, secure = _SCHEMES[kind]
    raise Invalid.field(field, f"must be a URL that starts with {plain}:// or {secure}://")
