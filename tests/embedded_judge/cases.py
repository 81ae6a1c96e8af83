"""Conversations in shorthand, and a stand-in for the entailment model."""

import re

from google.protobuf.json_format import ParseDict

from judge_service.scoring.questions import Case, Kind, Question
from service_kit.embedded.entailment import Inference
from sparring.v1.transcript_pb2 import ROLE_AGENT, ROLE_CUSTOMER, Entry, ToolCall


def call(name, result=None, **arguments):
    return ParseDict({"name": name, "arguments": arguments, "result": result}, ToolCall())


def entry(line):
    """A tool call, a customer's line that starts with "> ", or an agent's line."""
    if isinstance(line, ToolCall):
        return Entry(role=ROLE_AGENT, tool_calls=[line])
    role = ROLE_CUSTOMER if line.startswith("> ") else ROLE_AGENT
    return Entry(role=role, content=line.removeprefix("> "))


def case(text, lines, kind=Kind.CHECK, visible=False):
    transcript = [entry(line) for line in lines]
    visible = visible or any(each.tool_calls for each in transcript)
    return Case(transcript, [Question("q", kind, text)], tool_calls_visible=visible)


class Keywords:
    """Finds entailment where the hypothesis and the premise match one of its pairs of patterns."""

    def __init__(self, rules):
        self.rules = rules
        self.read = []

    def infer(self, pairs):
        self.read += pairs
        return [self._inference(*pair) for pair in pairs]

    def _inference(self, premise, hypothesis):
        line = premise.partition('"')[2]
        entails = any(
            re.search(sought, hypothesis) and re.search(said, line)
            for sought, said in self.rules.items()
        )
        return Inference(entail=0.999 if entails else 0.001, contradict=0, tokens=1)
