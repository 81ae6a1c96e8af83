import csv
import io
import json
import re
from concurrent.futures import ThreadPoolExecutor

import pytest

from fake_model import Answer, customer_says, judge_finds
from fake_model.answers import CUSTOMER_LINE
from simulator_service.runs.assessments import take_turn
from simulator_service.runs.store import Record
from sparring.contract.errors import Conflict, Forbidden, Invalid, ModelFailed, NotFound
from sparring.contract.to_json import to_json
from sparring.v1.conversation_pb2 import STOP_REASON_AGENT_ENDED, STOP_REASON_RESOLVED
from sparring.v1.run_pb2 import Run
from sparring.v1.run_service_pb2 import ListAssessmentsRequest, SendRunTurnRequest
from sparring.v1.scenario_pb2 import Scenario
from sparring.v1.score_pb2 import VERDICT_PASS
from tests.runs.desk import lines
from tests.support.samples import entries


@pytest.fixture
def sam(desk):
    desk.save(max_turns=0)
    return desk.colleague("member", "Sam")


def test_the_person_answers_the_customers_last_line_and_is_scored(sam, model):
    model.answer_with(customer_says("Thank you.", status="resolved"))
    run = sam.say(sam.sit(), "A new one is on its way.")
    assert (run.customer_ended, run.stop_reason) == (STOP_REASON_RESOLVED, 0)
    run = sam.finished(sam.say(run, "Goodbye."))
    assert lines(run)[1:] == ["A new one is on its way.", "Thank you.", "Goodbye."]
    assert (run.stop_reason, run.verdict) == (STOP_REASON_RESOLVED, VERDICT_PASS)
    assert run.usage.model_calls == 2
    with pytest.raises(Conflict, match="over"):
        sam.say(run, "One more thing.")


def test_only_that_person_and_managers_can_read_it_and_only_they_play_it(desk, sam):
    run, manager = sam.sit(), desk.colleague("manager", "Mia")
    for other in (desk.colleague("member", "Max"), desk.colleague("developer", "Dev")):
        for action in (other.get, other.finished, other.cancel, other.score):
            with pytest.raises(NotFound):
                action(run)
        with pytest.raises(NotFound):
            other.say(run, "Hello.")
        with pytest.raises(Forbidden):
            other.sit(target_id="Sam")
        assert not other.list().runs
        assert not other.runs.ListAssessments(ListAssessmentsRequest(person="Sam")).assessments
    assert manager.get(run) == run
    with pytest.raises(Forbidden):
        manager.say(run, "Hello.")
    assert len(sam.say(manager.sit(target_id="Sam"), "Hello.").transcript) == 3


def test_the_person_chooses_nothing_that_makes_it_easier(desk, sam):
    for fields, error in [
        ({"seed": 0}, Invalid),
        ({"target_id": "\xa0"}, Invalid),
        ({"agent_prompt": "x"}, Invalid),
        ({"mode": "voice"}, Invalid),
        ({"threshold": 0}, Invalid),
        ({"proxy_model": "claude-haiku-4-5"}, Forbidden),
        ({"agent_opens": False}, Forbidden),
    ]:
        with pytest.raises(error):
            sam.sit(**fields)
    assert lines(desk.sit(target_id="Sam", agent_opens=True)) == []


def test_an_unrevealed_fact_is_shown_to_no_one(desk, sam, model):
    facts = [
        {"id": "door", "topic": "the door", "wording": "I live at 4417."},
        {"id": "dog", "topic": "pets", "wording": "Pickle bites."},
    ]
    desk.save(hidden_facts=facts, hidden_context="She sold the Zephyr.")
    model.answer_with(customer_says("Well?", reveal=["door"]))
    run = sam.finished(sam.say(sam.say(sam.sit(), "Which door?"), finish=True))
    for shown in (to_json(run), model.requests[-1].text):
        assert "4417" in shown
        assert not re.search("Pickle|Zephyr", shown)


def test_a_turn_is_kept_whole_and_once_or_not_at_all(sam, model):
    run = sam.sit()
    with pytest.raises(Invalid, match="nothing to score"):
        sam.say(run, finish=True)
    with pytest.raises(Invalid, match="blank"):
        sam.say(run, "\xa0")
    model.answer_with(Answer("No.", status=400))
    with pytest.raises(ModelFailed):
        sam.say(run, "Hello.")
    assert sam.get(run) == run
    with ThreadPoolExecutor() as pool:
        sent = [pool.submit(sam.say, run, "Hello.", entries_seen=1) for _ in range(3)]
    assert sum(isinstance(each.exception(), Conflict) for each in sent) == 2
    assert lines(sam.get(run))[1:] == ["Hello.", CUSTOMER_LINE]


async def test_it_can_be_handed_in_after_its_customers_model_is_withdrawn():
    def withdrawn(_record):
        raise Invalid("That model is no longer on the list.")

    record = Record("w", Run(transcript=entries()), Scenario())
    await take_turn(record, withdrawn, SendRunTurnRequest(finish=True))
    assert record.run.stop_reason == STOP_REASON_AGENT_ENDED


def test_the_table_counts_every_attempt_and_is_safe_in_a_spreadsheet(desk, sam, model):
    sam.finished(sam.say(sam.sit(), "Sent.", finish=True))
    model.script = lambda request: judge_finds(request, met=False)
    failed = sam.finished(sam.say(sam.sit(), "No.", finish=True))
    sam.cancel(sam.sit())
    desk.sit(target_id="=1+1")
    sheet = desk.stack.http(desk.key).get("/api/v1/assessments:export")
    formula, row = csv.DictReader(io.StringIO(sheet.content.decode("utf-8-sig")))
    assert (formula["person"], formula["latest_score"]) == ("'=1+1", "")
    assert [row[name] for name in ("person", "attempts", "scored", "passes")] == ["Sam", *"321"]
    assert (row["latest_run"], row["latest_verdict"]) == (failed.id, "fail")


def test_it_is_played_in_the_terminal_left_and_taken_up_again(sam):
    left = sam.stack.cli("runs", "play", "lost-parcel", key=sam.key, input="[red]Sorry.\n")
    run_id = re.search(r"sparring runs play (run_\w+)", left.stderr)[1]
    assert left.returncode == 3
    back = sam.stack.cli("runs", "play", run_id, "--json", key=sam.key, input="Sent.\n/done\n")
    assert back.returncode == 0
    assert "Sam: [red]Sorry." in back.stderr
    said = [entry["content"] for entry in json.loads(back.stdout)["transcript"]]
    assert said[1::2] == ["[red]Sorry.", "Sent."]
