"""Exact negatives for searches that are relevant, but cost too much."""

import polars as pl

from cobid.account.account import Account
from cobid.negatives.evidence import REVIEW_AT, WATCH_AT
from cobid.platforms.matching import plain_texts
from cobid.reports.tables import IN_ACCOUNT
from cobid.terms.coverage import coverage
from cobid.terms.forecast import explained, pooled
from cobid.terms.forecast.history import TERM
from cobid.terms.forecast.losses import OVERSPEND, due

_CLICKS, _SPENT = 3, 0.1  # a search with fewer clicks, or under this share of a target CPA, has hardly been tried
_CAUTION = 0.15  # a wrong block of a large search costs much, so each target CPA spent adds this to OVERSPEND
_WORTH_A_ROW = 0.01  # of a target CPA a month. Under it a block gains too little to risk a buyer for
_CORE = 0.7  # a search with this coverage names the product itself
# One that adds no word of its own is what the ad group is for. It calls for a lower bid, and so must spend more.
_IS_PLAIN = ((pl.col("coverage") >= _CORE) & ~pl.col("unsold_word")).fill_null(False)
_PLAIN_REVIEW_AT = 3.0


def dear(account: Account, terms: pl.DataFrame) -> pl.DataFrame:
    """For `review` where the search is waste, and to `watch` where it has spent a target CPA.

    A search is judged over all its ad groups first, since blocked in one it would move to the next. The nearer its
    forecast is to its ad group's, the more it must have spent itself: a loss that all share calls for a lower bid.
    """
    spent, clicks = pl.col("spent"), pl.col("clicks").fill_null(0.0)
    usual = (pl.col("conversion_rate").dot(clicks) / clicks.sum()).over(IN_ACCOUNT)
    # Where an order is worth more than the account's usual one, a search may spend more before it has had its chance.
    dearer = pl.col("worth") / pl.col("conversion_rate") / pl.lit(account.target_cpa, pl.Float64)
    rows = terms.with_columns(spent / dearer.round(3).clip(1).fill_null(1), relative=pl.col("conversion_rate") / usual)
    rows = rows.join(terms.filter(pl.col("weight") > 0), "text", "semi", maintain_order="left")
    rows = rows.join(coverage(account), TERM, "left", nulls_equal=True, maintain_order="left")
    costliest = pl.col(*IN_ACCOUNT, "coverage", "unsold_word", "relative").sort_by("weight", *IN_ACCOUNT).last()
    more = pl.sum("spent").round(6), pl.col("by_exact").any(), costliest, (pl.len() > 1).alias("several")
    whole = pooled(account, rows, ["text"], *more).filter(_is_blocked(account))
    # Its reason names a loss of the ad group in which it cost most.
    whole = explained(account, whole).with_columns(pl.when(~pl.col("several")).then(pl.col(IN_ACCOUNT)).name.keep())

    rows = rows.join(whole, "text", "anti").filter(pl.col("weight") > 0, conversions=0)
    local = explained(account, rows.filter(_is_blocked(account)))
    watched = rows.join(local, TERM, "anti", nulls_equal=True).filter(
        spent >= pl.when(pl.col("by_exact") | _IS_PLAIN).then(REVIEW_AT).otherwise(WATCH_AT),
        (pl.col("gain") > 0).fill_null(True),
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


def _is_blocked(account: Account) -> pl.Expr:
    spent, target = pl.col("spent"), pl.lit(account.target_cpa, pl.Float64)
    # At half its ad group's rate it must have spent a quarter of a target CPA, and at the same rate over one.
    needed = (2 * pl.col("relative") - 0.75).clip(_SPENT)
    tried = (pl.col("clicks") >= _CLICKS) & (spent >= needed) & (pl.col("coverage").fill_null(0.0) < _CORE)
    margin = OVERSPEND + _CAUTION * spent
    clearly = pl.col("cpc") > margin * due(account, pl.col("conversion_rate"), pl.col("worth"))
    # The platform takes what an exact keyword triggers for its close variant. Only its own clicks outweigh that.
    by_forecast = tried & clearly & ~pl.col("by_exact")
    by_forecast &= pl.col("monthly_clicks") * (pl.col("cpc") - pl.col("worth")) >= _WORTH_A_ROW * target
    by_spend = spent >= pl.when(_IS_PLAIN).then(_PLAIN_REVIEW_AT).otherwise(REVIEW_AT)
    return (pl.col("verdict") == "waste") & (pl.col("conversions") == 0) & (by_forecast | by_spend)
