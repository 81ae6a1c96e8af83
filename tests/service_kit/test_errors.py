"""Every row of the error table, on both transports."""

import json
from dataclasses import dataclass

import grpc
import pytest
from google.rpc import error_details_pb2
from grpc_status import rpc_status

from fake_model import Answer
from simulator_service.judge import Judge
from sparring.contract.connection import Address
from sparring.contract.errors import JudgeUnavailable
from sparring.contract.from_json import from_dict
from sparring.v1.practice_service_pb2 import ScorePracticeRequest, TurnRequest
from sparring.v1.practice_service_pb2_grpc import PracticeServiceStub
from tests.support.samples import SCENARIO, TRANSCRIPT
from tests.support.stack import new_workspace, start_simulator, start_stack

PRESET = {"scenario_id": "duplicate-charge", "transcript": TRANSCRIPT}
STATUSES = {
    "VALIDATION_ERROR": {"grpc": "INVALID_ARGUMENT", "http": 422},
    "UNAUTHENTICATED": {"grpc": "UNAUTHENTICATED", "http": 401},
    "FORBIDDEN": {"grpc": "PERMISSION_DENIED", "http": 403},
    "NOT_FOUND": {"grpc": "NOT_FOUND", "http": 404},
    "RATE_LIMITED": {"grpc": "RESOURCE_EXHAUSTED", "http": 429},
    "LLM_UNAVAILABLE": {"grpc": "FAILED_PRECONDITION", "http": 503},
    "AI_ERROR": {"grpc": "UNAVAILABLE", "http": 502},
    "JUDGE_UNAVAILABLE": {"grpc": "UNAVAILABLE", "http": 503},
}


@dataclass
class Refusal:
    status: object
    reason: str
    fields: list
    retry_after: float


def over_grpc(stack, method, body, key):
    request = from_dict(body, TurnRequest if method == "Turn" else ScorePracticeRequest)
    metadata = [("authorization", f"Bearer {key}")] if key else []
    with Address.parse(stack.url).channel() as channel, pytest.raises(grpc.RpcError) as failure:
        getattr(PracticeServiceStub(channel), method)(request, metadata=metadata)
    info = error_details_pb2.ErrorInfo()
    bad, retry = error_details_pb2.BadRequest(), error_details_pb2.RetryInfo()
    for detail in rpc_status.from_call(failure.value).details:
        any(detail.Unpack(known) for known in (info, bad, retry))
    fields = [violation.field for violation in bad.field_violations]
    return Refusal(failure.value.code().name, info.reason, fields, retry.retry_delay.seconds)


def over_http(stack, method, body, key):
    with stack.http(key) as http:
        if not key:
            del http.headers["authorization"]
        response = http.post(f"/api/v1/practice-studio/{method.lower()}", json=body)
    error = response.json()["error"]
    assert error["message"]
    fields = [detail["field"] for detail in error["details"] if "field" in detail]
    retry_after = int(response.headers.get("retry-after", 0))
    return Refusal(response.status_code, error["code"], fields, retry_after)


@pytest.fixture(params=["grpc", "http"])
def refused(request):
    def check(reason, stack, method="Turn", body=PRESET, key=None):
        send = {"grpc": over_grpc, "http": over_http}[request.param]
        refusal = send(stack, method, body, stack.key("member") if key is None else key)
        assert (refusal.reason, refusal.status) == (reason, STATUSES[reason][request.param])
        return refusal

    return check


@pytest.fixture(scope="module")
def keyless(tmp_path_factory):
    """Services with no model, and a low rate limit."""
    environment = {"SPARRING_RATE_GENERATION": "2/hour"}
    with start_stack(tmp_path_factory.mktemp("keyless"), environment) as stack:
        yield stack


def test_a_bad_field_is_named(refused, stack):
    body = {"scenario": SCENARIO | {"rubric": [{"id": "a", "description": "b", "weight": 0}]}}
    assert refused("VALIDATION_ERROR", stack, body=body).fields == ["scenario.rubric[0].weight"]


@pytest.mark.parametrize("body", [{}, PRESET | {"scenario": SCENARIO}])
def test_exactly_one_scenario_is_needed(refused, stack, body):
    refused("VALIDATION_ERROR", stack, body=body)


def test_the_judges_refusal_reaches_the_caller_whole(refused, stack):
    body = PRESET | {"transcript": TRANSCRIPT[:1]}
    assert refused("VALIDATION_ERROR", stack, "Score", body).fields == ["transcript"]


def test_thousands_of_bad_fields_still_make_a_readable_error(refused, stack):
    refused("VALIDATION_ERROR", stack, body=PRESET | {"transcript": [{}] * 3000})


@pytest.mark.parametrize("key", ["", "spr_made_up"])
def test_a_key_is_needed(refused, stack, key):
    refused("UNAUTHENTICATED", stack, key=key)


def test_the_scope_is_needed(refused, stack):
    refused("FORBIDDEN", stack, key=stack.key("", scopes=["sales:simulations:judge"]))


def test_an_unknown_id_is_not_found(refused, stack):
    refused("NOT_FOUND", stack, body={"scenario_id": "ü" * 100})


def test_turn_and_score_share_one_limit_for_each_workspace(refused, keyless):
    workspace = new_workspace()
    first, second = (keyless.key(workspace=workspace) for _ in range(2))
    refused("LLM_UNAVAILABLE", keyless, "Turn", key=first)
    refused("LLM_UNAVAILABLE", keyless, "Score", key=first)
    assert 3500 < refused("RATE_LIMITED", keyless, key=second).retry_after <= 3600
    refused("LLM_UNAVAILABLE", keyless)


@pytest.mark.parametrize("method", ["Turn", "Score"])
def test_a_failed_model_is_an_ai_error(refused, stack, model, method):
    model.script = lambda _: Answer("no", status=400)
    refused("AI_ERROR", stack, method)


@pytest.fixture(scope="module")
def lone_simulator(tmp_path_factory, shared_stack):
    """A simulator whose key the judge does not know."""
    judge = str(shared_stack.services.judge.address)
    environment = {"JUDGE_API_BASE_URL": judge, "JUDGE_API_TOKEN": "spr_unknown"}
    with start_simulator(tmp_path_factory.mktemp("lone"), environment) as stack:
        yield stack


def test_a_judge_that_refuses_the_service_key_is_unavailable(refused, lone_simulator):
    refused("JUDGE_UNAVAILABLE", lone_simulator, "Score")


async def test_a_server_that_is_no_judge_is_unavailable():
    server = grpc.aio.server()
    port = server.add_insecure_port("127.0.0.1:0")
    await server.start()
    try:
        async with Address.parse(f"127.0.0.1:{port}").async_channel() as channel:
            with pytest.raises(JudgeUnavailable, match="JUDGE_API_BASE_URL"):
                await Judge(channel, "spr_from_a_file\n").models()
    finally:
        await server.stop(None)


class TestWithTheJudgeDown:
    @pytest.fixture(scope="class")
    @staticmethod
    def bereft(tmp_path_factory, shared_model):
        with start_stack(tmp_path_factory.mktemp("bereft"), shared_model.environment) as stack:
            stack.services.judge.process.kill()
            stack.services.judge.process.wait()
            yield stack

    def test_scoring_is_unavailable(self, refused, bereft):
        refused("JUDGE_UNAVAILABLE", bereft, "Score")

    def test_turns_go_on(self, bereft, model):
        assert bereft.client().practice("duplicate-charge").turn("Hello.").message


@pytest.mark.parametrize(
    ("body", "cause"),
    [
        ("{", "not valid JSON"),
        ("[]", "must be an object"),
        ("[" * 100_000, "recursion limit"),
        ('{"scenarioId": "a", "scenario_id": "b"}', "given twice"),
        ('{"scenarioId": 7}', "must be text"),
        ('{"scenarioId": "\\ud800"}', "not valid JSON"),
        ('{"senarioId": "a"}', "did you mean scenario_id"),
        (json.dumps(PRESET | {"transcript": [{"role": "user"}]}), "one of customer, agent"),
        (" " * 17 * 2**20, "larger than 16 MB"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_body_is_refused_with_its_cause(stack, body, cause):
    response = stack.http().post("/api/v1/practice-studio/turn", content=body)
    assert response.status_code == 422
    assert cause in response.json()["error"]["message"]


def test_an_unknown_route_has_the_same_error_shape(stack):
    response = stack.http().get("/api/v1/nothing")
    assert (response.status_code, response.json()["error"]["code"]) == (404, "NOT_FOUND")
