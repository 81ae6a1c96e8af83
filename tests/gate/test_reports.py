import re
from html.parser import HTMLParser
from xml.etree import ElementTree

import pytest
from hypothesis import given
from hypothesis import strategies as st
from markdown_it import MarkdownIt
from rich.console import Console

from sparring.cli import gate_view
from sparring.contract.errors import Invalid
from sparring.contract.from_json import from_dict
from sparring.reports import files, saved
from sparring.reports.comparison import compare
from sparring.reports.html import html
from sparring.reports.junit import junit
from sparring.reports.markdown import markdown
from sparring.reports.summary import conclude, percent
from sparring.reports.wording import explain
from sparring.v1.simulation_report_pb2 import SimulationReport
from sparring.v1.usage_pb2 import Usage

MARKUP = "<img src=x>\n```\n# [a](http://b.test) | @all ` ]]> \x1b[2J\x00 [red]"


def report_of(statuses, words="Hello.", **gate):
    def result(number, status):
        finding = {"check": words, "note": words, "outcome": "missed", "evidence": [{"entry": 1}]}
        score = {"objective": finding, "summary": words, "criteria": [{"findings": [finding]}]}
        call = {"name": words, "arguments": {words: words}, "result": words}
        scored = {"score": 80, "passed": status == "pass", "full_score": score}
        return {
            "id": f"{number}{words}",
            "title": words,
            "status": status,
            "transcript": [{"role": "agent", "content": words, "tool_calls": [call]}],
        } | ({"error": {"stage": "agent", "message": words}} if status == "error" else scored)

    fields = {"name": words, "agent": {"description": words}, "gate": {"min_pass_rate": 1} | gate}
    results = [result(*each) for each in enumerate(statuses)]
    report = from_dict(fields | {"results": results}, SimulationReport)
    conclude(report, Usage(cost_cents=0))
    return report


@pytest.fixture
def marked_up():
    report = report_of(["pass", "fail", "error"], MARKUP)
    report.comparison.CopyFrom(compare(report_of(["fail"], MARKUP), report))
    return report


def tags_in(page):
    tags, parser = set(), HTMLParser()
    parser.handle_starttag = lambda tag, attributes: tags.add(tag)
    parser.feed(page)
    return tags


@given(
    st.lists(st.sampled_from(["pass", "fail", "error"]), min_size=1, max_size=10),
    st.integers(0, 10),
    st.integers(0, 10),
)
def test_errors_count_against_the_gate(statuses, tenths_needed, tenths_allowed):
    report = report_of(
        statuses, min_pass_rate=tenths_needed / 10, max_error_rate=tenths_allowed / 10
    )
    total, passed, errors = len(statuses), statuses.count("pass"), statuses.count("error")
    enough = 10 * passed >= tenths_needed * total and 10 * errors <= tenths_allowed * total
    assert report.gate.passed == (enough and errors < total)
    summary = report.summary
    assert summary.pass_rate_low <= summary.pass_rate == passed / total <= summary.pass_rate_high
    assert summary.HasField("avg_score") == (errors < total)


def test_only_all_is_a_hundred_percent():
    assert [percent(x) for x in (0, 0.0001, 0.5, 0.9999, 1)] == [
        "0%",
        "0.1%",
        "50%",
        "99.9%",
        "100%",
    ]


def test_junit_tells_failures_from_errors_whatever_was_said(marked_up):
    suite = ElementTree.fromstring(junit(marked_up).encode()).find("testsuite")
    assert [suite.get(count) for count in ("tests", "failures", "errors")] == ["3", "1", "1"]
    assert [[each.tag for each in case] for case in suite.iter("testcase")] == [
        [],
        ["failure"],
        ["error"],
    ]


def test_text_stays_text_in_html_and_the_page_fetches_nothing(marked_up):
    page = html(marked_up)
    assert not tags_in(page) & {"img", "script", "link", "iframe"}
    assert "&lt;img src=x&gt;" in page
    assert "Against the baseline" in page


def test_text_stays_text_in_markdown(marked_up):
    page = MarkdownIt("commonmark").enable("table").render(markdown(marked_up))
    assert not tags_in(page) & {"img", "a", "h1"}
    assert "@all" not in re.sub(r"(?s)<code.*?</code>", "", page)
    assert page.count("<td") == 3 * 4


def test_text_stays_text_in_the_terminal(marked_up):
    console = Console(width=200)
    with console.capture() as capture:
        console.print(gate_view.conclusion(marked_up), gate_view.result_line(marked_up.results[2]))
    assert "\x1b[2J" not in capture.get()
    assert "[red]" in capture.get()


@pytest.mark.parametrize("form", [markdown, explain, junit, html])
def test_no_report_holds_a_control_character(form):
    written = form(report_of(["fail", "error"], "a\x1b[2J\x00\x07\x9b\u202e\rb"))
    assert "a\ufffd[2J" in written
    assert not set(written) & set("\x1b\x00\x07\x9b\u202e\r")


def test_markdown_fits_in_a_pull_request_comment():
    assert len(markdown(report_of(["fail"] * 1000))) < 65_536


def test_a_saved_report_reads_back_and_another_file_is_refused(marked_up, tmp_path):
    files.write(marked_up, "json", path := tmp_path / "report.json")
    assert saved.to_rejudge(path).results[1].transcript == marked_up.results[1].transcript
    for content in ("{}", "[1]", "<html>", '{"transcript": []}'):
        path.write_text(content)
        with pytest.raises(Invalid, match=r"report\.json"):
            saved.as_baseline(path)
