"""`sparring serve`."""

import os
import time
from contextlib import suppress
from enum import StrEnum
from typing import Annotated, Any

import typer

from service_kit.access.keys import Keys
from sparring.cli.operator.keys import sign_in_link
from sparring.cli.operator.store import key_store
from sparring.cli.output import Local
from sparring.client.connect import EMBEDDED, local_owner
from sparring.client.processes import Environment, ServiceProcess, command, new_key, running
from sparring.contract.connection import is_loopback
from sparring.contract.errors import Unavailable


class Service(StrEnum):
    SIMULATOR = "simulator"
    JUDGE = "judge"


def _port(meaning: str) -> Any:
    return typer.Option(min=0, max=65535, metavar="PORT", help=meaning)


def serve(
    service: Annotated[Service | None, typer.Argument(help="Run only this one.")] = None,
    grpc_port: Annotated[int | None, _port("For gRPC. Default 50051.")] = None,
    http_port: Annotated[int | None, _port("For HTTP and the studio. Default 8080.")] = None,
    judge_port: Annotated[int | None, _port("The judge's, for gRPC. Default 50052.")] = None,
    host: Annotated[str | None, typer.Option(help="Beyond loopback, TLS is required.")] = None,
    local: Local = False,
) -> None:
    """Run the simulator and the judge until stopped."""
    options: dict[str, object] = {
        "HOST": host,
        "GRPC_PORT": grpc_port,
        "HTTP_PORT": http_port,
        "JUDGE_PORT": judge_port,
    }
    if service == Service.JUDGE:
        options |= {
            "JUDGE_PORT": grpc_port if judge_port is None else judge_port,
            "JUDGE_HTTP_PORT": http_port,
        }
    environment = {
        f"SPARRING_{name}": str(value) for name, value in options.items() if value is not None
    }
    environment |= EMBEDDED if local else {}
    if service:
        program = command(service)
        os.execve(program[0], program, os.environ | environment)
    with suppress(KeyboardInterrupt):
        _serve_both(environment)


def _serve_both(environment: Environment) -> None:
    settings = os.environ | dict(environment)
    # On this machine alone, the sign-in link gets a key that ends with the process.
    visitor = new_key() if _is_private(settings) else None
    with running(environment, {visitor: local_owner()} if visitor else {}) as services:
        owner = _first_owner_key()
        _welcome(services.front, owner, visitor, settings)
        both = (services.judge, services.front)
        while not (stopped := [each for each in both if each.process.poll() is not None]):
            time.sleep(0.2)
        raise Unavailable(f"The {stopped[0].service} has stopped.")


def _is_private(settings: Environment) -> bool:
    """A proxy opens a loopback port to the world, and such a key cannot be revoked."""
    proxied = settings.get("SPARRING_BEHIND_TLS_PROXY", "").lower() not in ("", "false", "0")
    return is_loopback(settings.get("SPARRING_HOST") or "127.0.0.1") and not proxied


def _first_owner_key() -> str | None:
    with key_store() as store:
        keys, owner = Keys(store), local_owner()
        if any(key["role"] == "owner" for key in keys.all()):
            return None
        return keys.create(owner["workspace"], owner["name"], owner["role"])


def _welcome(
    simulator: ServiceProcess, owner: str | None, visitor: str | None, settings: Environment
) -> None:
    link_key = owner or visitor
    studio = sign_in_link(simulator.http_url, link_key) if link_key else simulator.http_url
    lines = [
        "Sparring is serving. Ctrl-C stops it.",
        "",
        f"  Studio and HTTP  {studio}",
        f"  gRPC             {simulator.address}",
        f"  Models           {_models(settings)}",
        "",
        "Here is your first owner key. It is shown only this once."
        if owner
        else "In another terminal:",
        "",
        f"  export SPARRING_URL={simulator.address}",
        f"  export SPARRING_API_KEY={owner or '$(sparring keys create --role owner)'}",
        "  sparring practice duplicate-charge",
        "",
    ]
    print("\n".join(lines), flush=True)


def _models(settings: Environment) -> str:
    backend = settings.get("SPARRING_BACKEND") or "claude"
    if backend == "claude" and not settings.get("ANTHROPIC_API_KEY"):
        return "none. Set ANTHROPIC_API_KEY, or serve with --local."
    return backend
