"""A plan's table, and changes to it. To rename, merge or move, change `ad_group` and then call `with_negatives`."""

from typing import Any

import polars as pl

from cobid.account.figures import known_sum
from cobid.core.errors import CobidError
from cobid.options.profile import Profile
from cobid.planning.bids import once_for_variants
from cobid.planning.choice import with_intents_and_places
from cobid.planning.groups import ad_groups
from cobid.planning.negatives import dividing_negatives, harmless
from cobid.planning.phrases import most_searched_first
from cobid.reports.tables import conform
from cobid.text import Language, detect_language

PLAN: dict[str, Any] = {
    **dict.fromkeys(["action", "campaign", "ad_group", "keyword", "negative", "match_type"], pl.String),
    **dict.fromkeys(["bid", "volume"], pl.Float64),
    "because": pl.String,
    **dict.fromkeys(["fit", "bid_low", "bid_high"], pl.Float64),
    "currency": pl.String,
}
_ADDED = pl.col("action") == "add"


def with_negatives(table: pl.DataFrame, language: Language | None = None) -> pl.DataFrame:
    """The plan in order, with its ad groups' negatives made afresh, and without any other that blocks a keyword."""
    table = conform(table, PLAN)
    keywords = most_searched_first(table.filter(_ADDED))
    if keywords.is_empty():
        return table.filter(action="skip")
    language = language or detect_language(keywords["keyword"])
    starters = harmless(table.filter(pl.col("ad_group").is_null(), action="block"), keywords, language)
    dividing = conform(dividing_negatives(keywords, language).with_columns(action=pl.lit("block")), PLAN)
    order = group_totals(keywords).select("campaign", "ad_group").with_row_index("order")
    grouped = pl.concat([keywords, dividing]).join(
        order, ["campaign", "ad_group"], nulls_equal=True, maintain_order="left"
    )
    return pl.concat([grouped.sort("order", maintain_order=True).drop("order"), starters, table.filter(action="skip")])


def split_group(table: pl.DataFrame, ad_group: str) -> pl.DataFrame:
    """The plan with one ad group cut in two, each named after its own keywords."""
    table = conform(table, PLAN)
    inside = (_ADDED & (pl.col("ad_group") == ad_group)).fill_null(False)
    members, rest = most_searched_first(table.filter(inside)), table.filter(~inside)
    if members.is_empty():
        raise CobidError(f"The plan has no ad group {ad_group!r}.")
    language = detect_language(table.filter(_ADDED)["keyword"])
    facts = with_intents_and_places(members, Profile(language=language.code), language)
    facts = facts.with_columns(name=pl.lit(None, pl.String))
    halves = ad_groups(facts, language, 2, taken=rest.filter(_ADDED)["ad_group"].unique())["ad_group"]
    if halves.n_unique() < 2:
        raise CobidError(f"{ad_group} cannot be split: it has one keyword, or only close variants of one.")
    return with_negatives(pl.concat([members.with_columns(halves), rest]), language)


def group_totals(table: pl.DataFrame, *, of_tool: bool = False) -> pl.DataFrame:
    """`campaign, ad_group`, its number of `keywords`, their `volume` and their median `bid`, the largest first.

    With `of_tool` the volumes are a keyword tool's, and one that it repeats for close variants counts once.
    """
    keywords = table.filter(_ADDED).with_row_index("row")
    if of_tool:
        counted = once_for_variants(keywords, detect_language(keywords["keyword"]))["row"]
        keywords = keywords.with_columns(volume=pl.col("volume") * pl.col("row").is_in(counted.implode()))
    groups = keywords.group_by("campaign", "ad_group")
    totals = groups.agg(pl.len().alias("keywords"), known_sum("volume"), pl.median("bid"))
    return totals.sort("volume", "keywords", "ad_group", descending=[True, True, False], nulls_last=True)
