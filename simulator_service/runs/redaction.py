"""What may be stored of a conversation.

Secrets are masked, but for those that the scenario itself spells out. Those are its author's
fiction, they are stored with it anyway, and its rules and hidden facts must still find them
when the stored transcript is scored or continued.
"""

import re
from collections.abc import Sequence
from functools import cached_property

from service_kit.masking import mask_transcript, placeholder
from sparring.contract.to_json import to_json
from sparring.v1.scenario_pb2 import Scenario
from sparring.v1.transcript_pb2 import Entry

_WORD = re.compile(r"[^\W_]+")
_TOO_LONG_FOR_CHANCE = 13


class Redactor:
    def __init__(self, scenario: Scenario) -> None:
        self._scenario = scenario

    def __call__(self, transcript: Sequence[Entry]) -> list[Entry]:
        return mask_transcript(transcript, self._hide)

    def _hide(self, kind: str, secret: str) -> str:
        return secret if self._is_fiction(secret) else placeholder(kind, secret)

    def _is_fiction(self, secret: str) -> bool:
        """Whether it is whole words of the scenario, however either of them is punctuated."""
        wanted = "".join(_WORD.findall(secret.lower()))
        if not wanted or wanted not in self._words.replace(" ", ""):
            return False
        return len(wanted) >= _TOO_LONG_FOR_CHANCE or bool(
            re.search(rf"\b{' ?'.join(wanted)}\b", self._words)
        )

    @cached_property
    def _words(self) -> str:
        # Escapes such as \n would otherwise be glued to the word that follows them.
        return " ".join(_WORD.findall(re.sub(r"\\.", " ", to_json(self._scenario)).lower()))
