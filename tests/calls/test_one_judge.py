from sparring.contract.from_json import from_dict
from sparring.v1.scenario_pb2 import Scenario
from sparring.v1.simulation_service_pb2 import SimulateRequest
from sparring.v1.simulation_service_pb2_grpc import SimulationServiceStub
from tests.calls.records import CARD, Records
from tests.support.samples import RUBRIC, SCENARIO


def test_practice_a_simulation_and_a_live_call_are_judged_alike(client, model):
    rubric = [*RUBRIC, {"id": "tone", "description": "The agent is warm."}]
    script = {"scripted_utterances": [f"My parcel never came. I paid with {CARD}.", "Well?"]}
    scenario = SCENARIO | {"rubric": rubric}
    batch = {"scenarios": [scenario | script], "agent": {"prompt": "Be helpful."}}
    report = SimulationServiceStub(client.channel).Simulate(from_dict(batch, SimulateRequest))
    (simulated,) = report.results
    practised = client.practice(from_dict(scenario, Scenario), simulated.transcript).score()

    records = Records(client)
    assert records.ids() == []
    about = {"agent": "Ana", "labels": {"team": "north"}}
    live = records.score(transcript=list(simulated.transcript), rubric=rubric, **about)

    first, *others = [request.raw for request in model.requests if request.kind == "judge"]
    assert others == [first, first]
    scores = [simulated.full_score, practised, live.score]
    for score in scores:
        score.ClearField("usage")
    assert scores[0] == scores[1] == scores[2]
