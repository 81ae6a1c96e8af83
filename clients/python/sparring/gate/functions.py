"""A plain function as the agent."""

import asyncio
import contextvars
import inspect
import threading
import traceback
from collections.abc import Callable
from concurrent.futures import Future
from pathlib import Path
from typing import Any

from sparring.contract.agent_json import chat_messages, read_reply
from sparring.contract.errors import Invalid, quoted
from sparring.contract.printable import printable
from sparring.contract.to_json import to_dict
from sparring.v1.agent_service_pb2 import RespondRequest, RespondResponse
from sparring.v1.simulation_service_pb2 import PlayAgentRequest

AgentFunction = Callable[..., Any]

_ARGUMENTS: dict[str, Callable[[RespondRequest], object]] = {
    "messages": lambda question: chat_messages(question.transcript),
    "message": lambda question: question.message,
    "transcript": lambda question: list(question.transcript),
    "session_id": lambda question: question.session_id,
    "scenario_id": lambda question: question.scenario_id,
    "tool_results": lambda question: [to_dict(call) for call in question.tool_results],
}
_VARIADIC = (inspect.Parameter.VAR_POSITIONAL, inspect.Parameter.VAR_KEYWORD)
_MAX_REPLY_BYTES = 2**20
_MAX_ERROR_LENGTH = 1000


class FunctionAgent:
    """Each parameter gets what its name asks for. A first one of any other name gets `messages`."""

    def __init__(self, function: AgentFunction) -> None:
        self.name = getattr(function, "__qualname__", type(function).__name__)
        if code := getattr(function, "__code__", None):
            self.name = f"{Path(code.co_filename).name}:{self.name}"
        self._function = function
        self._positional: list[str] = []
        self._named: list[str] = []
        for at, each in enumerate(inspect.signature(function).parameters.values()):
            if each.name in _ARGUMENTS and each.kind != each.POSITIONAL_ONLY:
                self._named.append(each.name)
            elif at == 0 and each.kind <= each.VAR_POSITIONAL:
                self._positional.append(each.name if each.name in _ARGUMENTS else "messages")
            elif each.default is each.empty and each.kind not in _VARIADIC:
                known = ", ".join(_ARGUMENTS)
                raise Invalid(
                    f"The agent takes {quoted(each.name)}, but can be given only {known}."
                )

    async def answer(self, question: RespondRequest) -> PlayAgentRequest:
        try:
            returned = await self._call(question)
        except (Exception, SystemExit) as error:
            return _failure(question, f"The agent raised {describe(error)}")
        try:
            if (response := _response(returned)).ByteSize() > _MAX_REPLY_BYTES:
                raise Invalid("it is larger than 1 MB")
        except Invalid as error:
            return _failure(question, f"The agent's reply cannot be read: {error.message}.")
        return PlayAgentRequest(session_id=question.session_id, response=response)

    async def _call(self, question: RespondRequest) -> object:
        positional = [_ARGUMENTS[name](question) for name in self._positional]
        named = {name: _ARGUMENTS[name](question) for name in self._named}
        if inspect.iscoroutinefunction(self._function):
            return await self._function(*positional, **named)
        returned = await _in_own_thread(lambda: self._function(*positional, **named))
        return await returned if inspect.isawaitable(returned) else returned


def _in_own_thread(call: Callable[[], object]) -> asyncio.Future[object]:
    """In a pool, a call that hangs would hold up other conversations, and the process's exit."""
    outcome: Future[object] = Future()
    outcome.set_running_or_notify_cancel()

    def run() -> None:
        try:
            outcome.set_result(call())
        except BaseException as error:
            # asyncio would take a StopIteration or a SystemExit for its own.
            ordinary = isinstance(error, Exception) and not isinstance(error, StopIteration)
            outcome.set_exception(error if ordinary else RuntimeError(repr(error)))

    threading.Thread(target=contextvars.copy_context().run, args=[run], daemon=True).start()
    return asyncio.wrap_future(outcome)


def _response(returned: object) -> RespondResponse:
    """Text, several texts, or `{"reply", "tool_calls", "ended"}`, as a webhook would send."""
    if isinstance(returned, RespondResponse):
        return returned
    reply = returned if isinstance(returned, dict) else {"reply": returned}
    if unknown := reply.keys() - {"reply", "tool_calls", "ended"}:
        raise Invalid(f"it has {quoted(unknown.pop())}, not only reply, tool_calls and ended")
    return read_reply(reply.get("reply"), reply.get("tool_calls"), reply.get("ended"))


def describe(error: BaseException) -> str:
    """With the last line of the agent's own code that it passed through."""
    frames = traceback.extract_tb(error.__traceback__)
    outside = (each for each in frames if Path(each.filename).parent != Path(__file__).parent)
    theirs = [each for each in outside if "<" not in each.filename]
    where = f" ({Path(theirs[-1].filename).name}:{theirs[-1].lineno})" if theirs else ""
    return f"{type(error).__name__}: {error}{where}"


def _failure(question: RespondRequest, why: str) -> PlayAgentRequest:
    error = printable(why[:_MAX_ERROR_LENGTH])
    return PlayAgentRequest(session_id=question.session_id, error=error)
