"""Campaigns and ad groups: their states, which of them can take keywords, and which keywords they have."""

import polars as pl

from cobid.reports.tables import ACCOUNT, PLACE, PLACE_COLUMNS, STATE

RUNNING = pl.col("state") == "enabled"
# What a keyword may be in only once: its campaign. An ad group without one, as in a plain table, stands for itself.
SCOPE = (pl.col("campaign"), pl.when(pl.col("campaign").is_null()).then("ad_group").alias("ad_group"))


def with_state(rows: pl.DataFrame, states: pl.DataFrame) -> pl.DataFrame:
    """Rows with the `state` of their place, and whether the files say that it is `automatic_place`.

    An ad group stops with its campaign. A place whose state no file gives is taken to be enabled.
    """
    rows = rows.with_columns(state=pl.lit("enabled", STATE), automatic_place=False)
    in_group = pl.col("ad_group").is_not_null()
    place = [name for name in PLACE if name in rows]  # one account's rows need not name it
    for known, names in ((states.filter(~in_group), place[:-1]), (states.filter(in_group), place)):
        if known.height:
            known = known.group_by(names).agg(own_state=pl.max("state"), own_automatic=pl.any("automatic"))
            rows = rows.join(known, names, "left", nulls_equal=True, maintain_order="left")
            rows = rows.with_columns(
                state=pl.when(pl.col("own_state") > pl.col("state")).then("own_state").otherwise("state"),
                automatic_place=pl.col("automatic_place") | pl.col("own_automatic").fill_null(False),
            ).drop("own_state", "own_automatic")
    return rows


def describe_groups(groups: pl.DataFrame, searches: pl.DataFrame, states: pl.DataFrame) -> pl.DataFrame:
    """Ad groups (the place columns and `has_keywords`) with their `state`, `automatic` and `takes_keywords`.

    A group takes keywords if it is running and bids by keyword. Rows that name no ad group are such a group only in an
    account that names none at all.
    """
    seen = searches.group_by(PLACE).agg(any_automatic=pl.any("automatic"), any_manual=(~pl.col("automatic")).any())
    if seen.height:
        groups = groups.join(seen, PLACE, "left", nulls_equal=True, maintain_order="left")
    else:
        groups = groups.with_columns(any_automatic=False, any_manual=False)
    by_searches = pl.col("any_automatic").fill_null(False) & ~pl.col("any_manual").fill_null(False)
    groups = with_state(groups, states).with_columns(automatic=by_searches | pl.col("automatic_place"))
    manual = ~pl.col("automatic")
    named = manual & (pl.col("ad_group").is_not_null() | pl.col("has_keywords"))
    takes = RUNNING & (named | (manual & ~named.any().over(ACCOUNT)))
    return groups.select(*PLACE_COLUMNS, "state", "automatic", takes_keywords=takes)


def revealed_keywords(searches: pl.DataFrame, *more: str) -> pl.DataFrame:
    """The keywords that a search terms report shows: those that triggered a search, and the searches marked Added.

    `more` names further columns of the former, such as `match_type`.
    """
    added = searches.filter(pl.col("status") == "added").select(*PLACE_COLUMNS, keyword="query")
    triggering = searches.select(*PLACE_COLUMNS, "keyword", *more).drop_nulls("keyword")
    return pl.concat([triggering, added], how="diagonal").unique()
