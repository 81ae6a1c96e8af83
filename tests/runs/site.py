"""Simulators as processes of their own, which a test can kill, freeze and cut off."""

import socket
import threading
from contextlib import contextmanager, suppress
from dataclasses import replace

from service_kit.access.roles import JUDGE
from sparring.v1 import run_pb2
from tests.conftest import OPEN
from tests.runs.desk import Desk, lines
from tests.runs.ports import reserved_port
from tests.support.stack import start_simulator, start_stack

COMPLETED = run_pb2.RUN_STATUS_COMPLETED
SCRIPT = ["One.", "Two.", "Three."]


class Site:
    """A judge, and any number of simulators that share its key store."""

    def __init__(self, exits, home, environment, judge=None):
        self.exits, self.home, self.judge = exits, home, judge
        port = exits.enter_context(reserved_port())
        own = {"SPARRING_REPLICA_TIMEOUT_SECONDS": "3", "SPARRING_JUDGE_PORT": str(port)}
        self.environment = OPEN | own | environment
        if judge:
            self.environment["SPARRING_KEYS_DATABASE_URL"] = f"sqlite:///{judge.home}/keys.db"
        else:
            self.start_judge()
        self.environment |= {
            "JUDGE_API_BASE_URL": str(self.judge.services.judge.address),
            "JUDGE_API_TOKEN": self.judge.key("", scopes=[JUDGE]),
        }

    def start_judge(self):
        self.judge = self.exits.enter_context(start_stack(self.home, self.environment, True))

    def simulator(self, **settings):
        named = {f"SPARRING_{name.upper()}": str(value) for name, value in settings.items()}
        stack = self.exits.enter_context(start_simulator(self.home, self.environment | named))
        return replace(stack, keys=self.judge.keys)


def with_agent(stack, agent):
    desk = Desk(stack)
    desk.save(scripted_utterances=SCRIPT)
    desk.register("bot", **agent.spec, timeout_seconds=600)
    return desk


def beside(desk, stack):
    return Desk(stack, workspace=desk.workspace)


def send(stack, number):
    stack.services.front.process.send_signal(number)


def assert_whole(run):
    """Scored, with each line once, and all of the agent's from one session."""
    session = lines(run)[1].split()[-1]
    assert lines(run) == [said for line in SCRIPT for said in (line, f"{line} {session}")]
    assert run.status == COMPLETED


@contextmanager
def relay(listen, target):
    """Pass connections on from one loopback port to another. Leaving cuts them all."""
    sockets = []

    def pump(source, sink):
        with suppress(OSError):
            while data := source.recv(65536):
                sink.sendall(data)

    def accept():
        with suppress(OSError):
            while True:
                pair = [listener.accept()[0], socket.create_connection(("127.0.0.1", target))]
                sockets.extend(pair)
                for ends in (pair, pair[::-1]):
                    threading.Thread(target=pump, args=ends, daemon=True).start()

    with socket.create_server(("127.0.0.1", listen)) as listener:
        (accepting := threading.Thread(target=accept, daemon=True)).start()
        yield
        listener.shutdown(socket.SHUT_RDWR)
        accepting.join()
    for each in sockets:
        with suppress(OSError), each:
            each.shutdown(socket.SHUT_RDWR)
