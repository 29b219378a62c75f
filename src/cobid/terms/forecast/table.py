"""The forecast of each term, and the verdict that it earns."""

import polars as pl

from cobid.account.account import Account, per_account
from cobid.account.figures import known_sum
from cobid.terms.forecast.history import FIGURES, TERM, history, seldom_shown
from cobid.terms.forecast.losses import CONVINCING, losing, losses, overspent
from cobid.terms.forecast.volume import monthly_clicks
from cobid.terms.forecast.wording import counted, money, outcome, percent
from cobid.terms.forecast.worth import FORECASTS, PAYS, predicted, summed, triggered, with_forecasts

COLUMNS = (*FIGURES, *FORECASTS, "monthly_clicks", "verdict")


def judged(account: Account, rows: pl.DataFrame) -> pl.DataFrame:
    """Figures and forecasts of any clicks taken together, given their `verdict`: `winner`, `waste` or null.

    A winner has converted, has paid for its clicks, and is forecast to go on paying. Waste has not paid, and is either
    forecast to overspend, or has overspent by more than bad luck explains and is not forecast to pay.
    """
    rows = rows.with_row_index("judged")
    shown = pl.col("judged").is_in(losing(account, rows, CONVINCING)["judged"].implode())
    cpc, rate, worth = pl.col("cpc"), pl.col("conversion_rate"), pl.col("worth")
    paid = account.meets_target
    winner = (pl.col("conversions") > 0) & paid.fill_null(True) & PAYS.fill_null(rate.is_not_null())
    waste = (shown & ~PAYS.fill_null(False)) | (overspent(account, cpc, rate, worth) & ~paid)
    verdict = pl.when(winner).then(pl.lit("winner")).when(waste).then(pl.lit("waste"))
    return rows.with_columns(verdict=verdict).drop("judged")


def explained(account: Account, rows: pl.DataFrame) -> pl.DataFrame:
    """Judged terms with their reason as `because`. That of waste names a loss that it shares in, if there is one."""
    waste = rows.filter(verdict="waste")
    shared = losses(account, waste) if waste.height else waste.select(*TERM, loss="text")
    rows = rows.join(shared, TERM, "left", nulls_equal=True, maintain_order="left")
    return rows.with_columns(because=reason(account, pl.col("loss"))).drop("loss")


def reason(account: Account, *more: pl.Expr) -> pl.Expr:
    """A row's own figures in words, anything `more`, and its forecast."""
    converted, clicks = pl.col("conversions") > 0, counted(pl.col("clicks"), "click")
    past = pl.when(converted | (pl.col("clicks") > 0)).then(pl.format("{} and {}", clicks, outcome(account)))
    price = pl.format(
        ", so a click is worth {} and costs {}", money(account, pl.col("worth")), money(account, pl.col("cpc"))
    )
    parts = (
        pl.coalesce(past, clicks, outcome(account), pl.lit("no figures")),
        pl.when(converted & ~account.meets_target).then(pl.lit("that misses the target")),
        *more,
        pl.format("forecast to convert {} of clicks{}", percent(pl.col("conversion_rate")), price.fill_null("")),
    )
    return pl.concat_str(parts, separator="; ", ignore_nulls=True)


def _by_term(account: Account, rows: pl.DataFrame) -> pl.DataFrame:
    rows = judged(account, with_forecasts(account, summed(rows, TERM)))
    return rows.with_columns(monthly_clicks=monthly_clicks(account)).select(*TERM, *COLUMNS)


@per_account
def forecasts(account: Account) -> pl.DataFrame:
    """A row for each `campaign, ad_group, text` of `history`, with its figures, its forecasts and its `verdict`."""
    return _by_term(account, triggered(account))


def all_forecasts(account: Account) -> pl.DataFrame:
    """`forecasts`, and those of a large report's seldom shown searches too."""
    if account.seldom.is_empty():
        return forecasts(account)
    return pl.concat([forecasts(account), _by_term(account, predicted(account, seldom_shown(account)))])


def pooled(account: Account, terms: pl.DataFrame, keys: list[str], *more: pl.Expr) -> pl.DataFrame:
    """Rows of `forecasts` taken together and judged as one, with any `more` aggregates."""
    weight = pl.col("clicks").fill_null(0.0) + 1e-3
    terms = terms.with_columns(pl.col(FORECASTS) * weight, weight=weight)
    sums = map(known_sum, (*FIGURES, "monthly_clicks"))
    totals = terms.group_by(keys, maintain_order=True).agg(*sums, pl.col(*FORECASTS, "weight").mean(), *more)
    return judged(account, totals.with_columns((pl.col(FORECASTS) / pl.col("weight")).round(6)).drop("weight"))


def unseen(account: Account, rows: pl.DataFrame) -> pl.DataFrame:
    """`predicted` for texts that have no figures in their place."""
    return predicted(account, pl.concat([history(account).clear(), rows], how="diagonal").with_columns(trials=0.0))


def forecast_at(account: Account, rows: pl.DataFrame) -> pl.DataFrame:
    """`conversion_rate, rate_low, rate_high, cpc, worth` for each `campaign, ad_group, text` of `rows`, in order."""
    rows = rows.select(pl.col(TERM).cast(pl.String))
    seen = rows.join(forecasts(account), TERM, "left", nulls_equal=True, maintain_order="left")
    new = with_forecasts(account, unseen(account, rows))
    return pl.DataFrame(seen[name].fill_null(new[name]) for name in FORECASTS)
