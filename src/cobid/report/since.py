"""What overlapping downloads say of the days since an upload.

Two reports of the last 90 days, a week apart, differ by the week that came less the week that dropped out. So their
difference is the least that the new week had. It is exact only if nothing dropped out: both begin on the same day, or
the searches are new. Anything more is an estimate, which takes the days before the upload to have been alike.
"""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from datetime import date, timedelta
from typing import NamedTuple

import numpy as np

from cobid.core.arrays import Array
from cobid.terms.forecast.volume import has_stopped

FIGURES = ("clicks", "cost", "conversions", "value")
CLICKS, COST, CONVERSIONS, VALUE = range(len(FIGURES))
TELLING_CLICKS = 20  # with fewer, chance alone may halve the clicks
_DAY = timedelta(1)


class Span(NamedTuple):
    """Figures that fall somewhere from `start` to `end`."""

    start: date
    end: date
    figures: Array


@dataclass(frozen=True)
class View:
    """What one download shows of the searches in question. With no span it shows that there were none."""

    first: date
    last: date
    spans: Sequence[Span]

    def splits_at(self, day: date) -> bool:
        """Whether it tells the figures before `day` from those that begin on it."""
        return not any(span.start < day <= span.end for span in self.spans)

    def touching(self, start: date, end: date) -> list[Span]:
        return [span for span in self.spans if span.start <= end and span.end >= start]


@dataclass(frozen=True)
class Since:
    days: int
    """From the upload to the end of the latest download."""
    least: Array
    exact: bool
    """Whether `least` is the whole."""
    estimate: Array | None
    days_before: int
    before: Array

    @property
    def expected(self) -> Array | None:
        """What the days since would have had at the earlier pace."""
        return self.before / self.days_before * self.days if self.days_before else None


def since(views: Sequence[View], day: date, *, new: bool = False, stopped: bool = False) -> Since:
    """The figures from `day` on. What is `new` had none before it. What is known to have `stopped` has none after."""
    end = max((view.last for view in views), default=date.min)
    began, days_before, before = _before(views, day, stopped)
    least, estimate, covered, exact, estimable = _total([]), _total([]), 0, True, True
    for view, start, until in _cover(views, day, end):
        spans = view.touching(start, until)
        low = likely = whole = _total(spans)
        if not new and not view.splits_at(start):
            low, certain = _least_after(view, start, until, views)
            exact &= certain
            likely = low
            has_pace = days_before and any(other.splits_at(day) and other.first < day for other in views)
            if not certain and has_pace and not stopped:
                earlier = before / days_before * (start - max(view.first, began)).days
                likely = (_total(view.touching(view.first, until)) - earlier).clip(low, whole)
            elif not certain:
                estimable = False
        least, estimate, covered = least + low, estimate + likely, covered + (until - start).days + 1
    days = max((end - day).days + 1, 0)
    exact &= 0 < covered == days
    wanted = estimable and covered and not exact
    return Since(days, least.round(6), exact, estimate * days / covered if wanted else None, days_before, before)


def _total(spans: Iterable[Span]) -> Array:
    return sum((span.figures for span in spans), np.zeros(len(FIGURES)))


def _cover(views: Sequence[View], start: date, until: date) -> Iterable[tuple[View, date, date]]:
    """Downloads, each with the days to take from it, that cover these days as far as they can and none twice."""
    while until >= start:
        usable = [view for view in views if view.first <= until and view.last >= start and view.splits_at(until + _DAY)]
        if not usable:
            return
        # Of two that reach equally far, the later has the conversions that were counted late.
        view = max(usable, key=lambda one: (min(one.last, until), one.splits_at(start), one.last, start - one.first))
        yield view, max(view.first, start), min(view.last, until)
        until = view.first - _DAY


def _least_after(view: View, day: date, until: date, views: Sequence[View]) -> tuple[Array, bool]:
    """The least that a download has from `day` on, by what others have before it; and whether that is exact."""
    least = _total(span for span in view.touching(day, until) if span.start >= day)
    whole = _total(view.touching(view.first, until))
    for other in views:
        if other is not view and other.first <= view.first and other.last >= day - _DAY:
            earlier = other.touching(view.first, day - _DAY)
            least = np.maximum(least, whole - _total(earlier))
            if all(span.end < day and _none_in(views, span.start, view.first - _DAY) for span in earlier):
                return least, True
    return least, False


def _none_in(views: Sequence[View], start: date, end: date) -> bool:
    """Whether the searches are known to have had nothing on these days."""
    return start > end or any(one.first <= start and one.last >= end and not one.touching(start, end) for one in views)


def _before(views: Sequence[View], day: date, stopped: bool) -> tuple[date, int, Array]:
    """The first of the days before `day` that have known figures, how many they are, and those figures."""
    first = min((view.first for view in views), default=day)
    parts = list(_cover(views, first, day - _DAY))
    if stopped and not parts:
        parts = [(view, view.first, day - _DAY) for view in views if view.first < day][:1]
    spans = [span for view, start, until in parts for span in view.touching(start, until)]
    figures = _total(spans)
    began = min((span.start for span in spans), default=first)
    if spans:
        ended = max(span.end for span in spans)
        quiet_days = (max(until for _, _, until in parts) - ended).days
        if has_stopped(float(figures[CLICKS]), (ended - began).days + 1, quiet_days):
            return ended + _DAY, quiet_days, _total([])
    if figures[CLICKS] >= TELLING_CLICKS:
        # Searches that began only lately have their pace from then on.
        first = began
        quiet = (
            view.last + _DAY for view in views if view.last < day - _DAY and view.first <= first and not view.spans
        )
        first = min(max([first, *quiet]), day - 7 * _DAY)
    return first, sum(max((until - max(start, first)).days + 1, 0) for _, start, until in parts), figures
