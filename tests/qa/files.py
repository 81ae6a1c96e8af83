import json
from pathlib import Path

from tests.support.samples import RUBRIC

EXAMPLES = Path(__file__).parents[2] / "examples" / "qa"


def rubric_in(folder, **fields):
    path = folder / "scorecard.json"
    path.write_text(json.dumps({"rubric": RUBRIC} | fields))
    return path


def row(name, **fields):
    said = [{"role": "customer", "content": "Help."}, {"role": "agent", "content": f"I am {name}."}]
    return {"id": name, "transcript": said} | fields


def rows_in(folder, *rows):
    path = folder / "rows.jsonl"
    path.write_text("".join(f"{json.dumps(each)}\n" for each in rows))
    return path


def speaker(request):
    """The name in the row that a model request is about."""
    return request.section("transcript")[1]["text"].removeprefix("I am ").removesuffix(".")
