"""What may be stored of a conversation.

Secrets are masked, but for those that the scenario itself spells out. Those are its author's
fiction, they are stored with it anyway, and its rules and hidden facts must still find them
when the stored transcript is scored or continued.
"""

import re
from collections.abc import Mapping, Sequence

from google.protobuf.struct_pb2 import Value

from service_kit.masking import mask_transcript
from sparring.contract.to_json import to_json
from sparring.v1.scenario_pb2 import Scenario
from sparring.v1.transcript_pb2 import Entry

_PLACEHOLDER = re.compile(r"(\[[A-Z_]+\])")
_WORD = re.compile(r"[^\W_]+")


class Redactor:
    def __init__(self, scenario: Scenario) -> None:
        # Escapes such as \n would otherwise be glued to the word that follows them.
        self._words = _WORD.findall(re.sub(r"\\.", " ", to_json(scenario)).lower())
        self._run_together = "".join(self._words)

    def __call__(self, transcript: Sequence[Entry]) -> list[Entry]:
        masked = mask_transcript(transcript)
        for original, entry in zip(transcript, masked, strict=True):
            if entry == original:
                continue
            entry.content = self._spared_text(original.content, entry.content)
            for made, call in zip(original.tool_calls, entry.tool_calls, strict=True):
                self._spare_fields(made.arguments.fields, call.arguments.fields)
                self._spare(made.result, call.result)
        return masked

    def _is_fiction(self, secret: str) -> bool:
        """Whether it is whole words of the scenario, however either of them is punctuated."""
        wanted = "".join(_WORD.findall(secret.lower()))
        if not wanted or wanted not in self._run_together:
            return False
        return bool(re.search(rf"\b{' ?'.join(wanted)}\b", " ".join(self._words)))

    def _spared_text(self, original: str, masked: str) -> str:
        """The text between the placeholders is unchanged, which shows what each stands for."""
        pieces = _PLACEHOLDER.split(masked)
        start = len(pieces[0])
        for index in range(1, len(pieces), 2):
            after = pieces[index + 1]
            is_last = index + 2 == len(pieces)
            end = len(original) - len(after) if is_last else original.find(after, start + 1)
            if self._is_fiction(original[start:end]):
                pieces[index] = original[start:end]
            start = end + len(after)
        return "".join(pieces)

    def _spare_fields(self, original: Mapping[str, Value], masked: Mapping[str, Value]) -> None:
        for name, value in masked.items():
            self._spare(original[name], value)

    def _spare(self, original: Value, masked: Value) -> None:
        if original == masked:
            return
        match original.WhichOneof("kind"):
            case "string_value":
                masked.string_value = self._spared_text(original.string_value, masked.string_value)
            case "number_value" if self._is_fiction(f"{original.number_value:.0f}"):
                masked.CopyFrom(original)
            case "struct_value":
                self._spare_fields(original.struct_value.fields, masked.struct_value.fields)
            case "list_value":
                for pair in zip(original.list_value.values, masked.list_value.values, strict=True):
                    self._spare(*pair)
