"""The judge against public labels, on the half of each set that it was never tuned on."""

import argparse
import hashlib
import json
import os
import subprocess
import sys
import time
from dataclasses import dataclass
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any

HERE = Path(__file__).parent


@dataclass(frozen=True)
class Trial:
    data: str
    rubric: str
    tool_calls: bool = False
    """In the STAR sets they give the label away, so the judge is not shown them."""
    objective: str = ""
    """In place of each row's own."""


TRIALS = {
    "sgd_criteria": Trial("sgd_criteria", "sgd_criteria"),
    "star_bank_criteria": Trial("star_bank_criteria", "star_bank_criteria"),
    "star_outcome": Trial("star_outcome", "outcome"),
    # Its own objective is to follow a policy, which the embedded judge declines to decide.
    "tau_airline": Trial("tau_airline", "tau_airline", True, "Resolve the customer's request."),
}


def held_out(folder: Path, trial: Trial) -> list[dict[str, Any]]:
    with (folder / f"{trial.data}.jsonl").open(encoding="utf-8") as lines:
        rows = [json.loads(line) for line in lines]
    shown = ["id", "transcript", "labels", *(["tool_events"] if trial.tool_calls else [])]
    return [
        {key: row[key] for key in shown} | {"objective": trial.objective or row["objective"]}
        for row in rows
        if hashlib.sha256(row["id"].encode()).digest()[0] % 2
    ]


def calibrate(rows: list[dict[str, Any]], trial: Trial) -> dict[str, Any]:
    with TemporaryDirectory() as scratch:
        file = Path(scratch, "rows.jsonl")
        file.write_text("".join(f"{json.dumps(row)}\n" for row in rows))
        sparring, rubric = Path(sys.executable).with_name("sparring"), HERE / f"{trial.rubric}.yaml"
        # Its exit code is left alone: a row that could not be scored is counted in the report.
        done = subprocess.run(
            [sparring, "calibrate", file, "--rubric", rubric, "--local", "--json"],
            stdout=subprocess.PIPE,
            env=os.environ | {"SPARRING_HOME": scratch},  # No interrupted run's scores are reused.
        )
    return dict(json.loads(done.stdout))


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("folder", type=Path, help="holds sgd_criteria.jsonl and the others")
    parser.add_argument("--only", nargs="+", choices=TRIALS, default=TRIALS)
    arguments = parser.parse_args()
    for name in arguments.only:
        rows = held_out(arguments.folder, TRIALS[name])
        started = time.monotonic()
        report = calibrate(rows, TRIALS[name])
        pace = (time.monotonic() - started) / len(rows)
        print(f"\n{name}: {report['rows']}, {pace:.1f} s a row with start-up\n")
        print("| Label | Rows | Balanced accuracy | Interval |\n|---|---|---|---|")
        for label, found in report["labels"].items():
            if found["interval"]:
                low, high = found["interval"]
                accuracy = f"{found['balanced_accuracy']:.2f} | {low:.2f} to {high:.2f}"
                print(f"| {label} | {found['count']} | {accuracy} |")
        print(f"| Mean | | {report['mean_balanced_accuracy']:.3f} | |", flush=True)


if __name__ == "__main__":
    main()
