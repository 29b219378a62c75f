"""The forecast of each keyword or target: that of its searches, corrected by the clicks that only its report shows."""

import polars as pl

from cobid.account.account import Account, per_account
from cobid.account.figures import known_sum, with_conversions
from cobid.platforms.limits import is_target
from cobid.terms.forecast.history import FIGURES, KEYWORD
from cobid.terms.forecast.table import COLUMNS, judged, unseen
from cobid.terms.forecast.volume import MONTH, again, months
from cobid.terms.forecast.worth import summed, triggered, with_forecasts


def _reported(account: Account) -> pl.DataFrame:
    """The keyword report's own figures, and the `months` that they cover."""
    rows = account.biddable.filter(
        pl.col("currency").is_null() | (pl.col("currency") == pl.lit(account.currency, pl.String)).fill_null(True)
    )
    days = (pl.max("end") - pl.min("start")).dt.total_days() + 1
    totals = with_conversions(rows).group_by(KEYWORD).agg(*map(known_sum, FIGURES), months=days / MONTH)
    return totals.drop_nulls("clicks").with_columns(pl.col("months").fill_null(months(account)))


def _searched(account: Account, reported: pl.DataFrame) -> pl.DataFrame:
    """The searches by keyword. One without a match type takes its keyword's, if the report lists but one."""
    only = reported.select(KEYWORD).unique(KEYWORD[:-1], keep="none").rename({"match_type": "listed"})
    rows = triggered(account).drop_nulls("keyword").join(only, KEYWORD[:-1], "left", nulls_equal=True)
    return summed(rows.with_columns(pl.col("match_type").fill_null(pl.col("listed"))), KEYWORD)


@per_account
def keyword_forecasts(account: Account) -> pl.DataFrame:
    """As `forecasts`, for each `campaign, ad_group, keyword, match_type` that has searches or figures of its own."""
    reported = _reported(account)
    searched = _searched(account, reported)
    others = reported.select(KEYWORD).join(searched, KEYWORD, "anti", nulls_equal=True)
    own_words = pl.when(~is_target(pl.col("keyword"), account.platform)).then("keyword")
    rows = pl.concat([searched, summed(unseen(account, others.with_columns(text=own_words)), KEYWORD)])
    rows = rows.join(reported, KEYWORD, "left", suffix="_all", nulls_equal=True).sort(KEYWORD)

    fuller = pl.col("clicks_all") >= pl.col("clicks").fill_null(0.0)
    hidden = {name: (pl.col(f"{name}_all") - pl.col(name).fill_null(0.0)).clip(0) for name in FIGURES}
    trials = pl.when(fuller, pl.col("conversions_all").is_not_null()).then(hidden["clicks"]).fill_null(0.0)
    wins = pl.min_horizontal(hidden["conversions"], trials)
    recency = (pl.col("lately") / pl.col("clicks")).fill_nan(None).fill_null(1.0)
    # The forecast from the searches is a beta prior, which counts for as many clicks as its doubt allows.
    chance = pl.col("chance")
    prior = 1 / (pl.col("doubt") * chance * (1 - chance)) + pl.col("trials")
    rows = rows.with_columns(
        *(pl.when(fuller).then(pl.coalesce(f"{name}_all", name)).otherwise(name).alias(name) for name in FIGURES),
        chance=(chance * prior + wins) / (prior + trials),
        trials=pl.col("trials") + trials,
        cpc=pl.when(fuller, pl.col("clicks_all") > 0)
        .then(pl.col("cost_all") / pl.col("clicks_all"))
        .fill_null(pl.col("cpc")),
        # The report's clicks are as recent as those of the searches.
        lately=pl.when(fuller).then(pl.col("clicks_all") * recency).otherwise("lately"),
        months=pl.when(fuller).then("months").otherwise(months(account)),
    )
    monthly = (again(pl.col("clicks")) * pl.col("lately") / pl.col("clicks") / pl.col("months")).fill_nan(0.0).round(6)
    return (
        judged(account, with_forecasts(account, rows)).with_columns(monthly_clicks=monthly).select(*KEYWORD, *COLUMNS)
    )
