"""Reports to one account, with nothing counted twice and no trace of the order of the files."""

from collections.abc import Sequence
from datetime import date
from typing import Any

import numpy as np
import polars as pl

from cobid.core.errors import CobidError
from cobid.core.progress import note
from cobid.reports import limits
from cobid.reports.periods import Period
from cobid.reports.places import link_places
from cobid.reports.products import with_settled
from cobid.reports.report import FIGURES, Report
from cobid.reports.tables import KEYWORDS, NEGATIVES, PLACE, SEARCHES, Tables, conform

_ALWAYS = (date.min, date.max)
_SAME_SEARCH = ("platform", "advertiser", "campaign", "ad_group", "query", "automatic", "volume_kind", "currency")


def merge(reports: Sequence[Report]) -> Tables:
    reports = [report for report in reports if any(rows.height for rows in report.tables.values())]
    if len(reports) > 1:
        by_content = {(report.period or _ALWAYS, _digest(report)): report for report in reports}
        reports = [by_content[key] for key in sorted(by_content, key=lambda key: (key[0][1], key), reverse=True)]
    link_places(reports)
    keywords = _distinct(reports, "keywords", KEYWORDS)
    _check_ad_groups(keywords, reports)
    searches = _without_overlaps([report for report in reports if "searches" in report.tables])
    return Tables(
        keywords, _distinct(reports, "negatives", NEGATIVES), with_settled(_stack(searches, SEARCHES), reports)
    )


def _digest(report: Report) -> tuple[int, ...]:
    """The same for the same rows, in any order and from any format."""
    tables = [rows.select(sorted(rows.columns)) for _, rows in sorted(report.tables.items())]
    return tuple(int((rows.hash_rows() // 2**32).sum()) + (rows.height << 64) for rows in tables if rows.height)


def _stack(parts: Sequence[pl.DataFrame], schema: dict[str, Any]) -> pl.DataFrame:
    parts = [conform(rows, schema) for rows in parts if rows.height] or [pl.DataFrame(schema=schema)]
    return parts[0] if len(parts) == 1 else pl.concat(parts)


def _distinct(reports: Sequence[Report], table: str, schema: dict[str, Any]) -> pl.DataFrame:
    parts = [rows for report in reports if (rows := report.tables.get(table)) is not None and rows.height]
    rows = _stack(parts, schema)
    # A network's one table can have many millions of rows, and the methods take each ad's keywords as a set anyway.
    if not parts or (len(parts) == 1 and "campaign" not in parts[0] and "platform" not in parts[0]):
        return rows
    text = [*PLACE, "keyword" if table == "keywords" else "negative"]
    if 0 < rows["match_type"].null_count() < rows.height:
        rows = rows.filter(pl.col("match_type").is_not_null() | (pl.col("match_type").count().over(text) == 0))
    return rows.unique([*text, "match_type"], keep="first", maintain_order=True)  # the latest report comes first


def _check_ad_groups(keywords: pl.DataFrame, reports: Sequence[Report]) -> None:
    most = limits.AD_GROUP_KEYWORDS
    if keywords.height <= most:
        return
    # A 1% sample is far quicker to count, and gives a group of that size under 0.4% less than once in 1e25.
    rows = np.random.default_rng(0).integers(keywords.height, size=keywords.height // 100)
    sampled = keywords["ad_group"].gather(np.sort(rows)).value_counts()
    names = sampled.filter(pl.col("count") > most // 250)["ad_group"].drop_nulls()
    if names.is_empty():
        return
    crowded = keywords.filter(pl.col("ad_group").is_in(names.implode()))
    name, size = (
        crowded.group_by(*PLACE).agg(pl.col("keyword").n_unique()).sort("keyword")["ad_group", "keyword"].row(-1)
    )
    if size > most:
        files = ", ".join(sorted({report.file for report in reports if report.counts.get("keywords")})[:3])
        raise CobidError(
            f"{files}: the ad group {name!r} has {size:,} keywords, past the limit of {most:,}. "
            "Split it, or check that the right column is read as the ad group."
        )


def _without_overlaps(reports: Sequence[Report]) -> list[pl.DataFrame]:
    """Each report's searches, less the figures that a fuller report has for the same search and days."""
    if len(reports) == 1:
        return [reports[0].tables["searches"]]

    def fullness(report: Report) -> tuple[bool, bool, int, float]:
        days = (report.period[1] - report.period[0]).days if report.period else -1
        rows = report.tables["searches"]
        return "ad_group" in rows, "campaign" in rows, days, report.volume or 0

    parts: list[pl.DataFrame] = []
    counted: list[tuple[Period, pl.DataFrame]] = []
    for report in sorted(reports, key=fullness, reverse=True):
        rows = report.tables["searches"]
        if not _is_log(report):
            period = _ALWAYS if report.layout.volume_kind == "monthly searches" else report.period or _ALWAYS
            rows, repeats = _split(rows, period, counted)
            counted.append((period, rows))
            if repeats.height:
                why = "gives no dates, and may overlap" if report.period is None else "overlaps"
                note(f"{report.file} {why} another report: {repeats.height:,} rows that both have are counted once.")
                parts += _news(repeats, [rows for _, rows in counted])
        parts.append(rows)
    return parts


def _is_log(report: Report) -> bool:
    """Logs come in parts that add up. Reports are views of one account, and a user may download any two."""
    layout = report.layout
    undated_counts = layout.volume_kind == "searches" and layout.platform is None and report.period is None
    return undated_counts or layout.holds in ("events", "lines")


def _split(
    rows: pl.DataFrame, period: Period, counted: Sequence[tuple[Period, pl.DataFrame]]
) -> tuple[pl.DataFrame, pl.DataFrame]:
    """The rows that are new, and those already counted. Two reports are compared on the columns that both fill."""
    rivals: dict[tuple[Period, tuple[str, ...]], list[pl.DataFrame]] = {}
    for span, other in counted:
        if span[0] <= period[1] and period[0] <= span[1] and ("volume" in rows) == ("volume" in other):
            keys = tuple(key for key in _SAME_SEARCH if all(key in t and t[key].count() for t in (rows, other)))
            if keys:
                rivals.setdefault((span, keys), []).append(other.select(keys))
    start, end = (
        pl.col(name).fill_null(day) if name in rows else pl.lit(day)
        for name, day in zip(("start", "end"), period, strict=True)
    )
    repeated = pl.repeat(False, rows.height, eager=True)
    for (span, keys), others in rivals.items():
        seen = pl.concat(others).unique().with_columns(seen=True)
        marked = rows.join(seen, on=keys, how="left", nulls_equal=True, maintain_order="left")
        repeated |= marked.select(pl.col("seen").fill_null(False) & (start <= span[1]) & (end >= span[0])).to_series()
    return rows.filter(~repeated), rows.filter(repeated)


def _news(repeats: pl.DataFrame, counted: Sequence[pl.DataFrame]) -> list[pl.DataFrame]:
    """Repeated rows, without their figures, that alone name a triggering keyword or say Added or Excluded."""
    if "ad_group" not in repeats:
        return []
    known, repeats = _stack(counted, SEARCHES), conform(repeats, SEARCHES).drop(FIGURES)
    told = [
        repeats.drop_nulls(fact).join(known, on=[*PLACE, "query", fact], how="anti", nulls_equal=True)
        for fact in ("keyword", "status")
    ]
    return [pl.concat(told).unique().sort(pl.all())]
