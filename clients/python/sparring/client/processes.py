"""The services as child processes."""

import json
import secrets
import subprocess
import sys
from collections.abc import Iterator, Mapping
from contextlib import ExitStack, closing, contextmanager, suppress
from dataclasses import dataclass
from importlib.util import find_spec
from typing import IO, Any

from sparring.contract.connection import Address, host_and_port
from sparring.contract.errors import Invalid

Environment = Mapping[str, str]
Holder = Mapping[str, Any]
"""Whose a key is: its `workspace`, `name`, and `role` or `scopes`."""

_SIMULATOR_AT_JUDGE = {
    "workspace": "default",
    "name": "simulator",
    "scopes": ["sales:simulations:judge"],
}


def command(service: str) -> list[str]:
    if find_spec(f"{service}_service") is None:
        raise Invalid("Only the client is installed. Set SPARRING_URL and SPARRING_API_KEY.")
    # -P keeps a module in the user's working folder from shadowing one that a service imports.
    return [sys.executable, "-P", "-m", f"{service}_service"]


def new_key() -> str:
    return f"spr_{secrets.token_hex(28)}"


class ServiceProcess:
    """It loads at once, serves after `start`, and stops when closed or when this process dies."""

    def __init__(self, service: str, log: IO[bytes] | None = None) -> None:
        self.service = service
        self.process = subprocess.Popen(
            [*command(service), "--supervised"],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=log,
            # Ctrl-C goes to the parent alone, which may still need the service to finish up.
            start_new_session=True,
        )
        self._news: dict[str, Any] = {}

    def start(self, environment: Environment, keys: Mapping[str, Holder]) -> None:
        """`keys` hold for this process alone, and are never stored."""
        assert self.process.stdin
        with suppress(BrokenPipeError):
            orders = json.dumps({"environment": dict(environment), "keys": dict(keys)})
            self.process.stdin.write(f"{orders}\n".encode())
            self.process.stdin.flush()

    def wait_until_serving(self) -> None:
        self._told("serving")

    def _told(self, name: str) -> Any:
        """Wait until the service has said this about itself."""
        assert self.process.stdout
        while name not in self._news:
            if not (line := self.process.stdout.readline()):
                raise Invalid(f"The {self.service} did not start.")
            self._news |= json.loads(line)
        return self._news[name]

    @property
    def address(self) -> Address:
        return Address(self._host, self._told("grpc"), self._told("tls"))

    @property
    def http_url(self) -> str:
        scheme = "https" if self._told("tls") else "http"
        return f"{scheme}://{host_and_port(self._host, self._told('http'))}"

    @property
    def _host(self) -> str:
        host: str = self._told("host")
        return {"0.0.0.0": "127.0.0.1", "::": "::1"}.get(host, host)

    def close(self) -> None:
        self.process.terminate()
        try:
            with suppress(BrokenPipeError, ValueError):
                self.process.communicate()
        finally:
            self.process.kill()  # Reached alive only on a second Ctrl-C.


@dataclass(frozen=True, slots=True)
class Services:
    judge: ServiceProcess
    simulator: ServiceProcess | None

    @property
    def front(self) -> ServiceProcess:
        """The one to call. The simulator relays the judge's methods."""
        return self.simulator or self.judge


@contextmanager
def running(
    environment: Environment,
    keys: Mapping[str, Holder],
    *,
    judge_only: bool = False,
    log: IO[bytes] | None = None,
) -> Iterator[Services]:
    """Start the judge and the simulator, with a key minted for the one to call the other."""
    with ExitStack() as stack:
        judge = stack.enter_context(closing(ServiceProcess("judge", log)))
        simulator = (
            None if judge_only else stack.enter_context(closing(ServiceProcess("simulator", log)))
        )
        token = new_key()
        # The simulator is the way in, so the judge stays on loopback whatever the host is.
        private = {"SPARRING_HOST": "127.0.0.1", "SPARRING_TLS_CERT": "", "SPARRING_TLS_KEY": ""}
        judge.start({**environment, **private}, {**keys, token: _SIMULATOR_AT_JUDGE})
        if simulator:
            link = {"JUDGE_API_BASE_URL": str(judge.address), "JUDGE_API_TOKEN": token}
            simulator.start({**environment, **link}, keys)
            simulator.wait_until_serving()
        judge.wait_until_serving()
        yield Services(judge, simulator)
