"""Writing a report to files."""

import os
from collections.abc import Iterable
from importlib import import_module
from pathlib import Path

from sparring.contract.errors import Invalid
from sparring.contract.to_json import to_json
from sparring.v1.simulation_report_pb2 import SimulationReport


def check_targets(targets: Iterable[Path | None], inputs: Iterable[Path | None]) -> None:
    """A report that has nowhere to go should say so before the work is paid for."""
    taken = {path.resolve() for path in inputs if path}
    for path in filter(None, targets):
        if path.resolve() in taken:
            raise Invalid(f"{path}: is named twice, and would be overwritten")
        taken.add(path.resolve())
        try:
            path.parent.mkdir(parents=True, exist_ok=True)
        except OSError as error:
            raise Invalid(f"{path.parent}: {error.strerror}") from None
        if path.is_dir() or not os.access(path if path.exists() else path.parent, os.W_OK):
            raise Invalid(f"{path}: is not a file that can be written")


def write(report: SimulationReport, form: str, path: Path) -> None:
    """`form` is json, or the name of a module here, which is imported only if it is wanted."""
    if form == "json":
        content = to_json(report, indent=2) + "\n"
    else:
        content = getattr(import_module(f"sparring.reports.{form}"), form)(report)
    try:
        path.write_text(content, encoding="utf-8")
    except OSError as error:
        raise Invalid(f"{path}: {error.strerror}") from None
