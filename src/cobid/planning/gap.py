"""Rivals' keywords against the account: which it lacks, which it shares, and where the missing ones would go."""

from typing import TYPE_CHECKING

import polars as pl

from cobid.account.account import Account
from cobid.core.errors import CobidError
from cobid.core.messages import Fix
from cobid.core.progress import Silent, listening
from cobid.options.gap import GapOptions
from cobid.options.suggest import SuggestOptions
from cobid.planning.gap_account import dealt_with
from cobid.planning.gap_trade import NOT_BUYING, trade_fit
from cobid.planning.rivals_names import named_in, real_names
from cobid.platforms.limits import unfit
from cobid.reports.auctions import name_of
from cobid.reports.rankings import read_rankings
from cobid.reports.tables import IN_ACCOUNT
from cobid.suggest.harvest.themes import groups_of
from cobid.suggest.suggester import suggest
from cobid.terms.intents import intents_of
from cobid.terms.meanings import meanings_of
from cobid.terms.places import places_of
from cobid.text.variants import variant_families, variant_keys

if TYPE_CHECKING:
    from cobid.index.parts import Parts

MOST_KEYWORDS = 500_000
STATUSES = ("missing", "shared", "apart", "unfit")
_COLUMNS = ("keyword", "status", "rival", "position", "volume", "cpc", "currency", *IN_ACCOUNT, "match_type", "score")
_LEAST_SCORE = 0.02  # a lower fit is given as 0, which spares `suggest` most pairs of a keyword and an ad group
_SURE_OF_A_NAME = 0.7
_MOST_PAIRS = 20_000_000
_IN_OWN_WORDS = 0.5  # the least fit of a phrase that has only the account's own words
_BIDS_ON_AN_INTENT = 0.03  # the share of its keywords, and at least three, from which an account wants an intent
_TEXT, _OWN_WORDS = pl.col("text"), pl.col("trade") == 1


def gap(parts: "Parts", options: GapOptions) -> pl.DataFrame:
    """A row for each of the rivals' keywords and each account, the missing ones first, by volume times fit."""
    accounts = [account for account in parts.accounts if account.groups.height]
    if not accounts:
        raise CobidError(
            "The sources hold no account to compare the rivals with.",
            Fix("Give a keywords or search terms report. With no account yet, use `cobid plan`.", "Add a report."),
        )
    rankings = read_rankings(options.rival)
    if (count := rankings["keyword"].n_unique()) > MOST_KEYWORDS:
        raise CobidError(
            f"The rivals have {count:,} keywords, past the limit of {MOST_KEYWORDS:,}.", "Export the top ones."
        )
    tables = []
    for account in accounts:
        rows = _compared(parts, account, _of_rivals(account, rankings), options.min_score)
        _summarise(account, rows, options)
        owner = {name: pl.lit(getattr(account, name), pl.String) for name in ("platform", "advertiser")}
        tables.append(rows.select(*_COLUMNS, "because", "rivals", "kind", "intent", **owner))
    table = pl.concat(tables)
    table = table.drop(name for name in ("platform", "advertiser") if table[name].n_unique() <= 1)
    return table if options.show == "all" else table.filter(status=options.show)


def _of_rivals(account: Account, rankings: pl.DataFrame) -> pl.DataFrame:
    """A row for each keyword, with the rival that ranks best, and all `rivals`. The user's own site is no rival."""
    sites = rankings.group_by("rival").agg(pl.col("first").any()).sort("rival")
    own = sites.filter(meanings_of(account, name_of(sites["rival"]))["kind"] == "brand")["rival"]
    if own.is_empty() and len(own := sites.filter("first")["rival"]):
        account.note(
            f"{', '.join(own)} is taken for your own site, as it comes first in a file that compares several.",
            Fix("If another is yours, name it with {brand}.", "If another is yours, add its name to your brand."),
        )
    theirs = rankings.filter(~pl.col("rival").is_in(own.implode())).sort("position", "rival", nulls_last=True)
    if theirs.is_empty():
        why = f"only those of your own site, {', '.join(own)}" if len(own) else "no keywords"
        raise CobidError(f"The rivals' files hold {why}.", "Export a rival's keywords.")
    priced = pl.col("cpc", "currency").filter(pl.col("cpc").is_not_null()).first()
    rows = theirs.group_by(text="keyword").agg(
        pl.first("rival", "position", "volume"), priced, rivals=pl.col("rival").str.join(", ")
    )
    rows = rows.sort("volume", "text", descending=[True, False], nulls_last=True)
    names = real_names(account, name_of(theirs["rival"].unique().sort()))
    return rows.with_columns(
        their_name=named_in(account, rows["text"], names),
        own_name=named_in(account, rows["text"], real_names(account, name_of(own))),
    )


def _compared(parts: "Parts", account: Account, rows: pl.DataFrame, min_score: float) -> pl.DataFrame:
    rows = _with_meanings(account, rows).hstack(dealt_with(account, rows["text"]))
    rows = rows.with_columns(apart=_why_apart(account))
    still_open = pl.all_horizontal(pl.col("held", "apart").is_null()) & (pl.col("kind") != "off topic")
    # Of close variants, the most searched stands for the others, as a keyword would match them all.
    rows = rows.with_columns(family=pl.Series(variant_families(variant_keys(rows["text"], account.language))))
    still_open &= pl.col("trade") > 0
    rows = rows.with_columns(first=pl.when(still_open).then(_TEXT.filter(still_open).first().over("family")))
    placed = _placed(parts, account, rows.filter(pl.col("first") == _TEXT)["text"])
    rows = rows.join(placed, left_on="first", right_on="text", how="left", maintain_order="left")
    rows = rows.with_columns(score=pl.col("score").sqrt().clip(_IN_OWN_WORDS * _OWN_WORDS) * pl.col("trade"))
    fits = (pl.col("score") >= min_score).fill_null(False)
    rows = rows.with_columns(
        rejected=account.memory.rejects(rows.select(*IN_ACCOUNT, "text", "match_type", action=pl.lit("add"))),
    )
    doubt = pl.when(pl.col("kind") == "rival", ~_OWN_WORDS).then(pl.format("{} may be a firm's name", "name"))
    nearest = pl.format("fits no ad group well; {} is the nearest", "ad_group")
    verdicts = [
        (pl.col("held").is_not_null(), "shared", pl.col("held")),
        (pl.col("apart").is_not_null(), "apart", pl.col("apart")),
        (pl.col("rejected"), "apart", pl.lit("rejected in review")),
        (fits & (pl.col("first") != _TEXT), "apart", pl.format('a close variant of "{}"', "first")),
        (fits, "missing", pl.concat_str("fit", doubt, separator="; ", ignore_nulls=True)),
        (pl.col("kind") == "off topic", "unfit", pl.col("meaning")),
        (pl.col("stray").is_not_null(), "unfit", pl.format('no keyword of yours is about "{}"', "stray")),
        (pl.lit(True), "unfit", nearest.fill_null("fits no ad group")),
    ]
    rows = rows.with_columns(
        status=pl.coalesce(pl.when(holds).then(pl.lit(status)) for holds, status, _ in verdicts),
        because=pl.coalesce(pl.when(holds).then(why) for holds, _, why in verdicts),
    )
    missing = pl.col("status") == "missing"
    rows = rows.with_columns(
        pl.when(missing).then(pl.col(*IN_ACCOUNT, "match_type")),  # so that no other row can be exported
        keyword=_TEXT,
        score=pl.when(pl.col("status") == "unfit").then(pl.col("score").fill_null(0)).otherwise("score").round(3),
    )
    worth = pl.col("volume").fill_null(0) * pl.col("score").fill_null(1)
    order = pl.col("status").cast(pl.Enum(STATUSES)), -worth, -pl.col("score"), "keyword"
    return rows.sort(*order, nulls_last=True)


def _with_meanings(account: Account, rows: pl.DataFrame) -> pl.DataFrame:
    """With the columns of `meanings_of` and `trade_fit`. The sites' own names are certain."""
    meanings = meanings_of(account, rows["text"]).drop("text").rename({"because": "meaning"})
    own, theirs = pl.col("own_name").is_not_null(), pl.col("their_name").is_not_null()
    return (
        rows.hstack(meanings)
        .hstack(trade_fit(account, rows["text"]))
        .with_columns(
            kind=pl.when(own).then(pl.lit("brand")).when(theirs).then(pl.lit("rival")).otherwise("kind"),
            name=pl.coalesce("own_name", "their_name", "name"),
            confidence=pl.when(own | theirs).then(1.0).otherwise("confidence"),
            refused=unfit(rows["text"], account.platform),
        )
    )


def _why_apart(account: Account) -> pl.Expr:
    """A phrase of another trade is left to be called unfit, whatever else may be said of it."""
    kind, confidence, of_the_trade = pl.col("kind"), pl.col("confidence"), pl.col("trade") > 0
    # A name among the account's own words is one that it sells, unless it has ad groups for rivals.
    foreign = ~_OWN_WORDS | ("rival" in groups_of(account)["holds"])
    named = (confidence == 1) | ((confidence >= _SURE_OF_A_NAME) & of_the_trade & foreign)
    intents = intents_of(account.live_keywords["text"], account.language)["intent"]
    least = max(_BIDS_ON_AN_INTENT * len(intents), 3)
    unwanted = {intent: why for intent, why in NOT_BUYING.items() if (intents == intent).sum() < least}
    not_buying = pl.col("intent").replace_strict(unwanted, default=None, return_dtype=pl.String)
    return (
        pl.when(kind == "brand").then(pl.lit("names your own brand"))
        .when(pl.col("intent") == "support", not_buying.is_not_null()).then(not_buying)
        .when(kind == "rival", named).then(pl.coalesce(pl.format("names {}", "name"), "meaning"))
        .when(pl.col("unwanted") == "profile").then("meaning")
        .when(~of_the_trade).then(None)
        .when(pl.col("refused")).then(pl.lit("the platform would refuse it as a keyword"))
        .when(pl.col("kept")).then(None)
        .when(pl.col("served").eq_missing(False)).then(pl.format("names {}, outside your area", "place"))
        .otherwise(pl.coalesce("shunned", not_buying))
    )  # fmt: skip


def _placed(parts: "Parts", account: Account, texts: pl.Series) -> pl.DataFrame:
    """The ad group in which `suggest` scores each text highest, with that `score` and its reason as `fit`.

    In the choice, a score counts up to twice in the campaign that gets the searches for the place that the text names.
    """
    if len(texts) > (most := max(_MOST_PAIRS // parts.network.groups.height, 1_000)):
        account.note(f"Only the {most:,} most searched of {len(texts):,} keywords were fitted to the ad groups.")
        texts = texts.head(most)
    with listening(Silent()):  # its notes speak of its own options
        table = suggest(parts, SuggestOptions(candidates=texts.to_list(), top=100_000, min_score=_LEAST_SCORE), None)
    for name in ("platform", "advertiser"):
        if name in table:
            table = table.filter(pl.col(name).is_null() | pl.col(name).eq_missing(getattr(account, name)))
    table = table.join(groups_of(account).filter(pl.col("holds") != "generic"), IN_ACCOUNT, "anti")
    rank = pl.col("score") * (1 + _at_home(account, table))
    best = table.sort(rank, *IN_ACCOUNT, descending=[True, False, False], nulls_last=True)
    return best.unique("keyword", keep="first").select(
        *IN_ACCOUNT, "match_type", "score", text="keyword", fit="because"
    )


def _at_home(account: Account, rows: pl.DataFrame) -> pl.Series:
    """Each row's campaign's share of the searches for its keyword's place or, if there are none, for that region."""
    seen = account.searches.select("campaign", text="query").unique()
    asked = rows.select("campaign", text="keyword")
    texts = pl.concat([seen["text"], asked["text"]]).unique()
    places = places_of(account, texts).select("place", text=texts, region=pl.col("place").str.split(", ").list.last())
    seen, asked = (table.join(places, "text", "left", maintain_order="left") for table in (seen, asked))
    shares = []
    for level in ("place", "region"):
        counts = seen.group_by(level, "campaign").len().with_columns(share=pl.col("len") / pl.sum("len").over(level))
        share = asked.join(counts, [level, "campaign"], "left", maintain_order="left")["share"].fill_null(0)
        shares.append(pl.when(asked[level].is_in(counts[level].implode())).then(share))
    return pl.select(pl.coalesce(*shares, 0.0)).to_series()


def _summarise(account: Account, rows: pl.DataFrame, options: GapOptions) -> None:
    missing, shared, apart, rest = ((rows["status"] == status).sum() for status in STATUSES)
    account.note(
        f"The rivals' keywords: {missing:,} missing, {shared:,} shared, {apart:,} set apart, {rest:,} unfit.",
        Fix("See them all with {show:all}.", "") if options.show == "missing" else "",
    )
