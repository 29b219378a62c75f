"""What counts as a paid search and as a conversion, and how figures add up."""

import polars as pl

from cobid.reports.tables import ACCOUNT, IN_ACCOUNT

FIGURES = ("clicks", "cost", "conversions")
PAID = (pl.col("volume_kind") == "impressions").fill_null(False) | pl.any_horizontal(
    pl.col(*FIGURES, "value").is_not_null()
)
# A search is a row of the query log, and of no account, unless it names a place or the advertiser paid for it.
IN_AN_ACCOUNT = pl.any_horizontal(pl.col(*IN_ACCOUNT, "keyword").is_not_null()) | PAID
LOGGED = ~PAID & (pl.col("volume").fill_null(1) > 0)  # by a query log or a keyword tool
# Any sign of a conversion, counted or not. Such a search is never blocked.
CONVERTED = pl.any_horizontal(pl.col("conversions", "value", "other_conversions") > 0).fill_null(False)


def with_conversions(searches: pl.DataFrame) -> pl.DataFrame:
    """Searches with `conversions` as every command counts them, and with no figure below zero.

    Sales with no count of orders are one conversion. No sales are none, in an account that tracks sales.
    """
    if not any(searches[name].count() for name in (*FIGURES, "value")):
        return searches
    conversions, sold = pl.col("conversions").clip(0), pl.col("value") > 0
    return searches.with_columns(
        pl.col("clicks", "cost").clip(0),
        conversions=pl.when(sold & (conversions.fill_null(0) == 0))
        .then(1.0)
        .otherwise(conversions.fill_null(pl.when(~sold, sold.any().over(ACCOUNT)).then(0.0))),
    )


def known_sum(column: str) -> pl.Expr:
    """A sum that is null, and not 0, where nothing is known. Rounded, so that row order leaves no trace."""
    return pl.when(pl.col(column).count() > 0).then(pl.col(column).sum().round(6)).alias(column)


def sums() -> list[pl.Expr]:
    return [known_sum(name) for name in FIGURES]


def returns() -> list[pl.Expr]:
    """`cpa`, the cost of a conversion, and `roas`, the value that each unit of cost brought."""
    cost, conversions = pl.col("cost"), pl.col("conversions")
    return [
        pl.when(conversions > 0).then((cost / conversions).round(2)).alias("cpa"),
        pl.when(cost > 0).then((pl.col("value") / cost).round(2)).alias("roas"),
    ]
