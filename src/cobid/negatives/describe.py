"""A chosen negative's place, figures and reason."""

from typing import Any

import polars as pl

from cobid.account.account import Account
from cobid.account.figures import known_sum, sums
from cobid.core.messages import count
from cobid.negatives.choice import VERDICTS
from cobid.negatives.distance import distances
from cobid.negatives.evidence import Yardstick
from cobid.platforms.personal import is_personal
from cobid.reports.tables import IN_ACCOUNT
from cobid.text.cells import join_names

_SAMPLES = 3


def described(chosen: pl.DataFrame, terms: pl.DataFrame, yardstick: Yardstick, bar: float) -> pl.DataFrame:
    """The rows of the report: by verdict, and then the most to gain first."""
    account, chosen = yardstick.account, chosen.with_row_index("id")

    def members(column: str) -> pl.DataFrame:
        pairs = chosen.select("id", "negative", row=column).explode("row").drop_nulls()
        return terms[pairs["row"]].hstack(pairs)

    covered = members("covers")
    claimed = members("claims").group_by("id").agg(known_sum("gain"), saving=pl.sum("cost").round(6))
    for facts in (_figures(covered), claimed, distances(account, covered), _places(account, covered)):
        chosen = chosen.join(facts, "id", "left")
    chosen = chosen.with_columns(
        campaign=pl.coalesce("campaign", "only_campaign"),
        saving=pl.when(pl.col("cost").is_not_null()).then(pl.col("saving").fill_null(0.0)),
        gain=pl.col("gain").clip(0).round(2),
        checks=pl.when("partial").then(pl.lit("partial")).otherwise(pl.lit("complete")),
    )
    chosen = chosen.with_columns(
        pl.when(pl.col("campaign").is_null()).then(pl.col("campaigns", "campaign_ids")).name.keep()
    )
    rows = chosen.drop("covers", "clicked", "claims").rows(named=True)
    needed = [
        yardstick.clicks_needed(row["clicks"], row["evidence"], bar) if row["verdict"] != "block" else None
        for row in rows
    ]
    reasons = [_because(yardstick, row, more) for row, more in zip(rows, needed, strict=True)]
    chosen = chosen.with_columns(
        clicks_needed=pl.Series(needed, dtype=pl.Int64), because=pl.Series(reasons, dtype=pl.String)
    )
    order = pl.col("verdict").cast(pl.Enum(VERDICTS)), -pl.col("gain"), "id"
    return account.with_ids(chosen).sort(order, nulls_last=True)


def _figures(covered: pl.DataFrame) -> pl.DataFrame:
    expected = pl.col("monthly_clicks")
    by_term = covered.group_by("id", "text").agg(
        *sums(),
        known_sum("impressions"),
        pl.first("kind"),
        pl.sum("weight").round(6),
        spend=expected.dot("cpc"),
        wins=expected.dot("conversion_rate"),
    )
    by_term = by_term.with_columns(shown=~is_personal(by_term["text"]))
    by_term = by_term.sort("id", -pl.col("weight"), -pl.col("impressions"), "text")
    return by_term.group_by("id", maintain_order=True).agg(
        *sums(),
        known_sum("impressions"),
        pl.first("kind"),
        samples=pl.col("text").filter("shown").head(_SAMPLES),
        search_terms=pl.len(),
        forecast_cpa=pl.when(pl.sum("wins") > 0).then(pl.sum("spend") / pl.sum("wins")).round(2),
    )


def _places(account: Account, covered: pl.DataFrame) -> pl.DataFrame:
    """The campaigns in which each negative's searches were made."""
    places = account.with_ids(covered.select("id", "campaign", ad_group=pl.lit(None, pl.String)).unique())
    named, ids = pl.col("campaign").is_not_null(), pl.col("campaign_id")
    return (
        places.sort(IN_ACCOUNT)
        .group_by("id")
        .agg(
            only_campaign=pl.when(pl.len() == 1).then(pl.first("campaign")),
            campaigns=join_names(pl.col("campaign").filter(named)).replace("", None),
            campaign_ids=pl.when(ids.count() > 0).then(ids.filter(named).fill_null("").str.join("; ")),
        )
    )


def _because(yardstick: Yardstick, row: dict[str, Any], needed: int | None) -> str:
    reason: str = row["why"] or yardstick.because(row["verdict"], row["clicks"], row["cost"], row["spent"], needed)
    if row["ground"] == "meaning":
        figures = [count(row[f"{noun}s"], noun) for noun in ("impression", "click") if row[f"{noun}s"]]
        figures += [yardstick.account.money(row["cost"])] if row["cost"] else []
        reason += "; " + ", ".join([count(row["search_terms"], "search term"), *figures])
    if row["verdict"] == "block" and row["partial"] and row["match_type"] == "phrase":
        reason += "; the checks were partial, so it is exported only if you accept it"
    return reason
