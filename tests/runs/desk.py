"""One key's view of runs, over gRPC."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

from sparring.contract.from_json import from_dict
from sparring.v1 import run_service_pb2 as rpc
from sparring.v1.agent_registry_service_pb2 import CreateAgentRequest
from sparring.v1.agent_registry_service_pb2_grpc import AgentRegistryServiceStub
from sparring.v1.run_service_pb2_grpc import RunServiceStub
from sparring.v1.scenario_service_pb2 import SaveScenarioRequest
from sparring.v1.scenario_service_pb2_grpc import ScenarioServiceStub
from tests.support.samples import SCENARIO
from tests.support.stack import new_workspace

SHORT = SCENARIO | {"opening_line": "Where is my parcel?", "max_turns": 2}
USUAL = {"scenario_id": SHORT["id"], "target_id": "bot", "mode": "text"}


class Desk:
    def __init__(self, stack, role="owner", name="olga", workspace=None):
        self.stack, self.name, self.workspace = stack, name, workspace or new_workspace()
        self.key = stack.key(role, self.workspace, name)
        self.channel = stack.client(self.key).channel
        self.runs = RunServiceStub(self.channel)
        self.scenarios = ScenarioServiceStub(self.channel)

    def furnished(self, **scenario):
        self.save(**scenario)
        self.register("bot", prompt="Be kind.")
        return self

    def colleague(self, role, name):
        return Desk(self.stack, role, name, self.workspace)

    def save(self, **fields):
        request = from_dict({"scenario": SHORT | fields}, SaveScenarioRequest)
        return self.scenarios.SaveScenario(request)

    def register(self, agent_id, kind="flow", **spec):
        request = from_dict({"id": agent_id, "kind": kind, "spec": spec}, CreateAgentRequest)
        AgentRegistryServiceStub(self.channel).CreateAgent(request)

    def create(self, **fields):
        return self.runs.CreateRun(from_dict(USUAL | fields, rpc.CreateRunRequest), timeout=500)

    def play(self, **fields):
        return self.create(wait=True, **fields)

    def sit(self, **fields):
        return self.create(**{"target_kind": "human_rep", "target_id": self.name} | fields)

    def say(self, run, content="", **fields):
        return self.runs.SendRunTurn(rpc.SendRunTurnRequest(id=run.id, content=content, **fields))

    def get(self, run):
        return self.runs.GetRun(rpc.GetRunRequest(id=run.id))

    def list(self, **fields):
        return self.runs.ListRuns(from_dict(fields, rpc.ListRunsRequest))

    def watch(self, run):
        return self.runs.WatchRun(rpc.WatchRunRequest(id=run.id), timeout=500)

    def finished(self, run):
        return [*self.watch(run)][-1]

    def cancel(self, run):
        return self.runs.CancelRun(rpc.CancelRunRequest(id=run.id))

    def delete(self, run):
        self.runs.DeleteRun(rpc.DeleteRunRequest(id=run.id))

    def score(self, run):
        return self.runs.ScoreRun(rpc.ScoreRunRequest(id=run.id, wait=True), timeout=500)


def lines(run):
    return [entry.content for entry in run.transcript]


@contextmanager
def webhook(reply):
    """Yield the spec of a deployed agent that answers each request's body with `reply(body)`."""

    class Handler(BaseHTTPRequestHandler):
        def do_POST(self):
            body = json.loads(self.rfile.read(int(self.headers["content-length"])))
            answer = json.dumps({"reply": reply(body)}).encode()
            self.send_response(200)
            self.send_header("content-length", str(len(answer)))
            self.end_headers()
            self.wfile.write(answer)

        def log_message(self, *_):
            pass

    class Server(ThreadingHTTPServer):
        request_queue_size = 256

    with Server(("127.0.0.1", 0), Handler) as server:
        server.handle_error = lambda *_: None  # A killed simulator hangs up.
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        try:
            yield {"webhook": {"url": f"http://127.0.0.1:{server.server_port}/"}, "sandboxed": True}
        finally:
            server.shutdown()
