"""A campaign on rivals' names: an ad group for each, and advice from how the name has done in the account."""

from typing import TYPE_CHECKING

import polars as pl

from cobid.account.account import Account
from cobid.core.errors import CobidError
from cobid.core.messages import Fix, count
from cobid.core.progress import note
from cobid.options.competitors import CompetitorOptions
from cobid.options.plan import PlanOptions
from cobid.planning.bids import with_bids
from cobid.planning.edits import PLAN
from cobid.planning.phrases import phrases_in, refusals
from cobid.planning.rivals_names import named_in, real_names
from cobid.planning.rivals_phrases import reasons_to_buy
from cobid.reports.tables import IN_ACCOUNT, conform
from cobid.suggest.harvest.bids import BID, within_limits
from cobid.suggest.harvest.themes import groups_of
from cobid.terms.forecast.table import judged
from cobid.terms.forecast.wording import counted, outcome
from cobid.terms.forecast.worth import summed, triggered, with_forecasts
from cobid.terms.meanings import meanings
from cobid.text import normalise
from cobid.text.variants import variant_families, variant_keys

if TYPE_CHECKING:
    from cobid.index.parts import Parts

_MOST_RIVALS, _MOST_KEYWORDS = 30, 20  # a campaign's, and an ad group's
_LEAST_SCORE = 0.2  # of a rival that `competitors` finds
_MOST_GUESSES = 12
_SURE_OF_A_NAME = 0.8
_ADVICE = pl.Enum(["target", "test", "block"])
_FIGURES = ("clicks", "cost", "conversions")


def rival_campaign(parts: "Parts", options: PlanOptions, campaign: str) -> pl.DataFrame:
    """A plan's rows with each rival's `advice` and figures. A rival to block has one row, which is not exported."""
    account = _main_account(parts)
    seeds = [seed for seed in map(normalise, options.keywords or account.profile.brand) if seed]
    rivals = _advised(account, _rivals(parts, account, seeds))
    phrases = phrases_in(parts.tables)
    phrases = phrases.with_columns(rival=named_in(account, phrases["keyword"], rivals["rival"]))
    phrases = phrases.hstack(reasons_to_buy(account, phrases, seeds)).drop_nulls("rival")
    phrases = phrases.with_columns(left_out=pl.coalesce(refusals(phrases["keyword"], parts.accounts), "left_out"))
    rows = _best(account, phrases).join(rivals.with_row_index("order"), "rival", maintain_order="left")
    rows = with_bids(rows.with_columns(ad_group=pl.col("rival").str.to_titlecase()), account.platform)
    rows = rows.rename({"bid": "cpc"})
    added = pl.col("left_out").is_null()
    rows = rows.filter(pl.col("advice") != "block", added | options.left_out).with_columns(
        action=pl.when(added).then(pl.lit("add")).otherwise(pl.lit("skip")),
        campaign=pl.when(added).then(pl.lit(campaign)),
        ad_group=pl.when(added).then("ad_group"),
        match_type=pl.when(added).then(pl.lit("exact")),  # a wider match would reach the rival's own customers
        bid=pl.when(added).then(within_limits(account, BID)),
        because=pl.coalesce("left_out", pl.concat_str("reason", "record", separator="; ")),
    )
    blocked = rivals.with_row_index("order").filter(advice="block")
    blocked = blocked.with_columns(action=pl.lit("skip"), keyword="rival", because="record")
    rows = pl.concat([rows, blocked], how="diagonal_relaxed").sort("advice", "order", "action", maintain_order=True)
    _summarise(rivals, rows)
    own = rows.select("rival", pl.col("advice").cast(pl.String), *(pl.col(n).alias(f"rival_{n}") for n in _FIGURES))
    return conform(rows, PLAN).hstack(own)


def _main_account(parts: "Parts") -> Account:
    accounts = list(parts.accounts)
    account = max(accounts, key=lambda one: one.searches["clicks"].sum())
    if len(accounts) > 1:
        note(f"The advice is for {account.label}, which has the most clicks.", "Give another account's files alone.")
    return account


def _rivals(parts: "Parts", account: Account, seeds: list[str]) -> pl.DataFrame:
    """`rival` and how it is `known`. The names in the account's searches are guesses, and serve only if no other is."""
    profile, known = account.profile, {}
    for name in map(normalise, profile.rivals):
        known[name] = "is a rival that you named"
    auctions = account.rivals.sort("overlap_rate", "name", descending=[True, False], nulls_last=True)
    for name in real_names(account, auctions["name"].unique(maintain_order=True)):
        known.setdefault(name, "is in your auctions")
    if seeds:
        found = parts.market.competitors(seeds, CompetitorOptions())
        found = found.filter(pl.col("relation").is_in(["rival", "brand"]), pl.col("score") >= _LEAST_SCORE)
        for seed, name, relation in found["seed", "competitor", "relation"].rows():
            known.setdefault(normalise(name), f"is searched {'like' if relation == 'rival' else 'with'} {seed}")
    if not known and account.searches.height:
        named = meanings(account).filter(pl.col("kind") == "rival", pl.col("confidence") >= _SURE_OF_A_NAME)
        by_name = account.searches.join(named, left_on="query", right_on="text").group_by("name")
        totals = by_name.agg(pl.sum("clicks", "volume"), wordings=pl.n_unique("query")).filter(pl.col("wordings") > 1)
        names = totals.drop_nulls("name").sort("clicks", "volume", "name", descending=True)["name"]
        names = names.filter(~account.language.in_dictionary(names)).head(_MOST_GUESSES)
        for name in names.filter(~_in_generic_keywords(account, names)):
            known.setdefault(name, "is in your search terms")
    rivals = pl.DataFrame(
        {"rival": list(known), "known": list(known.values())}, {"rival": pl.String, "known": pl.String}
    )
    # One spelling of a name stands for the others, and for its products.
    rivals = rivals.filter(named_in(account, rivals["rival"], rivals["rival"]) == rivals["rival"])
    rivals = rivals.filter(named_in(account, rivals["rival"], profile.brand).is_null())
    if rivals.is_empty():
        raise CobidError(
            "No rival is known.",
            Fix(
                "Name some with {competitor}, give a brand as {keywords}, or add an auction insights report.",
                "Name some rivals in the settings, or add an auction insights report.",
            ),
        )
    return rivals.head(max(_MOST_RIVALS, len(profile.rivals)))


def _in_generic_keywords(account: Account, names: pl.Series) -> pl.Series:
    generic = groups_of(account).filter(holds="generic")
    texts = account.all_keywords.join(generic, IN_ACCOUNT, "semi", nulls_equal=True)["text"]
    return names.is_in(named_in(account, texts, names).implode())


def _advised(account: Account, rivals: pl.DataFrame) -> pl.DataFrame:
    """With `advice`, the figures of all the searches that name each, a click's `worth`, and its `record` in words."""
    results = pl.DataFrame(schema={"rival": pl.String, "verdict": pl.String, "because": pl.String})
    if account.searches.height:
        searches = triggered(account)
        searches = searches.with_columns(rival=named_in(account, searches["text"], rivals["rival"])).drop_nulls("rival")
        totals = with_forecasts(account, summed(searches, ["rival"]))
        results = judged(account, totals)
        results = results.with_columns(
            because=pl.format("{} and {}", counted(pl.col("clicks"), "click"), outcome(account))
        )
    figures = dict.fromkeys([*_FIGURES, "worth"], pl.Float64)
    results = conform(results, dict.fromkeys(["rival", "verdict", "because"], pl.String) | figures)
    rivals = rivals.join(results, "rival", "left", maintain_order="left")
    profile, verdict = account.profile, pl.col("verdict")
    kept = named_in(account, rivals["rival"], profile.keep).is_not_null() | ("rivals" in profile.keep)
    banned = named_in(account, rivals["rival"], [*profile.block, *profile.exclude]).is_not_null()
    rules = [
        (pl.lit(banned & ~kept), "block", "your profile blocks it"),
        (verdict == "winner", "target", "its searches pay"),
        ((verdict == "waste") & pl.lit(~kept), "block", "its searches lose money"),
        (pl.col("clicks") > 0, "test", "its searches have not shown whether they pay"),
        (pl.lit(True), "test", "you have had no click on it"),
    ]
    why = pl.coalesce(pl.when(holds).then(pl.lit(words)) for holds, _, words in rules)
    figures_told = pl.when(pl.col("clicks") > 0).then(pl.format(" ({})", "because")).otherwise(pl.lit(""))
    return rivals.with_columns(
        advice=pl.coalesce(pl.when(holds).then(pl.lit(advice, _ADVICE)) for holds, advice, _ in rules),
        record=pl.format("{} {}; {}{}", "rival", "known", why, figures_told),
    ).drop("because")


def _best(account: Account, phrases: pl.DataFrame) -> pl.DataFrame:
    """Each rival keeps its most searched phrases, one of each family of variants. Comparisons get half the places."""
    family = pl.Series(variant_families(variant_keys(phrases["keyword"], account.language)))
    rows = phrases.with_columns(family=family)
    wanted = pl.col("left_out").is_null()
    repeated = wanted & ~pl.struct("family", wanted).is_first_distinct()
    rows = rows.with_columns(left_out=pl.when(repeated).then(pl.lit("a close variant is kept")).otherwise("left_out"))
    comparison = wanted & pl.col("compares")
    favoured = comparison & (comparison.cum_sum().over("rival") <= _MOST_KEYWORDS // 2)
    rows = rows.sort(favoured, descending=True, maintain_order=True)
    beyond = wanted & (wanted.cum_sum().over("rival") > _MOST_KEYWORDS)
    return rows.with_columns(left_out=pl.when(beyond).then(pl.lit("the ad group is full")).otherwise("left_out"))


def _summarise(rivals: pl.DataFrame, rows: pl.DataFrame) -> None:
    keywords = rows.filter(action="add")
    note(f"The plan has {count(keywords.height, 'keyword')} for {count(keywords['rival'].n_unique(), 'rival')}.")
    if blocked := rivals.filter(advice="block")["rival"].to_list():
        note(
            f"Do not bid on {', '.join(blocked)}.",
            Fix(
                "To get safe negatives for a name, list it under `block` in cobid.toml, and run `cobid negatives`.", ""
            ),
        )
    if bare := [name for name in rivals["rival"] if name not in (*blocked, *keywords["rival"])]:
        note(f"The files have no new phrase worth buying for {', '.join(bare)}.", "Add a keyword tool's export.")
