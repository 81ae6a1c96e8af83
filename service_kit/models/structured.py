"""Structured answers: a pydantic class gives the schema, and checks what comes back."""

from functools import cache
from typing import Any, Self

import jiter
import pydantic

from service_kit.models.prompt import Reply, Unusable

# Providers refuse or ignore keywords beyond these, so ranges are checked here instead.
_KEYWORDS = {"type", "enum", "items", "minItems", "properties", "required", "additionalProperties"}


class Shape(pydantic.BaseModel):
    model_config = pydantic.ConfigDict(extra="forbid", strict=True, allow_inf_nan=False)

    @classmethod
    def read(cls, reply: Reply) -> Self:
        try:
            data = jiter.from_json(reply.text.encode(errors="replace"), catch_duplicate_keys=True)
        except ValueError:
            raise Unusable("its answer is not one JSON object") from None
        try:
            return cls.model_validate(data)
        except pydantic.ValidationError as error:
            mistake = error.errors()[0]
            # An unknown field's name is the model's own text, and stays out of messages.
            known = mistake["loc"][:-1] if mistake["type"] == "extra_forbidden" else mistake["loc"]
            where = ".".join(map(str, known)) or "the top"
            raise Unusable(f"its answer is malformed at {where} ({mistake['msg']})") from None


@cache
def schema_of(shape: type[Shape]) -> dict[str, Any]:
    whole = shape.model_json_schema()

    def portable(node: dict[str, Any]) -> dict[str, Any]:
        if reference := node.get("$ref"):
            node = whole["$defs"][reference.rpartition("/")[2]]
        kept = {key: value for key, value in node.items() if key in _KEYWORDS}
        if "items" in kept:
            kept["items"] = portable(kept["items"])
        if "properties" in kept:
            kept["properties"] = {name: portable(each) for name, each in kept["properties"].items()}
        return kept

    return portable(whole)
