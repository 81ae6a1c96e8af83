"""The HTTP gateway as an OpenAPI document."""

import re
from importlib.metadata import version
from typing import Any

from scripts.codegen.contract import Contract, Route, access_note, routes
from scripts.codegen.schemas import TEXT, Requests, Responses, Schema, described
from sparring.contract.connection import REQUEST_ID_HEADER
from sparring.contract.errors import SparringError
from sparring.contract.to_json import is_map

_ABOUT = (
    "Generated from the protos. Requests are shown in their usual spelling: the gateway also takes "
    "snake_case names, enum values in any letter case, and null for an absent field."
)
_STREAM = "One JSON object a line, each with this schema. A late failure is the last line."
_ERRORS: list[type[SparringError]] = [SparringError, *SparringError.__subclasses__()]
_ERROR = {"$ref": f"{Responses.prefix}Error"}
_REQUEST_ID = {REQUEST_ID_HEADER: {"$ref": "#/components/headers/RequestId"}}


def openapi(contract: Contract) -> Schema:
    operations = _Operations(contract)
    paths: dict[str, Schema] = {}
    tags = {}
    for service in contract.services:
        for method in service.methods:
            for number, route in enumerate(routes(method), 1):
                paths.setdefault(route.path, {})[route.verb] = operations.of(method, route, number)
                tags[service.name] = contract.comment(service)
    schemas = operations.requests.definitions | operations.responses.definitions
    request_id = {"description": "The caller's own, or a new one.", "schema": TEXT}
    return {
        "openapi": "3.1.0",
        "info": {"title": "Sparring", "version": version("sparring"), "description": _ABOUT},
        "servers": [{"url": "http://127.0.0.1:8080", "description": "`sparring serve`"}],
        "security": [{"key": []}],
        "tags": [{"name": name, "description": comment} for name, comment in tags.items()],
        "paths": paths,
        "components": {
            "securitySchemes": {"key": {"type": "http", "scheme": "bearer"}},
            "headers": {"RequestId": request_id},
            "responses": {
                "Refused": _failure(range(400, 500)),
                "Failed": _failure(range(500, 600)),
            },
            "schemas": dict(sorted((schemas | {"Error": _error_schema()}).items())),
        },
    }


class _Operations:
    def __init__(self, contract: Contract) -> None:
        self._contract = contract
        self.requests = Requests(contract)
        self.responses = Responses(contract)

    def of(self, method: Any, route: Route, number: int) -> Schema:
        service, request = method.containing_service, method.input_type
        name = f"{service.name}_{method.name}{number if number > 1 else ''}"
        head = {"operationId": name, "tags": [service.name], "summary": method.name}
        operation = described(head, self._contract.comment(service, method), access_note(method))

        in_path = re.findall(r"{(\w+)}", route.path)
        parameters = [self._in_path(request.fields_by_name[name]) for name in in_path]
        if route.body != "*":
            rest = [field for field in request.fields if field.name not in (*in_path, route.body)]
            parameters += map(self._in_query, rest)
        if parameters:
            operation["parameters"] = parameters
        if route.body:
            body = {"application/json": {"schema": self._body(request, route.body, in_path)}}
            operation["requestBody"] = {"required": True, "content": body}
        operation["responses"] = {
            "200": self._success(method) | {"headers": _REQUEST_ID},
            "4XX": {"$ref": "#/components/responses/Refused"},
            "5XX": {"$ref": "#/components/responses/Failed"},
        }
        return operation

    def _in_path(self, field: Any) -> Schema:
        schema = {"minLength": 1} | self.requests.field(field)
        return {"name": field.name, "in": "path", "required": True, "schema": schema}

    def _in_query(self, field: Any) -> Schema:
        name, schema = field.json_name, self.requests.field(field)
        if is_map(field):
            # An exploded object puts its properties straight in the query: `labels.team=north`.
            schema["propertyNames"] = {"pattern": f"^{name}\\.."}
        needed = field in self.requests.required(field.containing_type)
        return {"name": name, "in": "query", "required": needed, "schema": schema}

    def _body(self, request: Any, body: str, in_path: list[str]) -> Schema:
        if body != "*":
            return self.requests.field(request.fields_by_name[body])
        if in_path:
            return self.requests.message(request, without=in_path)
        return self.requests.reference(request)

    def _success(self, method: Any) -> Schema:
        if method.output_type.full_name == "google.api.HttpBody":
            return {"description": "The file itself.", "content": {"*/*": {}}}
        schema = self.responses.reference(method.output_type)
        if not method.server_streaming:
            return {"description": "Success.", "content": {"application/json": {"schema": schema}}}
        lines = {"schema": {"anyOf": [schema, _ERROR]}}
        return {"description": _STREAM, "content": {"application/x-ndjson": lines}}


def _failure(statuses: range) -> Schema:
    kinds = sorted(_ERRORS, key=lambda kind: kind.http_status)
    rows = [
        f"- {kind.http_status} `{kind.reason}`" for kind in kinds if kind.http_status in statuses
    ]
    retry = {"description": "Seconds to wait, when known.", "schema": {"type": "integer"}}
    return {
        "description": "\n".join(rows),
        "headers": _REQUEST_ID | {"retry-after": retry},
        "content": {"application/json": {"schema": _ERROR}},
    }


def _error_schema() -> Schema:
    def holding(**properties: Schema) -> Schema:
        return {"type": "object", "properties": properties, "required": list(properties)}

    details = [holding(field=TEXT, description=TEXT), holding(retryAfterSeconds={"type": "number"})]
    return holding(
        error=holding(
            code=TEXT | {"enum": [kind.reason for kind in _ERRORS]},
            message=TEXT,
            details={"type": "array", "items": {"anyOf": details}},
        )
    )
