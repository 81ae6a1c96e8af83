"""A report as Markdown, short enough for a comment on a pull request."""

import math
import re
from collections.abc import Iterator

from sparring.contract.printable import printable
from sparring.reports import wording
from sparring.v1.simulation_report_pb2 import ScenarioResult, SimulationReport

# GitHub refuses a comment of more than 65,536 characters.
_ROOM = 60_000
_ICONS = {"pass": "✅", "fail": "❌", "error": "⚠️"}


def markdown(report: SimulationReport) -> str:
    blocks, room = [], _ROOM
    for block in _blocks(report):
        if (room := room - len(block) - 1) < 0:
            blocks.append("\n_Cut short here. The HTML and JSON reports are whole._")
            break
        blocks.append(block)
    return printable("\n".join(blocks)) + "\n"


def _blocks(report: SimulationReport) -> Iterator[str]:
    name = f": {_code(report.name)}" if report.name else ""
    yield f"## {'✅' if report.gate.passed else '❌'} {wording.headline(report)}{name}\n"
    yield f"{report.gate.reason}\n"
    for label, value in wording.figures(report):
        yield f"- **{label}:** {_code(value)}"

    if report.HasField("comparison"):
        yield f"\n### Against {_code(wording.agent_name(report.comparison.baseline))}\n"
        changes = wording.notable_changes(report)
        for each in changes:
            kind, detail = wording.change_kind(each), wording.change_detail(each)
            yield f"- **{kind}** {_code(each.id)}: {detail}"
        if not changes:
            yield "Nothing changed."
    for result in wording.needing_attention(report):
        yield _problem(result)

    yield "\n### Scenarios\n\n| Result | Score | Turns | Scenario |\n|---|--:|--:|---|"
    for result in sorted(report.results, key=lambda each: each.passed):
        status = wording.status(result)
        score = math.floor(result.score) if result.HasField("score") else ""
        cells = (f"{_ICONS[status]} {status}", score, result.turn_count, _code(result.id))
        yield "| " + " | ".join(str(cell).replace("|", "¦") for cell in cells) + " |"


def _problem(result: ScenarioResult) -> str:
    heading = f"\n### {_ICONS[wording.status(result)]} {_code(result.id)}\n"
    body = "\n\n".join(filter(None, (wording.cause(result), wording.details(result))))
    fence = _ticks(body, at_least=3)
    return f"{heading}\n{fence}text\n{body}\n{fence}"


def _code(text: str) -> str:
    """Only in a code span is text safe from becoming a link, a mention, an image or HTML."""
    ticks, line = _ticks(text, at_least=1), " ".join(text.split())
    return f"{ticks} {line} {ticks}" if len(ticks) > 1 or not line else f"`{line}`"


def _ticks(text: str, at_least: int) -> str:
    return "`" * max([at_least, *(len(run) + 1 for run in re.findall("`+", text))])
