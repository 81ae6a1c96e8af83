"""The entry point. It imports only the command that is run, so that the rest cost nothing."""

import os
import signal
import sys
import traceback
from importlib import import_module
from io import TextIOWrapper
from typing import Any

from sparring.cli.exits import ExitCode, exit_code
from sparring.contract.errors import Invalid, SparringError

try:
    import typer
except ModuleNotFoundError:
    print("The command line is an extra: install the client with [cli].", file=sys.stderr)
    sys.exit(ExitCode.BAD_INPUT)

# Each module has a function, or a Typer group, with the command's name.
_COMMANDS = {
    "scenarios": ("scenarios", "List the practice scenarios."),
    "practice": ("practice", "Rehearse a scenario in the terminal, then see the scorecard."),
    "init": ("init", "Write a starter suite."),
    "simulate": ("simulate", "Play a suite against an AI agent, as a gate."),
    "agents": ("agents", "Register agents, and promote or roll back their versions."),
    "runs": ("runs", "Start, watch and play stored practice calls."),
    "score": ("score", "Score transcripts against a rubric."),
    "transcript": ("transcript", "Show how a transcript file is read."),
    "calls": ("calls", "List, review and report on scored live calls."),
    "calibrate": ("calibrate", "Measure the judge against your own labels."),
    "serve": ("operator.serve", "Run the services."),
    "keys": ("operator.keys", "Create, list and revoke API keys."),
    "usage": ("operator.usage", "Show model spend by workspace."),
}


def main() -> None:
    # gRPC's core would write its own notes over the command's output.
    os.environ.setdefault("GRPC_VERBOSITY", "NONE")
    # CI cancels a job with SIGTERM, and a shell starts a background job with SIGINT ignored.
    signal.signal(signal.SIGINT, signal.default_int_handler)
    signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):
            stream.reconfigure(encoding="utf-8", errors="replace")
    try:
        _application(sys.argv[1] if sys.argv[1:] else "")(prog_name="sparring")
    except SparringError as error:
        from sparring.cli.output import complain

        complain(error.message)
        sys.exit(exit_code(error))
    except SystemExit as leaving:
        # Typer and Rich exit with 1 when a pipe's reader has gone, which is not a failed gate.
        if isinstance(leaving.__context__, BrokenPipeError):
            sys.exit(ExitCode.UNSCORED)
        raise
    except Exception:
        # Python's own exit code for a crash would read as a failed gate.
        traceback.print_exc()
        sys.exit(ExitCode.UNSCORED)


def _application(chosen: str) -> typer.Typer:
    app = typer.Typer(
        help="Rehearse against a simulated customer, and score rehearsals and live calls alike.",
        epilog="Exit codes: 0 passed, 1 the gate failed, 2 bad input, 3 something went unscored.",
        no_args_is_help=True,
        add_completion=False,
        pretty_exceptions_enable=False,
        rich_markup_mode=None,
    )
    for name, (module, summary) in _COMMANDS.items():
        command = _load(module, name) if name == chosen else lambda: None
        if isinstance(command, typer.Typer):
            app.add_typer(command, name=name, help=summary, no_args_is_help=True)
        else:
            app.command(name, short_help=summary)(command)
    return app


def _load(module: str, name: str) -> Any:
    try:
        return getattr(import_module(f"sparring.cli.{module}"), name)
    except ModuleNotFoundError as error:
        if error.name != "service_kit":
            raise
        raise Invalid(
            f"`sparring {name}` needs the services, and only the client is installed."
        ) from None
