"""A Score, laid out for the terminal."""

import math
from collections.abc import Iterator

from rich.console import RenderableType, group
from rich.padding import Padding
from rich.rule import Rule
from rich.table import Table
from rich.text import Text

from sparring.cli.output import cost, text
from sparring.contract.to_json import enum_name
from sparring.v1 import score_pb2
from sparring.v1.score_pb2 import CriterionScore, Finding, Level, Score, Verdict
from sparring.v1.transcript_pb2 import Role

_COLOURS = {
    score_pb2.VERDICT_PASS: "green",
    score_pb2.VERDICT_PARTIAL: "yellow",
    score_pb2.VERDICT_FAIL: "red",
}
_MARKS = {
    score_pb2.OUTCOME_MET: Text("✓", "green"),
    score_pb2.OUTCOME_MISSED: Text("✗", "red"),
    score_pb2.OUTCOME_UNDECIDED: Text("?", "yellow"),
    score_pb2.OUTCOME_NOT_APPLICABLE: Text("–", "dim"),
}


def points(score: float) -> str:
    """Rounded down, so that a total under the threshold never shows as reaching it."""
    return str(math.floor(score))


def verdict(score: Score) -> Text:
    return Text(enum_name(Verdict, score.verdict), f"bold {_COLOURS[score.verdict]}")


@group()
def scorecard(score: Score) -> Iterator[RenderableType]:
    headline = Text.assemble(verdict(score), f"  {points(score.overall_score)} / 100")
    yield Rule(headline, align="left", style="dim")
    yield text(score.summary)
    if score.HasField("objective"):
        yield Text("\nObjective", "bold")
        yield finding_lines(score.objective)
    for criterion in score.criteria:
        yield _heading(criterion)
        yield from map(finding_lines, criterion.findings)
    for title, advice in (("Strengths", score.strengths), ("To improve", score.improvements)):
        if advice:
            yield Text(f"\n{title}", "bold")
            yield from (_marked(Text("•"), text(point)) for point in advice)
    spent = cost(None if score.usage.unpriced else score.usage.cost_cents)
    yield text(f"\nJudged by {score.model} · {spent} · fingerprint {score.fingerprint}", "dim")


def finding_lines(finding: Finding) -> RenderableType:
    """A check with its mark, the judge's note, and the lines that it rests on."""
    level = f" ({enum_name(Level, finding.level)})" if finding.level else ""
    quotes = (
        text(f"#{each.entry} {enum_name(Role, each.role)}: {each.quote}", "cyan")
        for each in finding.evidence
    )
    lines = [text(finding.check + level), text(finding.note, "dim"), *quotes]
    return _marked(_MARKS[finding.outcome], Text("\n").join(lines))


def _heading(criterion: CriterionScore) -> Text:
    earned = f"{points(criterion.score)} / 100" if criterion.HasField("score") else "not applicable"
    terms = f"weight {criterion.weight:g}" + (", must pass" if criterion.must_pass else "")
    return Text.assemble("\n", text(criterion.name, "bold"), f"  {earned}  ", (f"({terms})", "dim"))


def _marked(mark: Text, body: Text) -> RenderableType:
    grid = Table.grid(padding=(0, 1))
    grid.add_column()
    grid.add_column(overflow="fold")
    grid.add_row(mark, body)
    return Padding(grid, (0, 0, 0, 2), expand=False)
