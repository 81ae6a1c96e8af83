import asyncio
import csv
from contextlib import aclosing
from copy import deepcopy
from dataclasses import replace
from itertools import count

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sparring.contract.errors import Forbidden
from sparring.contract.spreadsheet import csv_line
from sparring.qa.bulk import in_order
from sparring.qa.job import load_grading, start_job
from sparring.readers import read
from tests.qa.files import row, rows_in, rubric_in


async def test_one_slow_item_holds_back_a_bounded_number_and_keeps_its_place():
    started, busy, release = [], [0], asyncio.Event()

    async def work(number):
        started.append(number)
        busy.append(busy[-1] + 1)
        await (asyncio.sleep(0) if number else release.wait())
        busy.append(busy[-1] - 1)
        return number

    async with aclosing(in_order(work, count(), concurrency=3)) as results:
        first = asyncio.ensure_future(anext(results))
        for _ in range(1000):
            await asyncio.sleep(0)
        assert len(started) == 24
        release.set()
        assert [await first] + [await anext(results) for _ in range(99)] == list(range(100))
    assert max(busy) == 3


@pytest.fixture
def remote(stack, monkeypatch, tmp_path):
    monkeypatch.setenv("SPARRING_HOME", str(tmp_path))
    monkeypatch.setenv("SPARRING_URL", stack.url)
    monkeypatch.setenv("SPARRING_API_KEY", stack.key("developer"))


async def test_a_kept_score_is_reused_only_for_the_same_row_rubric_and_judge(remote, tmp_path):
    (conversation,) = read(rows_in(tmp_path, row("one")))
    grading = load_grading(rubric_in(tmp_path))
    async with start_job(grading, local=False) as job:
        first = await job.score(conversation)

    async with start_job(grading, local=False) as job:
        stricter, upgraded = deepcopy(grading), deepcopy(job.model)
        stricter.rubric[0].must_pass, upgraded.version = True, "next"
        assert not (await replace(job, grading=stricter).score(conversation)).reused
        assert not (await replace(job, model=upgraded).score(conversation)).reused
        assert not (await job.score(replace(conversation, objective="Help."))).reused
        assert not (await job.score(conversation, run=1)).reused
        assert await job.score(conversation) == replace(first, reused=True)


async def test_a_key_that_may_not_record_ends_the_job(remote, tmp_path):
    (conversation,) = read(rows_in(tmp_path, row("one")))
    async with start_job(load_grading(rubric_in(tmp_path)), local=False) as job:
        with pytest.raises(Forbidden):
            await job.record(conversation)


@given(st.lists(st.text("=+-@ \t\r\n,;\"'a1"), min_size=1))
def test_no_cell_of_text_can_start_a_formula(cells):
    (written,) = csv.reader([csv_line([*cells, -1.5])])
    assert written.pop() == "-1.5"
    for cell, safe in zip(cells, written, strict=True):
        assert safe in (cell, f"'{cell}")
        assert not safe.lstrip().startswith(tuple("=+-@"))
