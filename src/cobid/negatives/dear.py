"""Exact negatives for searches that are relevant, but cost too much."""

import polars as pl

from cobid.account.account import Account
from cobid.negatives.evidence import REVIEW_AT, WATCH_AT
from cobid.platforms.matching import plain_texts
from cobid.reports.tables import IN_ACCOUNT
from cobid.terms.forecast import explained, forecasts, pooled
from cobid.terms.forecast.history import TERM
from cobid.terms.forecast.losses import OVERSPEND, due
from cobid.terms.stems import with_stems

_CLICKS, _SPENT = 2, 0.25  # a search with fewer clicks, and under this share of a target CPA, has hardly been tried
_TRIFLE = 0.05  # of a target CPA
_CAUTION = 0.15  # a wrong block of a large search costs much, so each target CPA spent adds this to OVERSPEND
_CORE = 0.9  # a search with this much of what its ad group sells names the product itself
_CLICKS_COUNT = 2.0  # an ad group's clicks together say as much of what it sells as this many conversions


def dear(account: Account, terms: pl.DataFrame) -> pl.DataFrame:
    """For `review` where the search is waste, and to `watch` where it has spent a target CPA.

    A search is judged over all its ad groups first, since blocked in one it would move to the next. One that names
    what its ad group sells must show its loss by its own clicks: if it is dear, a lower bid serves better.
    """
    spent = pl.col("spent")
    rows = terms.filter((pl.col("weight") > 0).any().over("text"))
    rows = rows.join(_coverage(account), TERM, "left", nulls_equal=True, maintain_order="left")
    rows = rows.with_columns(core=(pl.col("coverage") >= _CORE).fill_null(False) & (pl.col("weight") > 0))
    firsts = pl.col(IN_ACCOUNT).sort_by("weight").last()
    whole = pooled(account, rows, ["text"], pl.sum("spent").round(6), pl.any("by_exact", "core"), firsts)
    whole = whole.filter(_is_blocked(account)).with_columns(several=pl.col("text").is_in(_in_several(rows)))
    # Its reason names a loss of the ad group in which it cost most.
    whole = explained(account, whole).with_columns(pl.when(~pl.col("several")).then(pl.col(IN_ACCOUNT)).name.keep())

    rows = rows.join(whole, "text", "anti").filter(pl.col("weight") > 0)
    local = explained(account, rows.filter(_is_blocked(account)))
    watched = rows.join(local, TERM, "anti", nulls_equal=True).filter(
        spent >= pl.when("by_exact").then(REVIEW_AT).otherwise(WATCH_AT), (pl.col("gain") > 0).fill_null(True)
    )
    found = pl.concat([*(each.select(*TERM, why="because") for each in (whole, local)), watched[TERM]], how="diagonal")
    is_waste = pl.col("why").is_not_null()
    return found.select(
        *IN_ACCOUNT,
        "why",
        negative=plain_texts(found["text"], account.platform),
        match_type=pl.lit("exact"),
        verdict=pl.when(is_waste).then(pl.lit("review")).otherwise(pl.lit("watch")),
        ground=pl.when(is_waste).then(pl.lit("forecast")).otherwise(pl.lit("spend")),
    )


def _in_several(rows: pl.DataFrame) -> pl.Series:
    return rows.filter(pl.col("text").is_duplicated())["text"].implode()


def _is_blocked(account: Account) -> pl.Expr:
    spent = pl.col("spent")
    tried = (spent >= _SPENT) | ((pl.col("clicks") >= _CLICKS) & (spent >= _TRIFLE))
    margin = OVERSPEND + _CAUTION * spent
    clearly = pl.col("cpc") > margin * due(account, pl.col("conversion_rate"), pl.col("worth"))
    # The platform takes what an exact keyword triggers for its close variant. Only its own clicks outweigh that.
    by_forecast = tried & clearly & ~pl.col("by_exact") & ~pl.col("core")
    return (pl.col("verdict") == "waste") & (pl.col("conversions") == 0) & (by_forecast | (spent >= REVIEW_AT))


def _coverage(account: Account) -> pl.DataFrame:
    """How much of what its ad group sells each clicked term names, from 0 to 1.

    A word counts by the square of its share of the ad group's conversions. So where most searches that convert say
    `wall basket`, `woven wall basket` has nearly all of it, and `wall decor` half.
    """
    sales = pl.col("conversions").fill_null(0) + _CLICKS_COUNT * pl.col("clicks") / pl.sum("clicks").over(IN_ACCOUNT)
    rows = forecasts(account).filter(pl.col("clicks") > 0).select(*TERM, share=sales)
    rows = rows.with_columns(pl.col("share") / pl.sum("share").over(IN_ACCOUNT))
    stem = *IN_ACCOUNT, "stem"
    words = with_stems(rows, account.language).with_columns(part=pl.sum("share").over(stem) ** 2)
    whole = (pl.col("part") / pl.len().over(stem)).sum().over(IN_ACCOUNT)
    return words.with_columns(pl.col("part") / whole).group_by(TERM).agg(coverage=pl.sum("part").round(6))
