"""The days that a report covers, from its title rows or its date cells."""

import calendar
import re
import unicodedata
from collections.abc import Iterable, Sequence
from contextlib import suppress
from datetime import date, timedelta

from cobid.core.progress import note

Period = tuple[date, date]
ALWAYS: Period = (date.min, date.max)

# How each month's name begins in English, German, French, Spanish, Portuguese, Italian, Dutch and Russian.
_MONTHS = ("jan|ene|gen|янв", "feb|fev|фев", "mar|maa|mrz|мар", "apr|avr|abr|апр", "ma[iyg]|mei|ма[ия]",
           "jun|juin|giu|июн", "jul|juil|lug|июл", "aug|aou|ago|авг", "se[pt]|сен", "o[ckut]t|окт", "nov|ноя",
           "de[cz]|dic|дек")  # fmt: skip
_NAME = rf"(?P<name>(?:{'|'.join(_MONTHS)})[a-zа-я]*)\.?"
_SPELLINGS = [
    re.compile(rf"(?<!\d){spelling}(?!\d)")
    for spelling in (
        r"(?P<year>\d{4})[-/.年] ?(?P<month>\d\d?)[-/.月] ?(?P<day>\d\d?)",
        r"(?P<year>20\d\d)(?P<month>\d\d)(?P<day>\d\d)",
        r"(?P<day>\d\d?)\.(?P<month>\d\d?)\.(?P<year>\d{4}|\d\d)",
        r"(?P<first>\d\d?)[/-](?P<second>\d\d?)[/-](?P<year>\d{4}|\d\d)",
        rf"(?P<day>\d\d?)(?:\.|er)?[ -](?:de )?{_NAME}[ -](?:de )?(?P<year>\d{{4}}|\d\d)",
        rf"{_NAME} (?P<day>\d\d?),? (?P<year>\d{{4}})",
        rf"{_NAME} (?:de )?(?P<year>\d{{4}})",
        r"(?P<year>\d{4})[-年](?P<month>\d\d?)",
    )
]
# A period may give its year, or its month, only once: `Dec 14 - Jan 12, 2027`, `1 - 31 Dec 2026`, `Dec 1 - 31, 2026`.
_TO = r" ?(?:[-–—]|\b(?:to|bis|au|al|a|tot)\b) ?"
_BEGINNINGS = [
    re.compile(rf"(?<![\w/.-]){spelling}{_TO}$")
    for spelling in (
        r"(?P<day>\d\d?)\.(?P<month>\d\d?)\.",
        rf"(?P<day>\d\d?)(?:\.|er)? (?:de )?{_NAME}",
        rf"{_NAME}(?: (?P<day>\d\d?))?",
        r"(?P<day>\d\d?)(?:\.|er)?",
    )
]
_DAYS_OF_A_MONTH = re.compile(rf"{_NAME} \d\d?{_TO}(?=\d\d?,? \d{{4}})")
_NOT_THE_PERIOD = re.compile(r"(?i)download|complete|keyword stats|export|generated|created|report name")
# The main columns of a comparison hold the figures of the period that is named first.
_COMPARED = re.compile(r"(?i)\b(?:compar|vs\b|versus|vergl|vergeleken|par rapport|rispetto|confront|frente a)")


def periods(texts: Iterable[str]) -> tuple[dict[str, Period], bool]:
    """The first to the last day named in each text that names any, and whether the order of day and month is a guess.

    3/4/2025 is in April if a 13/4/2025 is near, and in March if a 3/14/2025 is. With neither, the reading that puts
    the dates closest together is taken: 1/4, 2/4 and 3/4 are three days in a row.
    """
    found = {text: _dates(text) for text in texts}
    numeric = [
        (int(parts["first"]), int(parts["second"])) for dates in found.values() for parts in dates if "first" in parts
    ]
    found = {text: dates[:2] if len(dates) == 4 else dates for text, dates in found.items()}  # a comparison

    def read(day_first: bool) -> dict[str, Period]:
        spans = {text: [day for parts in dates for day in _days(parts, day_first)] for text, dates in found.items()}
        return {text: (min(days), max(days)) for text, days in spans.items() if days}

    def length(spans: dict[str, Period]) -> timedelta:
        first, last = spanning(spans.values()) or ALWAYS
        return last - first

    if all(first == second for first, second in numeric) or max(map(max, numeric)) > 12:
        return read(day_first=any(first > 12 for first, _ in numeric)), False
    return min(read(day_first=False), read(day_first=True), key=length), True


def title_period(titles: Sequence[str]) -> tuple[Period | None, bool]:
    """The days that the title rows name, and whether the order of day and month is a guess."""
    spans, guessed = periods(_COMPARED.split(title)[0] for title in titles if not _NOT_THE_PERIOD.search(title))
    return spanning(spans.values()), guessed


def bulk_period(file: str) -> Period | None:
    """Amazon's bulk file gives its days only in its name: `bulk-a1b2c3-20260101-20260131-1769900000000.xlsx`."""
    found = re.search(r"bulk-\w+-(\d{8}-\d{8})-\d+[^/\\]*$", file)
    return spanning(periods(found.groups())[0].values()) if found else None


def note_guessed_order(file: str, period: Period | None) -> None:
    if period:
        note(
            f"{file}: its dates could be day-first or month-first, and are read as {period[0]} to {period[1]}.",
            "If that is wrong, write them as year-month-day.",
        )


def share_days(one: Period | None, other: Period | None) -> bool:
    return one is not None and other is not None and one[0] <= other[1] and other[0] <= one[1]


def spanning(spans: Iterable[Period]) -> Period | None:
    days = [day for span in spans for day in span]
    return (min(days), max(days)) if days else None


def _dates(text: str) -> list[dict[str, str]]:
    text = "".join(c for c in unicodedata.normalize("NFKD", text[:200].lower()) if not unicodedata.combining(c))
    text = _DAYS_OF_A_MONTH.sub(r"\g<0>\g<name> ", text)
    matches = next((found for form in _SPELLINGS if (found := list(form.finditer(text)))), [])
    dates = [match.groupdict() for match in matches]
    if len(dates) == 1 and "first" not in dates[0]:
        dates += _beginning(text[: matches[0].start()], dates[0])
    return dates


def _beginning(before: str, end: dict[str, str]) -> list[dict[str, str]]:
    """The shortened date with which the text `before` an `end` date closes, if any, filled in from that date."""
    found = next(filter(None, (form.search(before) for form in _BEGINNINGS)), None)
    if not found or not (last := _days(end, day_first=True)):
        return []
    parts = {name: part for name, part in found.groupdict().items() if part}
    parts |= {"year": str(last[-1].year)} | ({} if parts.keys() & {"month", "name"} else {"month": str(last[-1].month)})
    is_later = any(day > last[-1] for day in _days(parts, day_first=True))
    return [parts | {"year": str(last[-1].year - is_later)}]


def _days(parts: dict[str, str], day_first: bool) -> list[date]:
    if "first" in parts:
        month, day = ("second", "first") if day_first else ("first", "second")
        parts = {"year": parts["year"], "month": parts[month], "day": parts[day]}
    year = int(parts["year"]) + (2000 if len(parts["year"]) == 2 else 0)
    named = (number for number, start in enumerate(_MONTHS, 1) if re.match(start, parts["name"]))
    number = int(parts["month"]) if "month" in parts else next(named)
    with suppress(ValueError):
        days = [int(parts["day"])] if "day" in parts else [1, calendar.monthrange(year, number)[1]]
        return [date(year, number, day) for day in days]
    return []
