"""The query log: every search in the data, whichever ad group it came from."""

import polars as pl

from cobid.reports.tables import Tables


def query_log(tables: Tables) -> pl.DataFrame:
    """One row per query, in order of text: `query, volume, clicks, cost, conversions`.

    Kinds of volume are never added to each other. `volume` is of the kind that most queries have, and null for the
    queries without it. Money in several currencies is null.
    """
    searches = tables.searches
    kinds = searches.filter(pl.col("volume").is_not_null()).get_column("volume_kind").drop_nulls().value_counts()
    main_kind = kinds.sort("count", "volume_kind", descending=[True, False]).get_column("volume_kind").first()
    one_currency = searches.filter(pl.col("cost").is_not_null())["currency"].drop_nulls().n_unique() <= 1
    return (
        searches.lazy()
        .with_columns(
            volume=pl.when(pl.col("volume_kind") == pl.lit(main_kind, pl.String)).then("volume"),
            cost=pl.when(one_currency).then("cost"),
        )
        .group_by("query")
        .agg(known_sum(name) for name in ("volume", "clicks", "cost", "conversions"))
        .sort("query")
        .collect()
    )


def known_sum(column: str) -> pl.Expr:
    """A sum that is null, and not 0, where nothing is known. Rounded, so that row order leaves no trace."""
    return pl.when(pl.col(column).count() > 0).then(pl.col(column).sum().round(6)).alias(column)
