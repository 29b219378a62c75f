"""The table of `cobid terms`: what each search term is, what it is worth, and what becomes of it."""

import polars as pl

from cobid.account.account import Account, per_account
from cobid.account.accounts import Accounts
from cobid.account.figures import known_sum, returns
from cobid.core.messages import Fix
from cobid.options.terms import TermOptions
from cobid.reports.tables import IN_ACCOUNT
from cobid.suggest.harvest import fates
from cobid.terms.forecast import all_forecasts, explained
from cobid.terms.forecast.history import FIGURES
from cobid.terms.meanings import meanings_of


def term_table(accounts: Accounts, options: TermOptions) -> pl.DataFrame:
    if not accounts.paid():
        next(iter(accounts)).note("There are no search terms.", Fix("Add a search terms report."))
    return accounts.stacked(lambda account: _totals(account, options.by) if options.by else _terms(account))


def _meant(account: Account) -> pl.DataFrame:
    rows = all_forecasts(account)
    meant = meanings_of(account, rows["text"])
    return rows.hstack(meant.select("kind", "name", "intent", "place", "served", "unwanted", meaning="because"))


@per_account
def _terms(account: Account) -> pl.DataFrame:
    rows = explained(account, _meant(account))
    rows = rows.join(fates(account), [*IN_ACCOUNT, "text"], "left", nulls_equal=True, maintain_order="left")
    return rows.sort("cost", "clicks", "impressions", descending=True, nulls_last=True, maintain_order=True).select(
        *IN_ACCOUNT,
        pl.col("text").alias("term"),
        "kind",
        "intent",
        *_counted(),
        "conversion_rate",
        "verdict",
        "name",
        "place",
        "served",
        "unwanted",
        pl.col("cpc", "worth").round(2).name.prefix("forecast_"),
        because=pl.concat_str("meaning", "because", "fate", separator="; ", ignore_nulls=True),
    )


def _totals(account: Account, by: str) -> pl.DataFrame:
    rows = _meant(account).group_by(by).agg(*map(known_sum, FIGURES), terms=pl.col("text").n_unique())
    rows = rows.sort("cost", "terms", by, descending=[True, True, False], nulls_last=True)
    share = (pl.col("cost") / pl.sum("cost")).fill_nan(None).round(4)
    return rows.select(by, "terms", *_counted(), share_of_cost=share)


def _counted() -> list[pl.Expr]:
    return [pl.col("impressions", "clicks").round().cast(pl.Int64), pl.col("cost", "conversions", "value"), *returns()]
