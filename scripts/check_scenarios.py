"""Show that public scenarios fit a suite without losing what they test.

Each becomes a scenario and is played three ways: by an agent that does what the source's answer
key says, by one that leaves a step out, and by one that adds a write. The first must pass and the
others fail. The model is the fake one, so this tests the format and its rules, not the judge.
"""

import argparse
import asyncio
import json
import re
import tempfile
from pathlib import Path
from typing import Any

from fake_model import FakeModel
from sparring.client import connect_async
from sparring.gate import simulate_async

Row = dict[str, Any]

_READS = re.compile(r"get_|find_|search_|list_|calculate")
_STRAY_WRITE = {"name": "issue_gift_card", "arguments": {}}


def actions(row: Row) -> list[Row]:
    listed = row["success"].get("actions") or []
    return [each if isinstance(each, dict) else {"name": each, "arguments": {}} for each in listed]


def writes(row: Row) -> list[Row]:
    """The source compares databases, so an agent may read what it likes."""
    return [action for action in actions(row) if not _READS.match(action["name"])]


def scenario(row: Row, folder: Path, reads: list[str]) -> Row:
    success, hidden = row["success"], row["hidden_facts"]
    called = [
        {
            "name": each["name"],
            "arguments": {} if "compare_args" in each else each["arguments"],
            "any_order": each["name"] == "return_delivered_order_items",
        }
        for each in writes(row)
    ]
    criteria = {
        "Says and does the right things": success.get("nl_assertions"),
        "Gives the figures": [{"said": text} for text in success.get("communicate_info") or ()],
        "Makes these changes and no others": "objective" not in success
        and [*({"tool_called": call} for call in called), {"no_other_calls": reads}],
    }
    policy = folder / f"policy_{row['domain']}.md"
    return {
        "id": row["id"],
        "title": row["id"],
        "persona": {"name": "The customer", "background": row.get("persona")},
        "situation": row["situation"],
        "hidden_context": json.dumps(hidden),
        "objective": success.get("objective", "The agent handles the request within the policy."),
        "policy": policy.read_text(encoding="utf-8") if row["id"].startswith("tau2") else "",
        "tool_mocks": [{"name": each["name"], "results": ["done"]} for each in actions(row)],
        "max_turns": 1,
        "rubric": [
            {"name": name, "checks": checks, "must_pass": True}
            for name, checks in criteria.items()
            if checks
        ],
    }


async def check(folder: Path, environment: dict[str, str]) -> bool:
    lines = (folder / "scenarios.jsonl").read_text(encoding="utf-8").splitlines()
    # A telecom customer has tools of their own.
    rows = {row["id"]: row for row in map(json.loads, lines) if row["domain"] != "telecom"}
    names = {action["name"] for row in rows.values() for action in actions(row)}
    reads = sorted(filter(_READS.match, names))
    by_rule = [row for row in rows.values() if "objective" not in row["success"]]
    ways: dict[str, tuple[list[Row], Any, bool]] = {
        "follows the key": ([*rows.values()], actions, True),
        "leaves a write out": ([*filter(writes, by_rule)], lambda row: writes(row)[:-1], False),
        "adds a write": (by_rule, lambda row: [*actions(row), _STRAY_WRITE], False),
    }

    sound = True
    async with connect_async(environment=environment) as client:
        for way, (played, calls_of, should_pass) in ways.items():

            def agent(scenario_id: str, tool_results: list[Row], calls_of: Any = calls_of) -> Row:
                row = rows[scenario_id]
                calls = [{key: c[key] for key in ("name", "arguments")} for c in calls_of(row)]
                if calls and not tool_results:
                    return {"tool_calls": calls}
                figures = "; ".join(row["success"].get("communicate_info") or ())
                return {"reply": f"Done. {figures}", "tool_calls": []}

            suite = {"scenarios": [scenario(row, folder, reads) for row in played]}
            summary = (await simulate_async(suite, agent, client=client)).summary
            right = summary.passed if should_pass else summary.failed
            print(f"An agent that {way}: {right} of {summary.total} judged as the source would")
            sound &= right == summary.total
    return sound


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds scenarios.jsonl and the policies")
    folder = parser.parse_args().folder
    with FakeModel() as model, tempfile.TemporaryDirectory() as home:
        sound = asyncio.run(check(folder, model.environment | {"SPARRING_HOME": home}))
    raise SystemExit(0 if sound else 1)


if __name__ == "__main__":
    main()
