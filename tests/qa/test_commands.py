import csv
import json
import os
import signal
import subprocess
import sys

import pytest

from fake_model import Answer, judge_finds
from tests.qa.files import EXAMPLES, row, rows_in, rubric_in, speaker
from tests.support.stack import cli, eventually, files_holding, start_stack

RUBRIC = ("--rubric", EXAMPLES / "rubric.yaml")
HOSTILE = "=1+1 <script>[red]\x1b[2J"


def lines(done):
    return [json.loads(line) for line in done.stdout.splitlines()]


def test_one_transcript_prints_the_score_itself_and_is_not_recorded(stack):
    key = stack.key()
    done = stack.cli("score", EXAMPLES / "calls/kettle.txt", *RUBRIC, "--json", key=key)
    score = json.loads(done.stdout)
    assert (done.returncode, score["verdict"], "id" in score) == (0, "pass", False)
    assert stack.http(key).get("/api/v1/calls").json()["calls"] == []


def test_one_transcript_gets_a_scorecard_with_evidence(stack):
    done = stack.cli("score", EXAMPLES / "calls/lamp.vtt", *RUBRIC, "--agent", "Joel")
    assert "#2 agent: It will turn up, I guarantee it." in done.stdout


def test_a_bad_file_stops_nothing_and_every_output_keeps_text_as_text(stack, model, tmp_path):
    rubric = rubric_in(tmp_path, objective="The rubric's own.")
    rows_in(tmp_path, row(HOSTILE, objective="The row's own."), row("plain"))
    (tmp_path / "broken.json").write_text("{")
    table, page = tmp_path / "out.csv", tmp_path / "out.html"
    table.write_text("from an earlier run")

    done = stack.cli("score", tmp_path, "--rubric", rubric, "--csv", table, "--html", page)
    assert done.returncode == 2
    assert "broken.json" in done.stderr
    assert "Scored 2: 2 pass, 0 partial, 0 fail. 1 could not be scored." in done.stderr
    assert "[red]" in done.stdout
    assert "\x1b" not in done.stdout
    objectives = {speaker(each): each.section("objective")[0]["text"] for each in model.requests}
    assert objectives == {HOSTILE: "The row's own.", "plain": "The rubric's own."}

    with table.open(encoding="utf-8-sig", newline="") as file:
        cells = [(each["id"], each["verdict"], each["score: fix"]) for each in csv.DictReader(file)]
    assert cells == [
        ("", "error", ""),
        (f"'{HOSTILE}", "pass", "100.0"),
        ("plain", "pass", "100.0"),
    ]
    html = page.read_text()
    assert ("&lt;script&gt;" in html, "<script>" in html, "broken.json" in html) == (
        True,
        False,
        True,
    )


def test_running_a_job_again_pays_only_for_what_failed_or_changed(stack, model, tmp_path):
    def paid_for(*rows, **rubric):
        del model.requests[:]
        files = (rows_in(tmp_path, *rows), "--rubric", rubric_in(tmp_path, **rubric))
        done = stack.cli("score", *files, "--json")
        assert [each["id"] for each in lines(done)] == [each["id"] for each in rows]
        return done.returncode, sorted(map(speaker, model.requests))

    model.script = lambda request: Answer(status=400) if speaker(request) == "okapi-3" else None
    rows = [row(f"okapi-{number}") for number in (1, 2, 3)]
    assert paid_for(*rows) == (3, ["okapi-1", "okapi-2", "okapi-3"])
    assert files_holding("okapi", stack.home) == []

    model.reset()
    rows[1] = row("edited") | {"id": "okapi-2"}
    assert paid_for(*rows) == (0, ["edited", "okapi-3"])
    assert paid_for(*rows) == (0, ["edited", "okapi-1", "okapi-3"])


@pytest.mark.slow
def test_recorded_calls_are_reviewed_and_come_back_as_calibration_rows(stack, model, tmp_path):
    key = stack.key("manager", name="Mia")

    def run(*arguments):
        done = stack.cli(*arguments, key=key)
        assert done.returncode == 0, done.stderr
        return done.stdout

    run("score", "--manifest", EXAMPLES / "manifest.csv", *RUBRIC, "--record")
    listed = stack.http(key).get("/api/v1/calls?labels.team=home").json()["calls"]
    assert [(each["id"], each["agent"], each["startedAt"]) for each in listed] == [
        ("call-1042", "Joel", "2026-12-15T14:03:00Z"),
        ("call-1041", "Priya", "2026-12-14T09:12:00Z"),
    ]
    shown = run("calls", "override", "call-1042", "timing#1=missed", "objective_met=false")
    assert "scored pass 80, now fail 40" in shown

    exported = tmp_path / "overrides.jsonl"
    exported.write_text(run("calls", "export"))
    assert json.loads(exported.read_text())["labels"] == {"timing": False, "objective_met": False}
    report = json.loads(run("calibrate", exported, *RUBRIC, "--json"))
    assert report["labels"]["timing"]["confusion"]["false_positive"] == 1


@pytest.mark.slow
def test_calls_outlive_the_judge_that_a_command_starts(model, tmp_path):
    alone = model.environment | {"SPARRING_HOME": str(tmp_path)}
    cli("score", EXAMPLES / "calls/kettle.txt", *RUBRIC, "--record", environment=alone)
    assert "kettle.txt" in cli("calls", "list", environment=alone).stdout
    report = cli("calls", "report", environment=alone).stdout
    assert ("Identity check" in report, "Rank" in report) == (True, False)  # Nobody to rank.


@pytest.mark.slow
def test_each_calls_command_does_what_it_says(stack, model, tmp_path):
    key = stack.key()

    def run(*arguments, code=0):
        done = stack.cli(*arguments, key=key)
        assert done.returncode == code, done.stderr
        return done.stdout + done.stderr

    record = ("score", "--manifest", EXAMPLES / "manifest.csv", *RUBRIC, "--record")
    run(*record)
    assert "3 of the scores came from an earlier run" in run(*record)
    assert len(model.requests) == 3
    assert "[CARD_NUMBER]" in run("calls", "show", "call-1043")
    run("calls", "appeal", "call-1041", "--note", "Too kind.")
    assert "call-1041" in run("calls", "list", "--review", "appealed", "--since", "2026-12-14")
    assert "acknowledge" in run("calls", "acknowledge", "call-1041")
    assert (
        run("calls", "rescore", "call-1041", "--rubric", rubric_in(tmp_path)).count("scored") == 2
    )
    other = rubric_in(tmp_path, objective="The agent refuses.")
    assert "this call had: The agent puts" in run(
        "calls", "rescore", "call-1042", "--rubric", other
    )
    assert "Priya" in run("calls", "report")
    run("calls", "delete", "call-1041")
    assert "no call" in run("calls", "show", "call-1041", code=2)
    assert "2027-01-31" in run("calls", "list", "--since", "01/02/2027", code=2)


@pytest.mark.slow
@pytest.mark.parametrize(("stop", "mode"), [(signal.SIGKILL, []), (signal.SIGINT, ["--record"])])
def test_an_interrupted_job_resumes_without_paying_twice(stack, model, tmp_path, stop, mode):
    names = [f"n{number}" for number in range(6)]
    key = stack.key()
    arguments = ["score", rows_in(tmp_path, *map(row, names)), "--rubric", rubric_in(tmp_path)]
    arguments += [*mode, "--concurrency", "1", "--json"]
    environment = {
        "SPARRING_HOME": str(tmp_path),
        "SPARRING_URL": stack.url,
        "SPARRING_API_KEY": key,
    }

    model.script = lambda request: Answer(delay=600) if speaker(request) == "n4" else None
    command = [sys.executable, "-m", "sparring.cli", *arguments]
    with subprocess.Popen(command, env=os.environ | environment, stderr=subprocess.PIPE) as job:
        eventually(lambda: len(model.requests) == 5)
        job.send_signal(stop)
        assert b"Traceback" not in job.stderr.read()
    assert job.returncode != 0

    model.reset()
    assert [each["id"] for each in lines(cli(*arguments, environment=environment))] == names
    assert [speaker(each) for each in model.requests] == ["n4", "n5"]


@pytest.mark.slow
def test_a_cancelled_job_keeps_its_rows_and_an_earlier_page(stack, model, tmp_path):
    (page := tmp_path / "scores.html").write_text("Last week's.")
    table = tmp_path / "scores.csv"
    command = [sys.executable, "-m", "sparring.cli", "score", rows_in(tmp_path, *map(row, "ab"))]
    command += ["--rubric", rubric_in(tmp_path), "--csv", table, "--html", page]
    remote = {"SPARRING_URL": stack.url, "SPARRING_API_KEY": stack.key()}
    environment = os.environ | remote | {"SPARRING_HOME": str(tmp_path)}

    model.script = lambda request: Answer(delay=600) if speaker(request) == "b" else None
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    with subprocess.Popen(command, env=environment, text=True, **pipes) as job:
        job.stdout.readline()
        job.terminate()
        assert "Stopped after 1. Run it again" in job.stderr.read()
    assert (page.read_text(), len(table.read_text().splitlines())) == ("Last week's.", 2)


@pytest.mark.slow
def test_a_rate_limit_is_waited_out(model, tmp_path):
    environment = model.environment | {"SPARRING_RATE_JUDGE": "3/second"}
    rows = rows_in(tmp_path, *map(row, "abcdefgh"))
    with start_stack(tmp_path / "home", environment, judge_only=True) as stack:
        done = stack.cli("score", rows, "--rubric", rubric_in(tmp_path), "--json")
        assert "RATE_LIMITED" in stack.log
    assert (done.returncode, len(lines(done)), len(model.requests)) == (0, 8, 8)


def test_calibrate_counts_every_row_and_keeps_labels_from_the_judge(stack, model, tmp_path):
    answers = {"tp": "met", "fn": "missed", "tn": "missed", "tn2": "missed", "unsure": "undecided"}

    def script(request):
        name = speaker(request)
        if name == "down":
            return Answer(status=400)
        again = [speaker(each) for each in model.requests].count(name) > 1
        return judge_finds(request, {"care.1": "met" if again and name == "fn" else answers[name]})

    model.script = script
    labels = {"tp": True, "fn": True, "tn": False, "tn2": False, "unsure": False, "down": True}
    rows = [row(name, labels={"care": label, "quokka": True}) for name, label in labels.items()]
    rows += [row("blank", labels={"care": None}), row("typo", labels={"care": "maybe"})]
    files = (rows_in(tmp_path, *rows), "--rubric", rubric_in(tmp_path))
    done = stack.cli("calibrate", *files, "--reruns", 1, "--json")

    report = json.loads(done.stdout)
    care = report["labels"]["care"]
    assert (done.returncode, report["rows"]) == (3, {"scored": 5, "unscored": 2, "unlabelled": 1})
    assert care["balanced_accuracy"] == pytest.approx((1 / 2 + 2 / 3) / 2)
    assert list(care["confusion"].values()) == [1, 1, 0, 2, 1, 0]
    assert (care["unscored"], care["rerun_agreement"]) == (1, 0.8)
    assert [(each["id"], each["judged"]) for each in report["disagreements"]] == [
        ("fn", "missed"),
        ("unsure", "undecided"),
    ]
    assert sorted(each["id"] for each in report["errors"]) == ["down", "typo"]
    assert report["unknown_labels"] == ["quokka"]
    assert not any("quokka" in each.text for each in model.requests)


def test_an_output_gets_its_folder_and_never_replaces_the_rubric(stack, tmp_path):
    rubric, call = rubric_in(tmp_path), EXAMPLES / "calls/kettle.txt"
    refused = stack.cli("score", call, "--rubric", rubric, "--html", rubric)
    assert (refused.returncode, "would be overwritten" in refused.stderr) == (2, True)
    stack.cli("score", call, "--rubric", rubric, "--csv", table := tmp_path / "new/out.csv")
    assert "kettle.txt" in table.read_text()


def test_a_folder_says_which_files_it_passes_over(stack, tmp_path):
    for name in ("call.docx", "call.wav", "README.pdf", ".DS_Store"):
        (tmp_path / name).touch()
    done = stack.cli("score", rows_in(tmp_path, row("a")).parent, *RUBRIC)
    assert done.returncode == 0
    assert f"Files passed over: 2, such as {tmp_path / 'call.docx'}." in done.stderr
