import asyncio
import json
import signal
import threading
from dataclasses import replace
from http.client import HTTPConnection

import grpc
import httpx2
import pytest
from grpc_health.v1 import health_pb2, health_pb2_grpc
from grpc_reflection.v1alpha.proto_reflection_descriptor_database import (
    ProtoReflectionDescriptorDatabase,
)
from pydantic import ValidationError

from fake_model import Answer, customer_says
from service_kit.serving import endpoint
from service_kit.settings import Settings
from sparring.client import Client
from sparring.contract.connection import WORKSPACE_HEADER, Address
from sparring.contract.errors import DeadlineExceeded, ModelFailed, Unauthenticated
from sparring.contract.from_json import from_dict
from sparring.v1.judge_service_pb2_grpc import JudgeServiceStub
from sparring.v1.practice_service_pb2 import ScorePracticeRequest, TurnRequest
from sparring.v1.practice_service_pb2_grpc import PracticeServiceStub
from tests.support.certificates import self_signed
from tests.support.samples import TRANSCRIPT, score_request
from tests.support.stack import eventually, new_workspace, start_simulator

BODY = {"scenario_id": "duplicate-charge", "transcript": TRANSCRIPT}
REQUESTS = {"Turn": TurnRequest, "StreamTurn": TurnRequest, "Score": ScorePracticeRequest}


def hang(_request):
    return Answer(delay=600)


@pytest.mark.parametrize("method", REQUESTS)
def test_a_grpc_disconnect_closes_the_model_connection(stack, model, method):
    model.script = hang
    with Address.parse(stack.url).channel() as channel:
        rpc = getattr(PracticeServiceStub(channel), method)
        start = getattr(rpc, "future", rpc)
        metadata = [("authorization", f"Bearer {stack.key()}")]
        call = start(from_dict(BODY, REQUESTS[method]), metadata=metadata)
        (upstream,) = eventually(lambda: model.requests)
        assert not upstream.disconnected
        call.cancel()
    eventually(lambda: upstream.disconnected)


@pytest.mark.parametrize("route", ["turn", "turn:stream", "score"])
def test_an_http_disconnect_closes_the_model_connection(stack, model, route):
    model.script = hang
    url = httpx2.URL(stack.http_url)
    connection = HTTPConnection(url.host, url.port)
    headers = {"authorization": f"Bearer {stack.key()}"}
    connection.request("POST", f"/api/v1/practice-studio/{route}", json.dumps(BODY), headers)
    (upstream,) = eventually(lambda: model.requests)
    assert not upstream.disconnected
    connection.close()
    eventually(lambda: upstream.disconnected)


def test_a_deadline_cancels_the_model_call_across_both_services(client, model):
    model.script = hang
    with pytest.raises(DeadlineExceeded):
        PracticeServiceStub(client.channel).Score(from_dict(BODY, ScorePracticeRequest), timeout=3)
    eventually(lambda: model.requests[0].disconnected)


def test_a_retry_that_would_outlast_the_deadline_is_not_waited_for(client, model):
    model.answer_with(Answer(status=429, headers={"retry-after": "3600"}))
    with pytest.raises(ModelFailed) as failure:
        PracticeServiceStub(client.channel).Turn(from_dict(BODY, TurnRequest), timeout=30)
    assert (failure.value.retry_after, len(model.requests)) == (3600, 1)


def test_one_request_id_is_in_the_logs_of_both_services(stack):
    response = stack.http().post("/api/v1/practice-studio/score", json=BODY)

    def services():
        lines = map(json.loads, stack.log.splitlines())
        wanted = response.headers["x-request-id"]
        return {line["service"] for line in lines if line.get("request_id") == wanted}

    eventually(lambda: services() == {"simulator", "judge"})


def test_health_needs_no_key(stack):
    assert httpx2.get(f"{stack.http_url}/healthz").status_code == 200
    for service in (stack.services.judge, stack.services.simulator):
        with service.address.channel() as channel:
            reply = health_pb2_grpc.HealthStub(channel).Check(health_pb2.HealthCheckRequest())
        assert reply.status == health_pb2.HealthCheckResponse.SERVING


def test_reflection_describes_the_services_to_a_key_holder(stack, client):
    database = ProtoReflectionDescriptorDatabase(client.channel)
    assert "sparring.v1.PracticeService" in database.get_services()
    assert database.FindFileContainingSymbol("sparring.v1.JudgeService").service[0].method
    with Address.parse(stack.url).channel() as channel, pytest.raises(grpc.RpcError) as failure:
        ProtoReflectionDescriptorDatabase(channel).get_services()
    assert failure.value.code() == grpc.StatusCode.UNAUTHENTICATED


def test_a_revoked_key_is_refused_at_once(stack):
    key = stack.key()
    with stack.client(key) as client:
        assert client.scenarios()
        stack.keys.revoke(key)
        with pytest.raises(Unauthenticated):
            client.scenarios()


def test_only_the_service_key_may_name_the_workspace_that_it_acts_for(stack):
    workspace = new_workspace()
    request = score_request(rubric=[])
    for key in (stack.key(), stack.key("", scopes=["sales:simulations:judge"])):
        with Client(str(stack.services.judge.address), key) as judge:
            JudgeServiceStub(judge.channel).Score(request, metadata=[(WORKSPACE_HEADER, workspace)])
    with stack.http(stack.key(workspace=workspace)) as http:
        (spend,) = eventually(lambda: http.get("/api/v1/usage?days=1").json()["spend"])
    assert (spend["service"], spend["modelCalls"]) == ("judge", 1)
    assert spend["costCents"] > 0


def test_beyond_loopback_it_is_tls_or_a_proxy():
    with pytest.raises(ValidationError, match="SPARRING_TLS_CERT"):
        Settings(host="0.0.0.0")
    assert Settings(host="0.0.0.0", behind_tls_proxy=True).host == "0.0.0.0"


def test_over_tls_a_full_service_sheds_load_and_sigterm_drains(model, tmp_path):
    cert, private = self_signed(tmp_path)
    limits = {"SPARRING_MAX_CALLS": "1", "SPARRING_SHUTDOWN_SECONDS": "60"}
    tls = {"SPARRING_TLS_CERT": str(cert), "SPARRING_TLS_KEY": str(private)}
    draining = threading.Event()
    model.script = lambda _: replace(customer_says("Still here."), held_until=draining)
    with start_simulator(tmp_path, model.environment | limits | tls) as stack:
        simulator, key = stack.services.simulator, stack.key()
        trusted = grpc.ssl_channel_credentials(cert.read_bytes())
        with grpc.secure_channel(f"127.0.0.1:{simulator.address.port}", trusted) as channel:
            metadata = [("authorization", f"Bearer {key}")]
            turn = PracticeServiceStub(channel).Turn.future(
                from_dict(BODY, TurnRequest), metadata=metadata
            )
            eventually(lambda: model.requests)
            with stack.http(key) as http:
                shed = http.get("/api/v1/practice-studio/scenarios")
            assert shed.url.scheme == "https"
            assert (shed.status_code, shed.headers["retry-after"]) == (429, "1")
            simulator.process.send_signal(signal.SIGTERM)
            eventually(lambda: "draining" in stack.log)
            draining.set()
            assert turn.result().message == "Still here."
        assert simulator.process.wait(60) == 0


async def test_a_request_that_stalls_is_ended(monkeypatch):
    monkeypatch.setattr(endpoint, "_ARRIVAL_SECONDS", 0.01)
    with pytest.raises(DeadlineExceeded, match="did not arrive"):
        await endpoint._first(lambda _on_bytes: asyncio.Event().wait(), print)
