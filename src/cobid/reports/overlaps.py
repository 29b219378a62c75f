"""Search terms reports whose days overlap, to the best figures that they support together.

The later download wins on the days that both cover. Where an earlier row also reaches days outside the later report,
it keeps what the later one cannot account for: 200 clicks in March and 150 from mid-March to mid-April leave 50 for
early March. That is the least that both reports allow, so no click is ever counted twice or invented.
"""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import polars as pl

from cobid.core.progress import note
from cobid.reports.periods import ALWAYS, Period, share_days
from cobid.reports.report import FIGURES, Report
from cobid.reports.tables import HISTORY, PLACE, PLACE_COLUMNS, SEARCHES, conform, stacked

_SAME_SEARCH = (*PLACE, "query", "volume_kind", "currency")
_LEAST_TWINS, _TWIN_SHARE = 5, 1 / 3
_SECONDS_A_DAY = 86_400
_Counted = tuple[Report, pl.DataFrame]  # a report, and what was kept of its rows


def without_overlaps(reports: Sequence[Report]) -> list[pl.DataFrame]:
    """Each report's searches with their days, less the figures that another report accounts for."""
    parts: list[pl.DataFrame] = []
    counted: list[_Counted] = []
    ideas: list[pl.DataFrame] = []
    for report in sorted(reports, key=_precedence, reverse=True) if len(reports) > 1 else reports:
        rows = _with_days(report.tables["searches"], report.period)
        if report.layout.volume_kind == "monthly searches":
            ideas.append(rows)
            continue
        if not _is_log(report):
            others = [(other, kept) for other, kept in counted if _overlap(report, other)]
            if others:
                rows, repeats = _less(rows, report, others)
                parts.append(_news(repeats, [kept for _, kept in counted]))
                if repeats.height:
                    note(
                        f"{report.file} overlaps another report: what both have of {repeats.height:,} rows counts once."
                    )
            counted.append((report, rows))
        parts.append(rows)
    return parts + (ideas if len(ideas) < 2 else [_pooled(ideas)])


def _pooled(ideas: list[pl.DataFrame]) -> pl.DataFrame:
    """One row for each phrase of several keyword tools, with each estimate from the first that has it."""
    money, currency = pl.col("tool_cpc", "bid_low", "bid_high"), pl.col("currency")
    rows = stacked(ideas, SEARCHES).with_columns(
        currency=pl.when(pl.any_horizontal(money.is_not_null())).then(currency)
    )
    same_currency = currency.is_null() | (currency == currency.drop_nulls().first().over("query"))
    rows = rows.with_columns(pl.when(same_currency).then(money))
    return rows.group_by("query", maintain_order=True).agg(pl.all().drop_nulls().first())


def history(reports: Sequence[Report]) -> pl.DataFrame:
    """The dated reports with their overlaps left in, from which a follow-up sees how a search grew between two."""
    dated = [(report, report.period) for report in reports if report.has_paid_searches() and report.period]
    if not any(share_days(a, b) for (_, a), (_, b) in combinations(dated, 2)):
        return pl.DataFrame(schema=HISTORY)
    dated.sort(key=lambda pair: _precedence(pair[0]), reverse=True)
    parts = [
        _with_days(report.tables["searches"], days).with_columns(download=number, first=days[0], last=days[1])
        for number, (report, days) in enumerate(dated)
    ]
    return stacked(parts, HISTORY)


def _precedence(report: Report) -> tuple[object, ...]:
    """The report that names places comes first, then the later.

    Of two for the same days, the later was saved on a later day, or else has more conversions, since those come late.
    """
    rows, (start, end) = report.tables["searches"], report.period or ALWAYS[:1] * 2
    conversions = rows["conversions"].sum() if "conversions" in rows else 0
    saved = report.saved_at if report.layout.paid else 0
    detail = "ad_group" in rows, "campaign" in rows
    return detail, end, end - start, saved // _SECONDS_A_DAY, conversions, saved, report.volume or 0


def _with_days(rows: pl.DataFrame, period: Period | None) -> pl.DataFrame:
    """`rows` with `period` as the days of those that have none of their own."""
    days = zip(("start", "end"), period or (), strict=False)
    return rows.with_columns(pl.coalesce(name if name in rows else None, pl.lit(day)).alias(name) for name, day in days)


def _is_log(report: Report) -> bool:
    """Logs come in parts that add up. Reports are views of one account, and a user may download any two."""
    layout = report.layout
    undated_counts = layout.volume_kind == "searches" and layout.platform is None and report.period is None
    return undated_counts or layout.holds in ("events", "lines")


def _keys(these: pl.DataFrame, those: pl.DataFrame) -> list[str]:
    """Two reports are compared on the columns that both fill."""
    return [key for key in _SAME_SEARCH if all(key in rows and rows[key].count() for rows in (these, those))]


def many_twins(twins: int | pl.Expr, most: int | pl.Expr) -> Any:
    """Whether so many searches have the same figures in two reports, of the `most` that could, that it is no chance."""
    return (twins >= _LEAST_TWINS) & (twins >= _TWIN_SHARE * most)


def _overlap(report: Report, other: Report) -> bool:
    rows, others = report.tables["searches"], other.tables["searches"]
    if ("volume" in rows) != ("volume" in others) or not (keys := _keys(rows, others)):
        return False
    if share_days(report.period, other.period):
        return True
    if report.period and other.period and not (report.unsure_of_period or other.unsure_of_period):
        return False
    # Without dates, rare searches tell: downloads that share days have many with exactly the same figures.
    figures = [name for name in ("volume", "clicks", "cost") if name in rows and name in others]
    these, those = (table.group_by(keys).agg(pl.col(figures).sum().round(2)) for table in (rows, others))
    if these.join(those, keys, "semi", nulls_equal=True).is_empty():
        return False
    if "cost" in figures and these["cost"].sum() and those["cost"].sum():
        these, those = (table.filter(pl.col("cost") > 0) for table in (these, those))
    twins, most = these.join(those, keys + figures, "semi", nulls_equal=True).height, min(these.height, those.height)
    overlap = twins == most or bool(many_twins(twins, most))
    verdict = "many rows are the same, so they are taken to overlap" if overlap else "they differ, so they are added up"
    names = " and ".join(sorted((report.file, other.file)))
    dated = report.period and other.period
    fix = "write their dates as year-month-day" if dated else "keep the title rows or a date column"
    note(f"The dates of {names} cannot be compared: {verdict}.", f"To be sure, {fix}.")
    return overlap


def _less(rows: pl.DataFrame, report: Report, others: Sequence[_Counted]) -> tuple[pl.DataFrame, pl.DataFrame]:
    """What is left of `rows`, and the rows that `others` repeat in whole or in part."""
    figures = [name for name in FIGURES if name in rows]
    start, end = pl.col("start"), pl.col("end")
    rows = _with_days(rows, ALWAYS).with_columns(repeated=False, before=_conversions(rows))
    for other, kept in others:
        keys = _keys(report.tables["searches"], other.tables["searches"])
        first, last = other.period if other.period and share_days(report.period, other.period) else ALWAYS
        kept = _with_days(kept, ALWAYS).with_columns(pl.lit(0.0).alias(name) for name in figures if name not in kept)
        seen = rows.join(
            kept[keys].unique().with_columns(seen=True), keys, "left", nulls_equal=True, maintain_order="left"
        )
        shared = seen.select(pl.col("seen").fill_null(False) & (start <= last) & (end >= first)).to_series()
        # A row with days outside the later report keeps what that report's rows of the same days do not explain.
        partly = shared & rows.select((start < first) | (end > last)).to_series()
        spans = rows.filter(partly).group_by(keys).agg(first=start.min(), last=end.max())
        explained = kept.join(spans, keys, nulls_equal=True).filter(start <= pl.col("last"), end >= pl.col("first"))
        rows = _remainder(rows.with_columns(partly=partly), explained, keys, figures)
        whole = (pl.when(shared & ~partly).then(pl.col(name) * 0).otherwise(name).alias(name) for name in figures)
        rows = rows.with_columns(*whole, repeated=pl.col("repeated") | shared).drop("partly")
    left = ~pl.col("repeated") | pl.any_horizontal(False, *(pl.col(name) > 0 for name in figures)).fill_null(False)
    replaced = pl.when(pl.col("repeated"), pl.col("before") > 0).then("before")
    rows = rows.with_columns(
        other_conversions=pl.coalesce(replaced, "other_conversions" if "other_conversions" in rows else None),
        start=pl.when(start != ALWAYS[0]).then(start),
        end=pl.when(end != ALWAYS[1]).then(end),
    )
    return rows.filter(left).drop("repeated", "before"), rows.filter("repeated")


def _conversions(rows: pl.DataFrame) -> pl.Expr:
    """The most conversions that a row shows in any way. Sales are at least one."""
    counts = [pl.col(name) for name in ("conversions", "other_conversions") if name in rows]
    return pl.max_horizontal(0.0, *counts, *([(pl.col("value") > 0).cast(pl.Float64)] if "value" in rows else []))


def _remainder(rows: pl.DataFrame, later: pl.DataFrame, keys: list[str], figures: list[str]) -> pl.DataFrame:
    """`rows` with the `later` figures taken off those that are `partly` repeated.

    They come off a search's rows one after another, so that whole clicks stay whole, and first off the rows that have
    the same keyword.
    """
    trigger = [name for name in ("keyword", "target", "match_type") if name in rows and name in later]
    rows = rows.with_columns(pl.lit(0.0).alias(f"taken {name}") for name in figures)
    for level in ([*keys, *trigger], keys) if trigger else (keys,):
        totals = later.group_by(level).agg(pl.col(figures).sum().name.prefix("later "))
        rows = rows.join(totals, level, "left", nulls_equal=True, maintain_order="left")
        for name in figures:
            own, taken = pl.col(name), pl.col(f"taken {name}")
            owed = pl.col(f"later {name}").fill_null(0) - taken.sum().over(level)
            beyond = (own.fill_null(0) * pl.col("partly")).cum_sum().over(level) - owed
            left = pl.when("partly", own.is_not_null()).then(pl.min_horizontal(own, beyond.clip(0)).round(6))
            rows = rows.with_columns(pl.coalesce(left, own).alias(name), taken + (own - left).fill_null(0))
        rows = rows.drop(f"later {name}" for name in figures)
    return rows.drop(f"taken {name}" for name in figures)


def _news(repeats: pl.DataFrame, counted: list[pl.DataFrame]) -> pl.DataFrame:
    """Repeated rows, without figures, that alone show a conversion, a triggering keyword, or Added or Excluded."""
    known, repeats = stacked(counted, SEARCHES), conform(repeats, SEARCHES)
    search = [*PLACE_COLUMNS, "query"]
    converted = known.filter(_conversions(known) > 0)
    told = [repeats.filter(pl.col("other_conversions") > 0).join(converted, search, "anti", nulls_equal=True)]
    for fact in ("keyword", "status"):
        told.append(repeats.drop_nulls(["ad_group", fact]).join(known, [*search, fact], "anti", nulls_equal=True))
    return pl.concat(told).drop(FIGURES).unique().sort(pl.all())
