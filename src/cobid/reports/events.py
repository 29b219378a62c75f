"""Raw query logs: the filtering step of ITCK (Dhingra and Chauhan)."""

import numpy as np
import polars as pl

from cobid.reports.layouts import NO_TEXT
from cobid.text.normalise import normalise_all

_BARE_URL = (
    r"^(?:https?://\S*|www\.\S+|(?:[a-z0-9-]+\.)+"
    r"(?:com|net|org|edu|gov|mil|info|biz|io|co|us|uk|ca|au|de|fr|es|it|nl|br|jp|example)(?:/\S*)?)$"
)


def is_bare_url(query: pl.Expr) -> pl.Expr:
    """Whether a normalised query is only an address. Those say where someone went, not what they wanted."""
    return query.str.contains(_BARE_URL)


def count_searches(events: pl.LazyFrame) -> pl.DataFrame:
    """`user, query, time` rows to `query, rows, volume`, with queries as written. Clicks on one search count once."""
    search = pl.col("user").hash(1) ^ pl.col("query").hash(2) ^ pl.col("time").hash(3)
    first = _first_rows(events.select(search).collect().to_series())
    marked = pl.concat([events.select("query"), first.to_frame("first").lazy()], how="horizontal")
    return marked.group_by("query", maintain_order=True).agg(rows=pl.len(), volume=pl.col("first").sum()).collect()


def _first_rows(searches: pl.Series) -> pl.Series:
    """`is_first_distinct`, with a hash table for only the few searches whose rows are not next to each other."""
    starts = searches.ne_missing(searches.shift())
    runs = np.sort(searches.filter(starts).to_numpy())
    scattered = searches.is_in(pl.Series(runs[1:][runs[1:] == runs[:-1]]).implode()).arg_true()
    return starts.scatter(scattered, searches.gather(scattered).is_first_distinct())


def aggregate_events(events: pl.DataFrame) -> pl.DataFrame:
    """`user, query, time` rows to normalised `query, volume`, without empty queries, `-` and bare URLs.

    Volumes of parts of a log add up to those of the whole, as long as no search has rows in two parts.
    """
    counts = count_searches(events.lazy())
    query = pl.col("query")
    return (
        counts.with_columns(normalise_all(counts["query"]))
        .filter(~query.is_in(NO_TEXT), ~is_bare_url(query))
        .group_by("query", maintain_order=True)
        .agg(pl.col("volume").cast(pl.Float64).sum())
    )
