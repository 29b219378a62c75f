"""The main report: wasted spend, and the negatives that would stop it."""

from typing import Any

import polars as pl

from cobid.account.account import Account, per_account
from cobid.account.figures import sums
from cobid.core.messages import count
from cobid.negatives.choice import choose
from cobid.negatives.describe import described
from cobid.negatives.evidence import Yardstick
from cobid.options.negatives import NegativeOptions
from cobid.reports.tables import IN_ACCOUNT, conform
from cobid.terms.forecast import forecasts
from cobid.terms.forecast.history import TERM
from cobid.terms.meanings import meanings

COLUMNS: dict[str, Any] = {
    **dict.fromkeys(["verdict", *IN_ACCOUNT, "negative", "match_type", "accept"], pl.String),
    **dict.fromkeys(["cost", "clicks", "conversions", "saving"], pl.Float64),
    "because": pl.String,
    "samples": pl.List(pl.String),
    "search_terms": pl.Int64,
    "clicks_needed": pl.Int64,
    "distance": pl.Float64,
    **dict.fromkeys(["checks", "campaigns", "campaign_id", "campaign_ids", "ad_group_id", "kind"], pl.String),
    **dict.fromkeys(["gain", "impressions", "forecast_cpa"], pl.Float64),
}


def proposed_negatives(account: Account) -> pl.DataFrame:
    """The default report of one account, without its notes."""
    return _shortened(_proposals(account), NegativeOptions())


def waste(account: Account, options: NegativeOptions) -> pl.DataFrame:
    rows = _shortened(_proposals(account), options)
    if rows.height or account.terms.filter("open", pl.any_horizontal(pl.col("clicks", "cost") > 0)).height:
        Yardstick.of(account).explain()
        _note_gaps(account)
    elif account.searches.height:
        account.note("No search term that is still open has a click or a cost, so there is no waste to find.")
    if unfit := _proposals(account).filter(~pl.col("fit"), pl.col("verdict") != "watch", match_type="exact").height:
        account.note(f"Left out {count(unfit, 'costly search term')} that the platform takes as no negative.")
    return rows


def _shortened(rows: pl.DataFrame, options: NegativeOptions) -> pl.DataFrame:
    listed = (pl.col("verdict") != "watch") | (pl.int_range(pl.len()).over("verdict") < options.watch)
    return conform(rows.filter("fit").filter(listed), COLUMNS)


@per_account
def _proposals(account: Account) -> pl.DataFrame:
    """Also those that do not `fit` the platform's limits."""
    yardstick = Yardstick.of(account)
    terms = _open_terms(yardstick)
    if terms.is_empty():
        return pl.DataFrame(schema={**COLUMNS, "fit": pl.Boolean})
    chosen, bar = choose(terms, yardstick)
    return described(chosen, terms, yardstick, bar)


def _open_terms(yardstick: Yardstick) -> pl.DataFrame:
    """The searches that can still cost money, in each ad group, with their meaning, forecast and the `gain` of a block.

    `weight` is their cost, or their clicks in a report without costs.
    """
    account = yardstick.account
    rows = yardstick.measure(account.terms.filter("open", ~pl.col("asin"), ~account.is_seldom)).rename(
        {"query": "text"}
    )
    weight = pl.col("cost" if account.searches["cost"].sum() else "clicks").fill_null(0.0)
    terms = rows.group_by(TERM).agg(
        *sums(),
        pl.col("exposure", "spent").sum().round(6),
        by_exact=(pl.col("match_type") == "exact").any(),
    )
    forecast = forecasts(account).drop("clicks", "cost", "conversions")
    terms = terms.join(forecast, TERM, nulls_equal=True)
    terms = terms.join(meanings(account)["text", "kind", "confidence", "unwanted"], "text")
    # Without a forecast, all that is known of a click's worth is that an unwanted one has none.
    worth = pl.col("worth").fill_null(pl.when(pl.col("unwanted").is_not_null()).then(0.0))
    return terms.with_columns(weight=weight, gain=pl.col("monthly_clicks") * (pl.col("cpc") - worth)).sort(
        pl.struct(TERM).hash()
    )


def _note_gaps(account: Account) -> None:
    if account.without_keywords:
        names = sorted(name for name in account.without_keywords if name)
        some = ", ".join(names[:3]) + (f" and {len(names) - 3:,} more" if len(names) > 3 else "")
        account.note(
            f"Partial check: the input lacks the keywords of {'the account' if account.keywords.is_empty() else some},"
            " so only those seen in the search terms were protected.",
            f"Add {account.rules.keywords_download}.",
        )
    if account.negatives.is_empty():
        account.note(
            "Partial check: the input lacks the account's negatives, so some of these may be in place already.",
            f"Add {account.rules.negatives_download}.",
        )
