"""`CallService`, with requests written as plain data."""

from fake_model import judge_finds
from sparring.contract.from_json import from_dict
from sparring.v1 import call_service_pb2 as pb
from sparring.v1.call_service_pb2_grpc import CallServiceStub
from tests.support.samples import score_request

CARD = "4111 1111 1111 1111"
OTHER_CARD = "5555 5555 5555 4444"


def saying(agent, customer="My parcel never came."):
    return [{"role": "customer", "content": customer}, {"role": "agent", "content": agent}]


def finds(model, answers=None, met=True):
    model.script = lambda request: judge_finds(request, answers, met)


class Records:
    def __init__(self, client):
        self.stub = CallServiceStub(client.channel)

    def score(self, call_id="c1", *, agent="", labels=None, started_at=None, **grading):
        about = {"call_id": call_id, "agent": agent, "labels": labels, "started_at": started_at}
        request = from_dict(
            about | {"score_request": score_request(**grading)}, pb.ScoreCallRequest
        )
        return self.stub.ScoreCall(request)

    def rescore(self, call_id="c1", **grading):
        request = from_dict({"call_id": call_id, "score_request": grading}, pb.RescoreCallRequest)
        return self.stub.RescoreCall(request)

    def review(self, action, call_id="c1", **fields):
        request = from_dict({"call_id": call_id, "action": action} | fields, pb.ReviewCallRequest)
        return self.stub.ReviewCall(request)

    def override(self, criterion_id, call_id="c1", **finding):
        overrides = [{"criterion_id": criterion_id} | finding]
        return self.review("override", call_id, overrides=overrides)

    def get(self, call_id="c1"):
        return self.stub.GetCall(pb.GetCallRequest(call_id=call_id))

    def delete(self, call_id="c1"):
        return self.stub.DeleteCall(pb.DeleteCallRequest(call_id=call_id))

    def page(self, **filters):
        return self.stub.ListCalls(from_dict(filters, pb.ListCallsRequest))

    def ids(self, **filters):
        return [call.id for call in self.page(**filters).calls]

    def report(self, **filters):
        return self.stub.GetAgentReport(from_dict(filters, pb.GetAgentReportRequest))
