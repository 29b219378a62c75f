"""Reports to one set of tables, with nothing counted twice and no trace of the order of the files."""

from collections.abc import Sequence
from typing import Any

import numpy as np
import polars as pl

from cobid.core.errors import CobidError
from cobid.platforms.personal import without_personal
from cobid.reports import limits
from cobid.reports.bids import with_bids, with_current_bids, with_keyword_figures
from cobid.reports.identity import keep_accounts_apart
from cobid.reports.overlaps import history, without_overlaps
from cobid.reports.periods import ALWAYS
from cobid.reports.places import link_places
from cobid.reports.products import with_settled
from cobid.reports.renames import follow_renames
from cobid.reports.report import Report
from cobid.reports.tables import (
    ACCOUNT,
    DOWNLOADS,
    KEYWORDS,
    NEGATIVES,
    PLACE,
    PLACE_COLUMNS,
    PRODUCTS,
    RENAMES,
    RIVALS,
    SEARCHES,
    STATES,
    Tables,
    conform,
    stacked,
)


def merge(reports: Sequence[Report], one_account: bool = False) -> Tables:
    reports = [report for report in reports if any(rows.height for rows in report.tables.values())]
    if len(reports) > 1:
        by_content = {(report.period or ALWAYS, _digest(report)): report for report in reports}
        reports = [by_content[key] for key in sorted(by_content, key=lambda key: (key[0][1], key), reverse=True)]
        follow_renames(reports)
    link_places(reports)
    guessed = [] if one_account else keep_accounts_apart(reports)
    states = _states(reports)
    keywords, targets = (
        with_bids(with_keyword_figures(_distinct(reports, table, KEYWORDS), reports, table), states)
        for table in ("keywords", "targets")
    )
    _check_ad_groups(keywords, reports)
    searches = stacked(without_overlaps([report for report in reports if "searches" in report.tables]), SEARCHES)
    return Tables(
        without_personal(keywords, "keyword"),
        without_personal(_distinct(reports, "negatives", NEGATIVES), "negative"),
        without_personal(with_settled(with_current_bids(searches, keywords, states), reports), "query", "keyword"),
        states,
        _downloads(reports, guessed),
        _rivals(reports),
        without_personal(history(reports), "query", "keyword"),
        stacked(_tables(reports, "products"), PRODUCTS).unique().sort(pl.all()),
        targets,
        stacked(_tables(reports, "renames"), RENAMES).unique().sort(pl.all()),
    )


def _tables(reports: Sequence[Report], name: str) -> list[pl.DataFrame]:
    return [report.tables[name] for report in reports if name in report.tables]


def _states(reports: Sequence[Report]) -> pl.DataFrame:
    """Each campaign's and ad group's state is the one in the latest report that gives any."""
    rows = stacked(_tables(reports, "states"), STATES)
    flags = [name for name, kind in STATES.items() if kind == pl.Boolean]
    latest = pl.exclude(*PLACE, *flags).drop_nulls().first()
    return rows.group_by(PLACE).agg(latest, pl.col(flags).fill_null(False).any()).sort(PLACE)


def _rivals(reports: Sequence[Report]) -> pl.DataFrame:
    rows = stacked(_tables(reports, "rivals"), RIVALS)
    return rows.unique([*PLACE, "domain"], keep="first").sort(*PLACE, "domain")


def _downloads(reports: Sequence[Report], guessed: list[str]) -> pl.DataFrame:
    parts = []
    for report in filter(Report.has_paid_searches, reports):
        totals = conform(report.tables["searches"], DOWNLOADS).group_by(ACCOUNT).agg(pl.sum("clicks", "cost").round(6))
        start, end = report.period or (None, None)
        parts.append(totals.with_columns(start=start, end=end, guessed=pl.col("advertiser").is_in(guessed)))
    return stacked(parts, DOWNLOADS).with_columns(pl.col("guessed").fill_null(False)).sort(pl.all())


def _digest(report: Report) -> tuple[int, ...]:
    """The same for the same rows, in any order and from any format."""
    tables = [rows.select(sorted(rows.columns)) for _, rows in sorted(report.tables.items())]
    return tuple(int((rows.hash_rows() // 2**32).sum()) + (rows.height << 64) for rows in tables if rows.height)


def _distinct(reports: Sequence[Report], table: str, schema: dict[str, Any]) -> pl.DataFrame:
    parts = [rows for report in reports if (rows := report.tables.get(table)) is not None and rows.height]
    rows = stacked(parts, schema)
    # A network's one table can have many millions of rows, and the methods take each ad's keywords as a set anyway.
    if not parts or (len(parts) == 1 and "campaign" not in parts[0] and "platform" not in parts[0]):
        return rows
    text = [*PLACE_COLUMNS, "negative" if table == "negatives" else "keyword"]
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
