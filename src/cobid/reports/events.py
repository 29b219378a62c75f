"""Raw query logs: the filtering step of ITCK (Dhingra and Chauhan)."""

from typing import TypeVar

import polars as pl

from cobid.reports.layouts import NO_TEXT
from cobid.text.normalise import normalise_all

Frame = TypeVar("Frame", pl.DataFrame, pl.LazyFrame)
_BARE_URL = (
    r"^(?:https?://\S*|www\.\S+|(?:[a-z0-9-]+\.)+"
    r"(?:com|net|org|edu|gov|mil|info|biz|io|co|us|uk|ca|au|de|fr|es|it|nl|br|jp|example)(?:/\S*)?)$"
)


def is_bare_url(query: pl.Expr) -> pl.Expr:
    """Whether a normalised query is only an address. Those say where someone went, not what they wanted."""
    return query.str.contains(_BARE_URL)


def count_searches(events: Frame) -> Frame:
    """`user, query, time` rows to `query, rows, volume`, with the queries as written. Clicks on one search count once."""
    search = pl.col("user").hash(1) ^ pl.col("time").hash(2)
    return events.group_by("query").agg(rows=pl.len(), volume=search.n_unique())


def aggregate_events(events: pl.DataFrame) -> pl.DataFrame:
    """`user, query, time` rows to normalised `query, volume`, without empty queries, `-` and bare URLs.

    Volumes of parts of a log add up to those of the whole, as long as no search has rows in two parts.
    """
    counts = count_searches(events)
    query = pl.col("query")
    return (
        counts.with_columns(normalise_all(counts["query"]))
        .filter(~query.is_in(NO_TEXT), ~is_bare_url(query))
        .group_by("query")
        .agg(pl.col("volume").cast(pl.Float64).sum())
    )
