"""`sparring practice`."""

import sys
from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Annotated, TypeVar

import typer
from rich.console import Console
from rich.panel import Panel
from rich.text import Text

from sparring.cli.output import AsJson, Local, complain, err, note, out, print_json, text
from sparring.cli.scorecard import scorecard
from sparring.client import Client, Practice, connect
from sparring.contract import errors
from sparring.contract.documents import load
from sparring.contract.rules import is_tool_rule
from sparring.contract.to_json import enum_name
from sparring.v1.rubric_pb2 import Criterion, RubricFile
from sparring.v1.scenario_pb2 import Mood, Scenario
from sparring.v1.score_pb2 import Score

T = TypeVar("T")

_PASSING = (errors.ModelFailed, errors.JudgeUnavailable, errors.Unavailable, errors.RateLimited)


def practice(
    scenario: Annotated[
        str, typer.Argument(metavar="ID", help="A preset's id, or a scenario file.")
    ],
    rubric: Annotated[
        Path | None,
        typer.Option(help="A rubric file to score against, in place of the scenario's."),
    ] = None,
    local: Local = False,
    as_json: AsJson = False,
) -> None:
    """Rehearse a scenario as the agent, then see the scorecard. Nothing that you type is kept."""
    criteria = _criteria(rubric) if rubric else ()
    is_file = Path(scenario).suffix.lower() in (".yaml", ".yml", ".json")
    own = load(Path(scenario), Scenario) if is_file else None
    screen = err if as_json else out
    with connect(local=local) as client:
        shown = own or _preset(client, scenario)
        _check_scorable(criteria or shown.rubric)
        conversation = client.practice(own or scenario)
        screen.print(briefing(shown))
        _converse(screen, conversation, shown)
        score = persistently(partial(_score, screen, conversation, criteria))
    if as_json:
        print_json(score)
    else:
        out.print(scorecard(score))


def briefing(scenario: Scenario) -> Panel:
    parts = {
        "Your objective": scenario.objective,
        "Briefing": scenario.briefing,
        "Policy": scenario.policy,
    }
    sections = (
        Text.assemble((f"{title}\n", "bold"), text(body.strip()))
        for title, body in parts.items()
        if body
    )
    return Panel(
        Text("\n\n").join(sections), title=text(scenario.title), subtitle="/done ends and scores"
    )


def read_line(screen: Console, *, may_leave: bool = False) -> str | None:
    """The agent's next line, or None when they are done.

    With `may_leave`, /quit or the end of input is not being done, and raises `EOFError`.
    """
    while True:
        screen.print(Text("You: ", "bold green"), end="")
        # Backspace over an accent can leave half a character, which must not end the conversation.
        line = sys.stdin.buffer.readline().decode(sys.stdin.encoding, "replace")
        if not sys.stdin.isatty() or not line:
            screen.print(text(line.strip()))
        leaving = not line or line.strip().lower() == "/quit"
        if leaving and may_leave:
            raise EOFError
        if leaving or line.strip().lower() == "/done":
            return None
        if line.strip():
            return line.strip()


def _criteria(path: Path) -> Sequence[Criterion]:
    file = load(path, RubricFile)
    if file.objective or file.policy:
        note(f"Only the criteria of {path} are used. The objective and policy are the scenario's.")
    return file.rubric


def _check_scorable(rubric: Sequence[Criterion]) -> None:
    """The judge would say so too, but only once the conversation had been typed for nothing."""
    for criterion in rubric:
        if any(map(is_tool_rule, criterion.checks)):
            name = errors.quoted(criterion.id)
            raise errors.Invalid(f"The criterion {name} has a tool rule, and you call no tools.")


def _preset(client: Client, scenario_id: str) -> Scenario:
    presets = {preset.id: preset for preset in client.scenarios()}
    if scenario_id not in presets:
        choices = ", ".join(presets)
        raise errors.NotFound(f"There is no scenario {errors.quoted(scenario_id)}. Try: {choices}.")
    return presets[scenario_id]


def _converse(screen: Console, conversation: Practice, scenario: Scenario) -> None:
    def hear(line: str | None) -> bool:
        screen.print(text(f"{scenario.persona.name}: ", "bold cyan"), end="")
        try:
            turn = conversation.turn(
                line, lambda piece: screen.print(text(piece), end="", soft_wrap=True)
            )
        finally:
            screen.print()
        screen.print(
            Text(f"  {enum_name(Mood, turn.mood)}, satisfaction {turn.satisfaction:.0%}", "dim")
        )
        return turn.ended

    ended = not scenario.agent_opens and persistently(partial(hear, None))
    while not ended:
        if (line := read_line(screen)) is None:
            return
        ended = persistently(partial(hear, line))
    screen.print(Text("The customer is done. Say a last word, or /done.", "dim"))
    if line := read_line(screen):
        conversation.add(line)


def _score(screen: Console, conversation: Practice, criteria: Sequence[Criterion]) -> Score:
    with screen.status("Scoring"):
        return conversation.score(criteria)


def persistently(step: Callable[[], T]) -> T:
    """The conversation exists only here, so a passing failure must not end it."""
    while True:
        try:
            return step()
        except _PASSING as error:
            if not sys.stdin.isatty():
                raise
            complain(error.message)
            if not typer.confirm("Try again?", default=True, err=True):
                raise
