from concurrent.futures import ThreadPoolExecutor

import grpc
import httpx2
import pytest
from opentelemetry.proto.collector.trace.v1 import trace_service_pb2, trace_service_pb2_grpc

from fake_model import Answer
from sparring.contract.errors import ModelFailed
from tests.support.stack import free_port, start_stack


class Collector(trace_service_pb2_grpc.TraceServiceServicer):
    def __init__(self):
        self.received = []

    def Export(self, request, context):
        self.received += request.resource_spans
        return trace_service_pb2.ExportTraceServiceResponse()


@pytest.fixture
def collector():
    collector, server = Collector(), grpc.server(ThreadPoolExecutor())
    trace_service_pb2_grpc.add_TraceServiceServicer_to_server(collector, server)
    collector.url = f"http://127.0.0.1:{server.add_insecure_port('127.0.0.1:0')}"
    server.start()
    yield collector
    server.stop(None)


def test_metrics_and_one_trace_span_both_services_and_hold_no_text(model, collector, tmp_path):
    marker, ports = (
        "zanzibar",
        {"SPARRING_METRICS_PORT": free_port(), "SPARRING_JUDGE_METRICS_PORT": free_port()},
    )
    environment = {name: str(port) for name, port in ports.items()}
    environment |= model.environment | {"OTEL_EXPORTER_OTLP_ENDPOINT": collector.url}
    with start_stack(tmp_path, environment) as stack, stack.client() as client:
        practice = client.practice("duplicate-charge")
        practice.turn(marker)
        model.script = lambda _: Answer(marker, status=400)
        with pytest.raises(ModelFailed, match=marker):
            practice.score()
        simulator, judge = (httpx2.get(f"http://127.0.0.1:{port}").text for port in ports.values())

    assert (
        'sparring_model_usage_total{model="claude-haiku-5-5",unit="model_calls"} 1.0' in simulator
    )
    assert (
        'sparring_call_seconds_count{method="JudgeService.Score",outcome="AI_ERROR"} 1.0' in judge
    )
    spans = {
        span.name: span
        for each in collector.received
        for scope in each.scope_spans
        for span in scope.spans
    }
    assert spans["JudgeService.Score"].parent_span_id == spans["PracticeService.Score"].span_id
    assert marker not in simulator + judge + str(collector.received)
