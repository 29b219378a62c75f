"""What the downloads show of each row that was sent."""

from collections import defaultdict
from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date
from typing import Any

import numpy as np
import polars as pl

from cobid.account.account import Account
from cobid.account.figures import CONVERTED
from cobid.platforms.limits import is_target
from cobid.platforms.matching import blocked_in_scope, same_text_keys
from cobid.report.downloads import DAYS, downloaded_rows, downloads_in
from cobid.report.since import FIGURES, Span, View
from cobid.reports.tables import IN_ACCOUNT, TRIGGER
from cobid.terms.forecast import forecasts, keyword_forecasts, reason

_ACTION = pl.col("action")


@dataclass(frozen=True)
class Evidence:
    sent: dict[str, Any]
    views: list[View]
    """Its searches: those that a negative blocks, or that came through a keyword."""
    names_keywords: bool
    """Whether the reports say which keyword each search came through. If not, a keyword's search is its own text."""
    listed: dict[str, Any] | None
    """Its row in the keywords download."""
    excluded: bool
    """Whether a later search terms report marks its text Excluded."""
    forecast: dict[str, Any] | None
    conversions: float
    """Of its searches, at any time."""
    moved: bool
    """Whether it is a negative that sends a search to a keyword that was sent with it, or earlier from its place."""
    stranded: bool
    """Whether the later downloads lack that keyword."""
    place_runs: bool
    """Whether its ad group or campaign has had any search since."""


def evidence(account: Account, sent: pl.DataFrame) -> Iterator[Evidence]:
    """For each row of `sent`, in order."""
    platform, rows = account.platform, downloaded_rows(account)
    names_keywords = ~pl.col("product") & bool(account.searches["keyword"].count())
    names_keywords |= is_target(pl.col("text"), platform)
    sent = sent.with_columns(key=same_text_keys(sent["text"], platform), by_keyword=names_keywords)
    sent = sent.with_row_index("sent")
    negatives, keywords = sent.filter(action="block"), sent.filter(_ACTION != "block")
    by_keyword, by_text = keywords.filter("by_keyword"), keywords.filter(~pl.col("by_keyword"))

    def searches_of(table: pl.DataFrame) -> pl.DataFrame:
        table = table.with_columns(keyword=TRIGGER).with_row_index("search")
        pairs = blocked_in_scope(negatives.rename({"text": "negative"}), table.rename({"query": "text"}), platform)
        blocked = table[pairs["text_row"]].with_columns(sent=negatives["sent"].gather(pairs["negative_row"]))
        found = blocked, _same(by_keyword, table, "keyword", platform), _same(by_text, table, "query", platform)
        return pl.concat(part.select(blocked.columns) for part in found)

    listed = _by_row(_same(keywords, account.biddable, "keyword", platform))
    of_keywords = _same(by_keyword, keyword_forecasts(account), "keyword", platform)
    of_searches = _same(by_text, forecasts(account).rename({"text": "query"}), "query", platform)
    forecast = _by_row(pl.concat([of_keywords, of_searches], how="diagonal").with_columns(because=reason(account)))
    marked = _same(negatives, account.searches.filter(~CONVERTED, status="excluded"), "query", platform)
    excluded = set(marked.filter((pl.col("end") >= pl.col("sent_on")).fill_null(True))["sent"])
    converted = dict(searches_of(account.searches).group_by("sent").agg(pl.sum("conversions")).rows())
    from_here = pl.all_horizontal(
        ~pl.col("undone_right"), *(pl.col(n) == pl.col(f"source_{n}_right") for n in IN_ACCOUNT)
    )
    pairs = negatives.join(sent.filter(action="add"), "key")
    pairs = pairs.filter((pl.col("upload") == pl.col("upload_right")) | from_here)
    moved, served = set(pairs["sent"]), set(pairs.filter(pl.col("standing_right") != "missing")["sent"])
    spans, campaigns = _spans(_claimed_once(searches_of(rows), sent))
    downloads, last_searched = downloads_in(account), _last_searched(rows)
    for row in sent.iter_rows(named=True):
        number = row["sent"]
        needed = {row["campaign"]} if row["campaign"] else campaigns[number]
        yield Evidence(
            row,
            [View(d.first, d.last, spans[number, d.first, d.last]) for d in downloads if d.covers(needed)],
            row["by_keyword"],
            listed.get(number),
            number in excluded,
            forecast.get(number),
            converted.get(number, 0.0),
            number in moved,
            number in moved and number not in served,
            last_searched.get((row["campaign"], row["ad_group"]), date.min) >= row["sent_on"],
        )


def _same(sent: pl.DataFrame, table: pl.DataFrame, text: str, platform: str | None) -> pl.DataFrame:
    """The rows of `table` whose `keyword` or `query` is a sent row's text, in its place, each beside its number."""
    sent = sent.select("sent", "sent_on", "key", *IN_ACCOUNT, wanted="match_type")
    table = table.drop_nulls(text)
    pairs = table.with_columns(key=same_text_keys(table[text], platform)).join(sent, "key", suffix="_sent")
    if text == "query":  # a row for a whole campaign has the searches of each of its ad groups
        return pairs.filter(pl.col(f"{n}_sent").is_null() | (pl.col(n) == pl.col(f"{n}_sent")) for n in IN_ACCOUNT)
    same_match = (pl.col("match_type").cast(pl.String) == pl.col("wanted")).fill_null(True)
    return pairs.filter(same_match, *(pl.col(name).eq_missing(pl.col(f"{name}_sent")) for name in IN_ACCOUNT))


def _last_searched(rows: pl.DataFrame) -> dict[tuple[str | None, ...], date]:
    """The last day on which each ad group, each campaign and the account may have had a search."""
    found: dict[tuple[str | None, ...], date] = {}
    for campaign, ad_group, end in rows.group_by(IN_ACCOUNT).agg(pl.max("end")).sort("end").rows():
        found |= dict.fromkeys([(campaign, ad_group), (campaign, None), (None, None)], end)
    return found


def _by_row(pairs: pl.DataFrame) -> dict[int, dict[str, Any]]:
    return {row["sent"]: row for row in pairs.iter_rows(named=True)}


def _claimed_once(pairs: pl.DataFrame, sent: pl.DataFrame) -> pl.DataFrame:
    """A search that several negatives or pauses stop counts for the first that was sent, so that savings add up."""
    stops = pl.col("sent").is_in(sent.filter(_ACTION.is_in(["block", "pause"]), ~pl.col("undone"))["sent"].implode())
    return pairs.filter(~stops | (pl.col("sent") == pl.col("sent").filter(stops).min().over("search")))


def _spans(pairs: pl.DataFrame) -> tuple[dict[tuple[int, date, date], list[Span]], dict[int, set[str | None]]]:
    """Each sent row's figures in each download, and the campaigns that they come from."""
    spans: dict[tuple[int, date, date], list[Span]] = defaultdict(list)
    totals = pairs.group_by("sent", *DAYS, "start", "end").agg(pl.col(FIGURES).sum())
    for number, first, last, start, end, *figures in totals.sort("start", "end").iter_rows():
        spans[number, first, last].append(Span(start, end, np.array(figures)))
    campaigns = pairs.group_by("sent").agg(pl.col("campaign").unique()).iter_rows()
    return spans, defaultdict(set, {number: set(names) for number, names in campaigns})
