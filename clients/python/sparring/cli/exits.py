"""What a command's exit code says."""

from enum import IntEnum

from sparring.contract.errors import Conflict, Invalid, NotFound, SparringError


class ExitCode(IntEnum):
    PASSED = 0
    GATE_FAILED = 1
    BAD_INPUT = 2
    UNSCORED = 3


def exit_code(error: SparringError) -> ExitCode:
    bad_input = isinstance(error, Invalid | NotFound | Conflict)
    return ExitCode.BAD_INPUT if bad_input else ExitCode.UNSCORED
