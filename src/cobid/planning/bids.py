"""Match types and starting bids, and what the plan covers and would cost."""

from typing import cast

import polars as pl

from cobid.core.messages import count
from cobid.platforms.bids import bid_limits, bid_unit
from cobid.platforms.matching import blocked
from cobid.text import Language
from cobid.text.variants import variant_families, variant_keys

_CLEAN = 0.7  # the share of the searches that hold a keyword which must fit, for it to get phrase match
_PRICED = 0.7  # the share of the volume that must have a bid range, for the plan to have a cost range


def match_types(keywords: pl.DataFrame, left_out: pl.DataFrame, negatives: pl.DataFrame) -> pl.Series:
    """Phrase match for a keyword that longer ones hold, or that leads its ad group. Exact for the long tail.

    Exact too for one word, a rival's name, and a keyword that would let in much that does not fit.
    """
    unfit = left_out.filter(~pl.col("fits"), pl.col("offer").is_not_null())
    kept_out = blocked(negatives, unfit["keyword"], None)["text_row"].implode()
    unblocked = unfit.filter(~pl.int_range(pl.len(), dtype=pl.UInt32).is_in(kept_out))
    every = pl.concat(
        [keywords.select("keyword", "volume", wanted=True), unblocked.select("keyword", "volume", wanted=False)]
    )
    pairs = blocked(keywords.select(negative="keyword", match_type=pl.lit("phrase")), every["keyword"], None)
    weight = pl.col("volume").fill_null(1).clip(1)
    held = (
        every[pairs["text_row"]]
        .group_by(row=pairs["negative_row"])
        .agg(longer=pl.sum("wanted") > 1, clean=weight.filter("wanted").sum() >= _CLEAN * weight.sum())
    )
    rows = keywords.with_row_index("row").join(held, "row", "left", maintain_order="left")
    leads = pl.col("longer") | pl.col("ad_group").is_first_distinct() | pl.col("row").is_in(_heirs(keywords, pairs))
    wide = leads & pl.col("clean") & ~pl.col("rival")
    phrase = pl.when(wide, pl.col("keyword").str.contains(" ")).then(pl.lit("phrase"))
    return rows.select(match_type=phrase.otherwise(pl.lit("exact"))).to_series()


def _heirs(keywords: pl.DataFrame, pairs: pl.DataFrame) -> list[int]:
    """The first keyword of each ad group to hold a shorter keyword of another. `pairs` says which hold which.

    The other blocks `kids`, to leave `spanish lessons for kids` to this one, which must then take its longer forms.
    """
    pairs = pairs.filter(pl.col("text_row") < keywords.height).sort("text_row")
    groups = keywords["ad_group"]
    pairs = pairs.with_columns(own=groups.gather(pairs["text_row"]), other=groups.gather(pairs["negative_row"]))
    handed = pairs.filter(pl.col("own") != pl.col("other")).unique(["negative_row", "own"], keep="first")
    return handed["text_row"].to_list()


def with_bids(keywords: pl.DataFrame, platform: str | None) -> pl.DataFrame:
    """With `bid`, and `bid_from`: where it came from. Both are null if the ad group has no price at all."""
    low, high = pl.col("bid_low"), pl.col("bid_high")
    sources = {
        "in the tool's range": (low * high).sqrt(),
        "the tool's CPC": pl.coalesce("tool_cpc", low),
        "what a click has cost": pl.col("paid_cpc"),
    }
    sources["its ad group's median"] = pl.coalesce(*sources.values()).median().over("ad_group")
    currency = keywords["currency"].drop_nulls().max()
    unit, limits = bid_unit(cast(str, currency)), bid_limits(platform, cast(str, currency))
    return keywords.with_columns(
        bid=((pl.coalesce(*sources.values()) / unit).round() * unit).clip(*limits).round(2),
        bid_from=pl.coalesce(pl.when(price.is_not_null()).then(pl.lit(name)) for name, price in sources.items()),
    )


def summary(keywords: pl.DataFrame, phrases: pl.DataFrame, volume_kind: str | None, language: Language) -> str:
    """What the plan covers of all the `phrases`, and what its clicks would cost if the tool's ranges say."""
    words = f"The plan has {count(keywords.height, 'keyword')} in {count(keywords['ad_group'].n_unique(), 'ad group')}."
    if volume_kind == "monthly searches":
        keywords, phrases = (once_for_variants(rows, language) for rows in (keywords, phrases))
    covered, total = keywords["volume"].sum(), phrases["volume"].sum()
    if not covered:
        return words
    words += f" They cover {covered:,.0f} of the {total:,.0f} {volume_kind} in the files."
    priced = keywords.drop_nulls(["volume", "bid_low", "bid_high"])
    if priced["volume"].sum() < _PRICED * float(covered):
        return f"{words} Too few have a bid range to say what they would cost."
    low, high = priced.select(pl.col("bid_low", "bid_high").dot("volume") * 100 / pl.sum("volume")).row(0)
    cost = f"{low:,.0f} to {high:,.0f} {keywords['currency'][0] or ''}".rstrip()
    return f"{words} At the tool's bids, 100 clicks would cost {cost}."


def once_for_variants(rows: pl.DataFrame, language: Language) -> pl.DataFrame:
    """Keyword Planner gives each close variant the volume of them all, so equal volumes among variants count once."""
    family = variant_families(variant_keys(rows["keyword"], language))
    return rows.with_columns(family=family).unique(["family", "volume"], keep="first", maintain_order=True)
