"""Finding the function that a suite or an option names."""

import importlib
import importlib.util
import sys
from pathlib import Path
from types import ModuleType
from typing import Any

from sparring.contract.errors import Invalid, quoted
from sparring.gate.functions import AgentFunction, describe


def import_function(name: str, folder: Path, field: str) -> AgentFunction:
    """Find `file.py:function` or `package.module:function`, from `folder`."""
    place, _, attribute = name.rpartition(":")
    if not place:
        raise Invalid.field(field, f"must be like agent.py:reply, not {quoted(name)}")
    try:
        module = _imported(place, folder)
    except (Exception, SystemExit) as error:
        raise Invalid.field(field, f"cannot be imported: {describe(error)}") from None
    function: AgentFunction | None = getattr(module, attribute, None)
    if not callable(function):
        raise Invalid.field(field, f"{quoted(place)} has no function {quoted(attribute)}")
    return function


def _imported(place: str, folder: Path) -> ModuleType:
    path = (folder / place).resolve()
    is_file = place.endswith(".py")
    roots = [path.parent] if is_file else [folder.resolve(), Path.cwd()]
    sys.path[:0] = [str(root) for root in roots if str(root) not in sys.path]
    if not is_file:
        return importlib.import_module(place)
    # Under its own name, it might be taken for another module that is already loaded.
    spec: Any = importlib.util.spec_from_file_location(f"sparring_agent_{path.stem}", path)
    sys.modules[spec.name] = module = importlib.util.module_from_spec(spec)
    spec.loader.exec_module(module)
    return module
