"""The Account: one advertiser's ads on one platform, and what every command needs to know of them."""

from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property, wraps
from typing import TypeVar, cast

import polars as pl

from cobid.account.figures import CONVERTED
from cobid.account.memory import Memory
from cobid.account.names import Names
from cobid.account.places import RUNNING, SCOPE, describe_groups, revealed_keywords, with_state
from cobid.core.errors import CobidError
from cobid.core.messages import Fix
from cobid.core.progress import note
from cobid.options.profile import Profile
from cobid.options.suggest import OFTEN_SHOWN
from cobid.platforms.limits import is_asin, is_target
from cobid.platforms.matching import blocked_in_scope, same_text_keys
from cobid.platforms.records import Platform, rules_of
from cobid.reports.identity import Sketch
from cobid.reports.tables import IN_ACCOUNT, PLACE, PLACE_COLUMNS
from cobid.text import Language, detect_language, language_of

R = TypeVar("R")
_MOST_UNTRIED = 20_000  # searches


@dataclass(frozen=True, eq=False)
class Account:
    """Get one from `Accounts`. Its figures are in one currency, and nothing is pooled between two accounts.

    The methods that judge rows take a table with `campaign`, `ad_group` and a normalised `text`.
    """

    platform: str | None
    advertiser: str | None
    currency: str | None
    profile: Profile
    searches: pl.DataFrame
    """Its paid searches, with conversions as `with_conversions` counts them."""
    related: pl.DataFrame
    """All searches that may be its own, also in another currency. They are protected, and never added up."""
    keywords: pl.DataFrame
    """Those that a keywords download lists. `all_keywords` adds those that the searches reveal or that were sent."""
    negatives: pl.DataFrame
    """Likewise. `all_negatives` has those that were sent since too."""
    states: pl.DataFrame
    downloads: pl.DataFrame
    rivals: pl.DataFrame
    history: pl.DataFrame
    products: pl.DataFrame
    targets: pl.DataFrame
    """Amazon's automatic and product targets that a bulk file lists, with the columns of `keywords`."""
    renames: pl.DataFrame
    memory: Memory
    label: str = ""
    """What notes call it, where the data has several accounts."""

    def note(self, cause: str, fix: str | Fix = "") -> None:
        note(f"{self.label}: {cause}" if self.label else cause, fix)

    def money(self, amount: float) -> str:
        return f"{amount:,.2f} {self.currency or ''}".rstrip()

    @property
    def rules(self) -> Platform:
        return rules_of(self.platform)

    @cached_property
    def language(self) -> Language:
        """The profile's language, or else that of the searches and keywords."""
        if self.profile.language:
            return language_of(self.profile.language)
        return detect_language(pl.concat([self.related["query"], self.keywords["keyword"]]))

    @cached_property
    def groups(self) -> pl.DataFrame:
        """Its ad groups, each with its `state`, `automatic` and `takes_keywords`."""
        tables = self.keywords, self.related, self.states.drop_nulls("ad_group")
        places = pl.concat(table.select(list(PLACE_COLUMNS)).unique(PLACE) for table in tables).sort(*PLACE_COLUMNS)
        with_keywords = self.all_keywords.select(*IN_ACCOUNT, has_keywords=True).unique()
        places = places.unique(PLACE, keep="last", maintain_order=True)
        places = places.join(with_keywords, IN_ACCOUNT, "left", nulls_equal=True, maintain_order="left")
        return describe_groups(places.with_columns(pl.col("has_keywords").fill_null(False)), self.related, self.states)

    @cached_property
    def all_keywords(self) -> pl.DataFrame:
        """`campaign, ad_group, text, match_type, live`. A keyword is live unless it or its place is stopped."""
        sent = self.memory.keywords.filter(~is_target(pl.col("keyword"), self.platform))
        return self._with_live(self.keywords, sent, revealed_keywords(self.related))

    @cached_property
    def all_targets(self) -> pl.DataFrame:
        """As `all_keywords`. Where a bulk file lists an ad group's targets, those are all that it has."""
        sent = self.memory.keywords.filter(is_target(pl.col("keyword"), self.platform))
        seen = self.related.select(*PLACE, keyword="target").drop_nulls("keyword").unique()
        return self._with_live(self.targets, sent, seen.join(self.targets, IN_ACCOUNT, "anti", nulls_equal=True))

    @cached_property
    def biddable(self) -> pl.DataFrame:
        """The `keywords` and the `targets`: all that the downloads list with a bid that can be changed."""
        return pl.concat([self.keywords, self.targets])

    def _with_live(self, downloaded: pl.DataFrame, sent: pl.DataFrame, seen: pl.DataFrame) -> pl.DataFrame:
        same = [*IN_ACCOUNT, "keyword", "match_type"]
        listed = pl.concat([downloaded.join(sent, same, "anti", nulls_equal=True), sent])  # what was sent is newer
        listed = listed.select(*PLACE, "keyword", "match_type", "paused")
        seen = seen.join(listed, [*IN_ACCOUNT, "keyword"], "anti", nulls_equal=True)
        both = with_state(pl.concat([listed, seen.select(*PLACE, "keyword")], how="diagonal"), self.states)
        live = RUNNING & pl.col("paused").ne_missing(True)
        return both.select(*IN_ACCOUNT, text="keyword", match_type="match_type", live=live).unique().sort(pl.all())

    @cached_property
    def all_negatives(self) -> pl.DataFrame:
        return pl.concat([self.negatives, self.memory.negatives])

    @cached_property
    def live_keywords(self) -> pl.DataFrame:
        return self.all_keywords.filter("live").select(*IN_ACCOUNT, "text").unique(maintain_order=True)

    @cached_property
    def converted(self) -> pl.DataFrame:
        """The searches that converted in any report."""
        return self.related.filter(CONVERTED).select(*IN_ACCOUNT, text="query").unique().sort(pl.all())

    @cached_property
    def terms(self) -> pl.DataFrame:
        """The searches with `state`, `asin`, and `open`: its place runs and nothing blocks it, so it can cost money."""
        rows = with_state(self.searches, self.states)
        unblocked = self.blocking(rows.select(*IN_ACCOUNT, text="query")).is_null()
        still_open = RUNNING & pl.col("status").ne_missing("excluded") & unblocked
        return rows.with_columns(asin=is_asin(rows["query"], self.platform), open=still_open)

    @cached_property
    def seldom(self) -> pl.Series:
        """The searches in the long tail of a large report, on which no advice rests.

        Most of such a report is searches that were shown a few times and never clicked. The most shown of them teach
        all that there is to learn, and the rest are only judged when asked for.
        """
        tried = (
            CONVERTED | pl.any_horizontal(pl.col("clicks", "cost") > 0) | pl.col("status").is_in(["added", "excluded"])
        )
        rows = self.searches.select("query", "volume", tried=tried.fill_null(False))
        texts = rows.group_by("query").agg(pl.col("tried").any(), pl.sum("volume").round(6))
        tail = texts.filter(~pl.col("tried"), pl.col("volume") < OFTEN_SHOWN)
        return tail.sort("volume", pl.col("query").hash(), descending=True)["query"][_MOST_UNTRIED:]

    @property
    def is_seldom(self) -> pl.Expr:
        return pl.col("query").hash().is_in(self.seldom.hash().implode())  # in a fifth of the time that the texts take

    @cached_property
    def days(self) -> int | None:
        """How many days' worth of figures its searches hold. None if no report has dates.

        Gaps between reports do not count. Nor does all of an overlap: totals that share days only show the least that
        was spent, so they count for as many days as their clicks would take at the pace of the latest report.
        """
        spans = pl.concat(rows.select("start", "end") for rows in (self.searches, self.downloads)).drop_nulls().unique()
        covered: int = spans.select(pl.date_ranges("start", "end").explode().drop_nulls().n_unique()).item()
        length = (pl.col("end") - pl.col("start")).dt.total_days() + 1
        reports = self.downloads.drop_nulls(["start", "end"]).group_by("end", "start").agg(pl.sum("clicks"))
        reports = reports.with_columns(days=length).sort("end", "days")
        # Rows by day, or by whole weeks, lie inside a report or outside it, and so their overlap is taken out exactly.
        edges = pl.concat([reports["start"], reports["end"].dt.offset_by("1d")]).to_frame("edge").unique()
        own = self.searches.select("start", "end").unique().join(edges, how="cross")
        cut = own.filter(pl.col("start") < pl.col("edge"), pl.col("edge") <= pl.col("end")).height
        if reports["days"].sum() > covered and reports["clicks"][-1] and cut:
            at_that_pace = float(self.searches["clicks"].sum()) / reports["clicks"][-1] * reports["days"][-1]
            return int(min(covered, max(round(at_that_pace), reports["days"][-1])))
        return covered or None

    @cached_property
    def target_cpa(self) -> float | None:
        """What a conversion may cost: the profile's target, or else what one costs here. None if neither is known."""
        priced = self.searches.drop_nulls(["cost", "conversions"])
        cost, conversions = priced.select(pl.col("cost", "conversions").sum().round(6)).row(0)
        if self.profile.target_cpa or not cost or not conversions:
            return self.profile.target_cpa if cost else None
        if not self.profile.target_roas:
            return float(cost / conversions)
        value, orders = priced.drop_nulls("value").select(pl.col("value", "conversions").sum().round(6)).row(0)
        if value <= 0:
            again = "Download the report with its conversion value (or sales) column"
            raise CobidError(
                "A target ROAS needs the value of the conversions.",
                Fix(f"{again}, or give {{target_cpa}}.", f"{again}, or set a target CPA."),
            )
        return float(value / orders / self.profile.target_roas)

    @cached_property
    def target_roas(self) -> float | None:
        """The value that each unit of cost must bring. None where conversions have no value, or the target is a CPA."""
        value, orders = self.searches.drop_nulls("value").select(pl.col("value", "conversions").sum().round(6)).row(0)
        if self.profile.target_cpa or not self.target_cpa or value <= 0:
            return None
        return self.profile.target_roas or float(value / orders / self.target_cpa)

    @property
    def earned(self) -> pl.Expr:
        """What a row's conversions were allowed to cost: by their `value` and the target ROAS, or else by the CPA."""
        by_count = pl.col("conversions") * pl.lit(self.target_cpa, pl.Float64)
        if self.target_roas is None:
            return by_count
        # A lead has no value, and counts for nothing only where the user asks for a ROAS.
        valued = (pl.col("value") > 0) | bool(self.profile.target_roas)
        return pl.when(valued).then(pl.col("value") / self.target_roas).fill_null(by_count)

    @property
    def meets_target(self) -> pl.Expr:
        """Whether a row's conversions have paid for its `cost`. Null where that cannot be told."""
        return pl.col("cost") <= self.earned + 1e-6

    @cached_property
    def sketch(self) -> Sketch:
        """By which a review folder knows the account again."""
        named = None if self.downloads["guessed"].any() else self.advertiser
        former = self.renames.filter(pl.col("ad_group").is_null())["former"]
        campaigns = pl.concat([self.groups.select(pl.coalesce(IN_ACCOUNT)).to_series(), former])
        return Sketch.of((self.platform, named, self.currency), campaigns, self.searches, self.downloads)

    @cached_property
    def names(self) -> Names:
        return Names.of(self.renames, self.groups)

    def has_place(self, campaign: str | None, ad_group: str | None) -> bool:
        return (campaign, None if campaign else ad_group) in self._scopes

    @cached_property
    def _scopes(self) -> set[tuple[str | None, ...]]:
        return {(None, None), *self.groups.select(SCOPE).unique().iter_rows()}

    def blocking(self, rows: pl.DataFrame) -> pl.Series:
        """An existing negative that blocks each row's text in its place, or null."""
        negatives = self.all_negatives.sort("negative")
        pairs = blocked_in_scope(negatives, rows, self.platform)
        return first_for_each(rows.height, pairs["text_row"], negatives["negative"].gather(pairs["negative_row"]))

    def has_keyword(self, rows: pl.DataFrame) -> pl.Series:
        """Whether each row's ad group has this keyword, live or paused. An unknown match type is taken for the same."""
        return self._has(rows, self.all_keywords)

    def has_negative(self, rows: pl.DataFrame) -> pl.Series:
        """Whether each row is a negative already, with its match type, in its place or in one that includes it."""
        return self._has(rows, self.all_negatives.rename({"negative": "text"}))

    def _has(self, rows: pl.DataFrame, held: pl.DataFrame) -> pl.Series:
        facts = [*IN_ACCOUNT, "match_type"]
        these, those = (
            table.select(
                pl.col(facts).cast(pl.String).str.to_lowercase(), key=same_text_keys(table["text"], self.platform)
            )
            for table in (rows, held)
        )
        agree = [pl.col(f"{name}_right").is_null() | pl.col(name).eq_missing(pl.col(f"{name}_right")) for name in facts]
        found = these.with_row_index().join(those, "key").filter(*agree)["index"]
        return pl.int_range(rows.height, dtype=pl.UInt32, eager=True).is_in(found.implode())

    def refusal(self, rows: pl.DataFrame) -> pl.Series:
        """Why each row's place cannot take it, or null. `rows` also say whether each is a `negative` or a `product`."""
        placed = with_state(rows.select(*IN_ACCOUNT, "negative", "product"), self.states)
        automatic = self.groups.filter("automatic").select(*IN_ACCOUNT, "automatic").unique()
        placed = placed.join(automatic, IN_ACCOUNT, "left", maintain_order="left")
        is_keyword = ~pl.col("negative") & ~pl.col("product")
        return placed.select(
            pl.when(pl.col("state") == "unsupported")
            .then(pl.lit("its campaign is of a type that this upload layout cannot reach"))
            .when(~RUNNING)
            .then(pl.format("its campaign or ad group is {}", "state"))
            .when(is_keyword & (pl.col("automatic") | pl.col("automatic_place")))
            .then(pl.lit("its ad group takes no keywords"))
        ).to_series()

    @cached_property
    def ids(self) -> pl.DataFrame:
        """`campaign, campaign_id, ad_group, ad_group_id`, from whichever table has them."""
        columns = [*IN_ACCOUNT, "campaign_id", "ad_group_id"]
        tables = self.related, self.biddable, self.negatives, self.states
        return pl.concat(table.select(columns).drop_nulls("campaign_id").unique() for table in tables).unique()

    def with_ids(self, rows: pl.DataFrame) -> pl.DataFrame:
        """`rows` with the ids of their campaign and ad group, where a name has just one."""
        for names, column in ((IN_ACCOUNT[:1], "campaign_id"), (IN_ACCOUNT, "ad_group_id")):
            known = self.ids.select(*names, column).drop_nulls().unique().unique(names, keep="none")
            rows = rows.join(known, on=names, how="left", maintain_order="left")
        return rows

    @cached_property
    def without_keywords(self) -> frozenset[str | None]:
        """The campaigns that bid on keywords, but whose list of keywords is not in the input."""
        manual = self.searches.filter(~pl.col("automatic")).select("campaign", "keyword").unique()
        if self.keywords.is_empty():
            return frozenset(manual["campaign"])
        # Where either download lacks the campaign column, a campaign is known by the keywords that triggered its ads.
        unnamed = self.keywords.filter(pl.col("campaign").is_null())["keyword"].implode()
        listed = (
            pl.col("campaign").is_in(self.keywords["campaign"].implode()).fill_null(False)
            | pl.col("keyword").is_in(unnamed).fill_null(False)
            | pl.col("campaign").is_null()
        )
        return frozenset(manual.group_by("campaign").agg(listed=listed.any()).filter(~pl.col("listed"))["campaign"])


def per_account(work: Callable[[Account], R]) -> Callable[[Account], R]:
    """Do `work` once for an Account, however many commands ask. The result lives as long as the Account does."""

    @wraps(work)
    def once(account: Account) -> R:
        kept, name = vars(account), f"{work.__module__}.{work.__name__}"
        if name not in kept:
            kept[name] = work(account)
        return cast(R, kept[name])

    return once


def first_for_each(count: int, rows: pl.Series, texts: pl.Series) -> pl.Series:
    """For each of `count` rows, the first of `texts` that `rows` pairs it with, or null."""
    first = pl.DataFrame({"row": rows, "text": texts}).unique("row", keep="first").sort("row")
    return pl.repeat(None, count, dtype=pl.String, eager=True).scatter(first["row"], first["text"])
