"""A new campaign from real phrases: choose them, group them, and give them match types, bids and negatives."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import chain, count
from typing import TYPE_CHECKING

import polars as pl

from cobid.account.log import main_volume
from cobid.core.errors import CobidError
from cobid.core.messages import Fix
from cobid.core.progress import note
from cobid.options.plan import PlanOptions
from cobid.options.profile import Profile
from cobid.planning.bids import match_types, summary, with_bids
from cobid.planning.choice import IN_DOUBT, chosen
from cobid.planning.edits import PLAN, group_totals, with_negatives
from cobid.planning.groups import ad_groups
from cobid.planning.model import sentence_model
from cobid.planning.negatives import starter_negatives
from cobid.planning.page import sentences
from cobid.planning.phrases import phrases_in, refusals
from cobid.planning.rivals import rival_campaign
from cobid.reports.tables import Tables, conform, stacked
from cobid.text import Language, detect_language, language_of, normalise

if TYPE_CHECKING:
    from cobid.index.parts import Parts

_MOST_KEYWORDS = 250_000


def plan(parts: "Parts", options: PlanOptions) -> pl.DataFrame:
    """A row for each keyword (`add`) and each negative (`block`), by ad group, the most searched first."""
    if options.rivals:
        return rival_campaign(parts, options, new_campaign(parts.tables, options.campaign, "Rivals"))
    said, seeds = sentences(options.text or ""), [seed for seed in map(normalise, options.keywords) if seed]
    if options.text is not None and not said:
        raise CobidError("The description has no words.", "Say what the business sells, in a sentence or two.")
    phrases = phrases_in(parts.tables)
    if phrases.height > _MOST_KEYWORDS and not said and not seeds:
        fix = Fix("Choose among them with {text} or {keywords}.", "Describe the business.")
        raise CobidError(f"There are {phrases.height:,} phrases, and a plan groups {_MOST_KEYWORDS:,} at most.", fix)
    # These two may fail, and so come before any long step.
    new_campaign(parts.tables, options.campaign, "Plan")
    sentence_model()
    language = language_of(parts.profile.language) if parts.profile.language else detect_language(phrases["keyword"])
    profile = replace(parts.profile, language=language.code)
    phrases = phrases.with_columns(refused=refusals(phrases["keyword"], parts.accounts))
    phrases = chosen(phrases, said, seeds, profile, language)
    keywords, left_out = phrases.filter(pl.col("left_out").is_null()), phrases.drop_nulls("left_out")
    skipped = left_out.with_columns(action=pl.lit("skip"), because="left_out")
    skipped = conform(skipped if options.left_out or not (said or seeds) else skipped.clear(), PLAN)
    if keywords.is_empty():
        fix = Fix("See why with {left_out}, or name what you sell with {keywords}.", "Try a few seed keywords.")
        note(f"None of the {phrases.height:,} phrases is fit for a new campaign of this business.", fix)
        return skipped

    keywords = ad_groups(keywords, language, options.groups).with_columns(action=pl.lit("add"), campaign=pl.lit(""))
    keywords = with_bids(keywords, next(iter(parts.accounts)).platform)
    campaign = new_campaign(parts.tables, options.campaign, group_totals(keywords)["ad_group"][0].split(" (")[0])
    keywords = keywords.with_columns(campaign=pl.lit(campaign))
    starters = starter_negatives(left_out, keywords, _never_blocked(said, seeds, profile), language)
    keywords = keywords.with_columns(match_types(keywords, left_out, starters), because=_reason())
    _report(parts.tables, keywords, phrases, options.groups, language)
    rows = stacked([keywords, starters.with_columns(action=pl.lit("block")), skipped], PLAN)
    return with_negatives(rows, language)


def new_campaign(tables: Tables, asked: str | None, default: str) -> str:
    """A name that no campaign in the files has, since an upload of the new one would pause that."""
    every = tables.searches, tables.keywords, tables.negatives, tables.states
    taken = {name.casefold() for rows in every for name in rows["campaign"].unique().drop_nulls()}
    asked = " ".join((asked or "").split())
    if asked.casefold() in taken:
        fix = Fix("Give another name as {campaign}.", "Choose another name.")
        raise CobidError(f"There is a campaign {asked} already.", fix)
    names = chain([asked or default], (f"{default} {number}" for number in count(2)))
    return next(name for name in names if name.casefold() not in taken)


def _never_blocked(said: Iterable[str], seeds: list[str], profile: Profile) -> list[str]:
    return [*said, *seeds, *map(normalise, (*profile.brand, *profile.keep, *profile.sells))]


def _reason() -> pl.Expr:
    intent = pl.col("intent")
    pieces = [
        pl.coalesce(pl.format("fits `{}`", "offer"), pl.lit("grouped with phrases like it")),
        pl.format("names {}", pl.when("rival").then(pl.format("another firm, {}", "name")).otherwise("name")),
        pl.format("names {}", "place"),
        pl.when(intent != "buying").then(pl.format("intent: {}", intent)),
        pl.format("bid: {}", "bid_from"),
    ]
    return pl.concat_str(pieces, separator="; ", ignore_nulls=True)


def _report(
    tables: Tables, keywords: pl.DataFrame, phrases: pl.DataFrame, asked: int | None, language: Language
) -> None:
    offers = keywords["offer"].drop_nulls().unique(maintain_order=True).to_list()
    if offers:
        more = Fix("If something is missing, name it with {keywords}.", "If something is missing, add it as a seed.")
        note(f"The plan is about: {', '.join(offers[:12])}{', and more' * (len(offers) > 12)}.", more)
    typical = pl.lit(keywords["volume"].median())
    doubts = phrases.filter(pl.col("left_out").str.starts_with(IN_DOUBT), pl.col("volume") > typical)
    if doubts.height:
        fix = Fix("Name any that you want with {keywords}.", "Add any that you want as a seed.")
        note(f"Often searched, but left out in doubt: {', '.join(doubts['keyword'].head(10))}.", fix)
    kind = tables.searches.filter(main_volume(tables.searches).is_not_null())["volume_kind"].first()
    note(summary(keywords, phrases, None if kind is None else str(kind), language))
    refused = phrases.filter(pl.col("fits").fill_null(True), pl.col("left_out") == pl.col("refused"))["refused"]
    for reason, times in refused.value_counts().sort("refused").iter_rows():
        note(f"{times:,} left out because {reason}.")
    if asked is not None and keywords["ad_group"].n_unique() < asked:
        note(f"The keywords are too few for {asked:,} ad groups, since close variants stay together.")
    if bare := keywords["bid"].null_count():
        advice = "A Keyword Planner export has bid ranges."
        note(f"The files have no price for {bare:,} of the keywords, so those have no bid.", advice)
