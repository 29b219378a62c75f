"""Figures as the reasons word them, for whole columns at once."""

import polars as pl

from cobid.account.account import Account


def _fixed(amount: pl.Expr, decimals: int) -> pl.Expr:
    return amount.round(decimals).cast(pl.Decimal(38, decimals), strict=False).cast(pl.String)


def money(account: Account, amount: pl.Expr) -> pl.Expr:
    """As `Account.money`."""
    grouped = _fixed(amount, 2).str.reverse().str.replace_all(r"(\d{3})", "${1},").str.reverse().str.strip_prefix(",")
    return grouped + (f" {account.currency}" if account.currency else "")


def percent(share: pl.Expr) -> pl.Expr:
    return _fixed(100 * share, 1) + "%"


def counted(number: pl.Expr, noun: str) -> pl.Expr:
    digits = _fixed(number, 2).str.replace(r"\.?0{1,2}$", "")
    return (
        pl.when(number == 0)
        .then(pl.lit(f"no {noun}"))
        .when(number == 1)
        .then(pl.lit(f"1 {noun}"))
        .otherwise(digits + f" {noun}s")
    )


def outcome(account: Account) -> pl.Expr:
    """Such as "2 conversions worth 80.00 USD for 95.00 USD", from a row's figures."""
    conversions = counted(pl.col("conversions"), "conversion")
    if account.target_roas:
        conversions += pl.when(pl.col("value") > 0).then(" worth " + money(account, pl.col("value"))).fill_null("")
    return conversions + pl.when(pl.col("cost") > 0).then(" for " + money(account, pl.col("cost"))).fill_null("")
