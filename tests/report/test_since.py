"""`since` against the days themselves."""

from datetime import date, timedelta

import numpy as np
from hypothesis import given, settings
from hypothesis import strategies as st

from cobid.report.since import Span, View, since

DAYS = 30


def day(number):
    return date(2026, 3, 1) + timedelta(number)


def download(clicks, first, last, shape="total"):
    """As Google's totals, as rows by day, or as Amazon's totals, whose dates are the first and last with a click."""
    active = [at for at in range(first, last + 1) if clicks[at]]
    spans = {"total": [(first, last)], "daily": [(at, at) for at in active], "active": [(*active[:1], *active[-1:])]}
    spans = spans[shape] if active else []
    return View(day(first), day(last), [Span(day(a), day(b), np.full(4, sum(clicks[a : b + 1]))) for a, b in spans])


periods = st.tuples(st.integers(0, DAYS - 1), st.integers(0, DAYS - 1)).map(sorted).map(tuple)


@settings(max_examples=600)
@given(
    st.lists(st.sampled_from([0, 0, 0, 1, 5]), min_size=DAYS, max_size=DAYS),
    st.dictionaries(periods, st.sampled_from(["total", "daily", "active"]), min_size=1, max_size=5),
    st.integers(0, DAYS - 1),
    st.booleans(),
)
def test_the_least_is_never_more_than_the_truth_and_exact_is_the_truth(clicks, downloads, sent, new):
    clicks = [0] * sent + clicks[sent:] if new else clicks
    found = since([download(clicks, *period, shape) for period, shape in downloads.items()], day(sent), new=new)
    truth = sum(clicks[sent : max(last for _, last in downloads) + 1])
    assert found.least[0] == truth if found.exact else found.least[0] <= truth
    assert found.estimate is None or (not found.exact and found.estimate[0] >= found.least[0])


def test_sliding_totals_give_a_least_and_an_estimate():
    clicks = [2] * 20 + [5] * 10
    found = since([download(clicks, 0, 19), download(clicks, 10, 29)], day(20))
    assert (found.exact, found.least[0], found.estimate[0], found.expected[0]) == (False, 30, 50, 20)


def test_totals_from_one_first_day_are_exact():
    clicks = [2] * 20 + [5] * 10
    found = since([download(clicks, 0, 19), download(clicks, 0, 29)], day(20))
    assert (found.exact, found.least[0], found.estimate) == (True, 50, None)


def test_searches_that_began_lately_have_their_pace_from_then_on():
    clicks = [0] * 15 + [5] * 7 + [0] * 8
    found = since([download(clicks, 0, 14), download(clicks, 7, 21), download(clicks, 14, 28)], day(22))
    assert (found.exact, found.least[0], found.expected[0]) == (True, 0, 35)


def test_one_total_across_the_day_tells_nothing():
    found = since([download([2] * DAYS, 0, 29)], day(20))
    assert (found.exact, found.least[0], found.estimate, found.expected) == (False, 0, None, None)


def test_searches_that_stopped_before_the_upload_are_not_expected_again():
    busy, steady, rare = [5] * 10 + [0] * 20, [5] * 20 + [0] * 10, [2] + [0] * 29
    expected = (since([download(clicks, 0, DAYS - 1, "daily")], day(20)).expected[0] for clicks in (busy, steady, rare))
    assert list(expected) == [0, 50, 1]


def test_what_is_known_to_have_stopped_has_no_estimate():
    clicks = [9] * 10 + [2] * 10 + [0] * 10
    views = [download(clicks, 0, 19), download(clicks, 5, 29)]
    assert since(views, day(20)).estimate is not None
    assert since(views, day(20), stopped=True).estimate is None
