"""The documents that describe the contract."""

import json
from pathlib import Path

from scripts.codegen.contract import Contract
from scripts.codegen.openapi import openapi
from scripts.codegen.reference import reference
from scripts.codegen.schemas import Schema
from scripts.codegen.suite_schema import suite_schema


def documents(image: Path) -> dict[str, bytes]:
    """Each one's content, by its path in the project."""
    contract = Contract(image)
    return {
        "docs/openapi.json": _json(openapi(contract)),
        "docs/reference.md": reference(contract).encode(),
        "clients/python/sparring/gate/starter/suite.schema.json": _json(suite_schema(contract)),
    }


def _json(document: Schema) -> bytes:
    return f"{json.dumps(document, indent=2, ensure_ascii=False)}\n".encode()
