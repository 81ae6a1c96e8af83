import random
from collections import Counter

import pytest
from hypothesis import given
from hypothesis import strategies as st

from sparring.contract.intervals import wilson
from sparring.qa.agreement import Agreement

CELLS = [(True, True), (True, False), (False, True), (False, False), (True, None), (False, None)]
tables = st.lists(st.integers(0, 300), min_size=6, max_size=6)


def table(*counts):
    return Agreement(Counter(dict(zip(CELLS, counts, strict=False))))


def test_the_figures_match_a_worked_example():
    worked = table(20, 5, 10, 15)
    assert (worked.balanced_accuracy, worked.kappa) == pytest.approx((0.7, 0.4))
    # Wilson gives 0.6087 to 0.9114 for 20 of 25, and 0.4074 to 0.7660 for 15 of 25.
    assert wilson(20, 25) + wilson(15, 25) == pytest.approx(
        (0.6087, 0.9114, 0.4074, 0.766), abs=1e-4
    )
    assert worked.interval == pytest.approx((0.5643, 0.8000), abs=1e-3)


def test_always_saying_yes_earns_no_more_than_chance():
    lazy = table(95, 0, 5, 0)
    assert (lazy.accuracy, lazy.balanced_accuracy, lazy.kappa) == (0.95, 0.5, 0)


def test_one_class_alone_has_no_figure():
    assert (table(9).balanced_accuracy, table(9).interval, table(9).kappa) == (None, None, None)


@given(tables, st.booleans())
def test_figures_stay_in_range_and_no_answer_never_raises_them(counts, label):
    agreement = table(*counts)
    if (before := agreement.balanced_accuracy) is None:
        return
    low, high = agreement.interval
    assert 0 <= low <= before <= high <= 1
    assert -1 <= agreement.kappa <= 1
    agreement.add(label, None)
    assert agreement.balanced_accuracy <= before


def test_the_interval_holds_the_true_figure_about_95_times_in_100():
    chance, held = random.Random(7), 0
    for _ in range(2000):
        found = sum(chance.random() < 0.9 for _ in range(60))
        cleared = sum(chance.random() < 0.7 for _ in range(15))
        low, high = table(found, 60 - found, 15 - cleared, cleared).interval
        held += low <= 0.8 <= high
    assert 0.93 < held / 2000 < 0.98
