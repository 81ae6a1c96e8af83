"""Small batches, and ways to play them."""

from sparring.contract.from_json import from_dict
from sparring.contract.to_json import to_dict
from sparring.v1.simulation_service_pb2 import SimulateRequest
from sparring.v1.simulation_service_pb2_grpc import SimulationServiceStub
from tests.support.samples import SCENARIO

PROMPT_AGENT = {"prompt": "You work in support."}


def scripted(name="lost-parcel", lines=("My parcel never came.",), **fields):
    return SCENARIO | {"id": name, "scripted_utterances": list(lines)} | fields


def live(name="lost-parcel", **fields):
    return SCENARIO | {"id": name, "max_turns": 2} | fields


def rule(check, **fields):
    return [{"id": "rule", "checks": [check], **fields}]


def request(agent, *scenarios, **fields):
    batch = {"agent": agent, "scenarios": list(scenarios or [scripted()])}
    return from_dict(batch | fields, SimulateRequest)


def play(client, agent, *scenarios, **fields):
    return SimulationServiceStub(client.channel).Simulate(request(agent, *scenarios, **fields))


def play_one(client, agent, scenario=None, **fields):
    """The one result, as JSON."""
    return to_dict(play(client, agent, scenario or scripted(), **fields).results[0])


def said(result):
    return [(entry["role"], entry["content"]) for entry in result["transcript"]]


def asked(model, kind):
    return [each for each in model.requests if each.kind == kind]
