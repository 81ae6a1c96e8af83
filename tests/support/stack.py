"""Both services as real processes, on the fake model."""

import os
import socket
import subprocess
import sys
import time
import uuid
from contextlib import closing, contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path

import httpx2

from service_kit.access.keys import Keys
from service_kit.access.store import open_key_store
from service_kit.settings import StoreSettings
from sparring.client import AsyncClient, Client
from sparring.client.processes import ServiceProcess, Services, running

FREE_PORTS = {"SPARRING_GRPC_PORT": "0", "SPARRING_HTTP_PORT": "0", "SPARRING_JUDGE_PORT": "0"}


@dataclass
class Stack:
    home: Path
    environment: dict
    services: Services
    keys: Keys

    @property
    def url(self):
        return str(self.services.front.address)

    @property
    def http_url(self):
        return self.services.front.http_url

    @property
    def log(self):
        return (self.home / "services.log").read_text()

    def key(self, role="owner", workspace=None, name="", scopes=()):
        """A new key, by default in a workspace of its own, so that tests cannot meet."""
        return self.keys.create(workspace or new_workspace(), name, role, scopes)

    def client(self, key=None):
        return Client(self.url, key or self.key())

    def async_client(self, key=None):
        return AsyncClient(self.url, key or self.key())

    def http(self, key=None):
        headers = {"authorization": f"Bearer {key or self.key()}"}
        return httpx2.Client(base_url=self.http_url, headers=headers, timeout=120, verify=False)

    def cli(self, *arguments, key=None, **options):
        """Run the command line against these services."""
        remote = {"SPARRING_URL": self.url, "SPARRING_API_KEY": key or self.key()}
        return cli(*arguments, environment={"SPARRING_HOME": str(self.home), **remote}, **options)


def start_stack(home, environment, judge_only=False):
    return _start(home, environment, partial(running, keys={}, judge_only=judge_only))


def start_simulator(home, environment):
    """A simulator alone. `environment` says where its judge is."""

    @contextmanager
    def alone(environment, log):
        with closing(ServiceProcess("simulator", log)) as simulator:
            simulator.start(environment, {})
            simulator.wait_until_serving()
            yield Services(None, simulator)

    return _start(home, environment, alone)


@contextmanager
def _start(home, environment, run):
    home.mkdir(exist_ok=True)
    usual = {"SPARRING_HOME": str(home), "SPARRING_SHUTDOWN_SECONDS": "1", **FREE_PORTS}
    environment = usual | environment
    store_settings = StoreSettings(home=home, database_url=environment.get("SPARRING_DATABASE_URL"))
    with (
        closing(open_key_store(store_settings)) as store,
        (home / "services.log").open("ab") as log,
        run(environment, log=log) as services,
    ):
        yield Stack(home, environment, services, Keys(store))


def cli(*arguments, environment, input="", **options):
    return subprocess.run(
        [sys.executable, "-m", "sparring.cli", *map(str, arguments)],
        env=os.environ | environment,
        input=input,
        capture_output=True,
        text=True,
        **options,
    )


def new_workspace():
    return f"w-{uuid.uuid4().hex[:12]}"


def eventually(condition, seconds=30):
    """Wait for `condition()` to be true, and return it."""
    deadline = time.monotonic() + seconds
    while not (result := condition()):
        assert time.monotonic() < deadline, "the condition never came true"
        time.sleep(0.02)
    return result


def files_holding(marker, folder):
    return [
        path
        for path in folder.rglob("*")
        if path.is_file() and marker.encode() in path.read_bytes()
    ]


def free_port():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        return listener.getsockname()[1]
