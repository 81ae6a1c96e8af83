"""A practice turn, a score, a streamed simulation and a rich error."""

import os

from sparring.client import Client
from sparring.contract.errors import Invalid
from sparring.v1.agent_pb2 import AgentSpec
from sparring.v1.simulation_service_pb2 import SimulateRequest
from sparring.v1.simulation_service_pb2_grpc import SimulationServiceStub
from sparring.v1.transcript_pb2 import Entry

SCENARIO = "duplicate-charge"

with Client(os.environ["SPARRING_URL"], os.environ["SPARRING_API_KEY"]) as client:
    # The service keeps nothing. The transcript lives in `practice`.
    practice = client.practice(SCENARIO)
    practice.turn()
    turn = practice.turn("I am sorry. I have refunded the second charge.")
    print(f"customer: {turn.message}")
    print(f"score: {practice.score().overall_score:.0f}")

    agent = AgentSpec(prompt="You are a billing support agent.")
    request = SimulateRequest(scenario_ids=[SCENARIO], agent=agent)
    for event in SimulationServiceStub(client.channel).StreamSimulate(request):
        if event.HasField("result"):
            print(f"result: {event.result.id} passed={event.result.passed}")
        elif event.HasField("report"):
            print(f"gate: {event.report.gate.reason}")

    try:
        client.practice(SCENARIO, [Entry(content="Who says this?")]).turn()
    except Invalid as error:
        print(f"error: {error.reason}")
        for bad in error.violations:
            print(f"field: {bad.field}: {bad.description}")
