"""Each search's kind, from what the user said and from the two stored models."""

from dataclasses import dataclass, field
from functools import cached_property

import polars as pl

from cobid.platforms.limits import is_asin
from cobid.terms.kinds.given import held, marked
from cobid.terms.kinds.model import Model, chance_of, stored
from cobid.terms.kinds.names import Names
from cobid.terms.kinds.own import own_names
from cobid.terms.kinds.tokens import Tokens
from cobid.terms.kinds.topic_features import Topic
from cobid.terms.kinds.usage import Usage
from cobid.text import normalise
from cobid.text.mentions import mentions

# The chances from which a search is given a kind. Calling it at about half the F1 that can be reached maximises F1
# (Lipton et al. 2014). Blocking asks for more: see `wanted`.
RIVAL, OFF_TOPIC = 0.35, 0.2
_RIVAL_UNAIDED = 0.85  # in a smaller account, whose searches say little of how a word is used
_QUESTION = 0.3  # what is left of the chance that a question is off topic, where questions convert
_INFERRED = 0.9  # the confidence in a name that the account shows, and the user did not state
_FEWEST = 50  # searches and keywords, from which an account has a topic to be off


@dataclass(frozen=True, eq=False)
class Judge:
    usage: Usage
    models: dict[str, Model] = field(default_factory=stored)

    @cached_property
    def names(self) -> Names:
        return Names(self.usage, self.models["name"])

    @cached_property
    def topic(self) -> Topic:
        return Topic(self.usage)

    @cached_property
    def brands(self) -> dict[str, str]:
        """A guess gives way to what the profile says of the same word."""
        profile, found = self.usage.account.profile, own_names(self.usage)
        corrected = mentions(
            pl.Series(list(found), dtype=pl.String), [*profile.rivals, *profile.generic], self.usage.account.language
        )
        return {
            normalise(name): why
            for (name, why), wrong in zip(found.items(), corrected, strict=True)
            if not wrong or name in profile.brand
        }

    @cached_property
    def rivals(self) -> dict[str, str]:
        """Those in the profile, and in auction insights. A domain such as tents.com is not a name for `tents`."""
        account, usage = self.usage.account, self.usage
        met = account.rivals["name"].drop_nulls().unique().sort().to_list()
        uses = held(usage.tokens, met).unique(["row", "name"]).join(usage.texts.with_row_index("row"), "row")
        trade = uses.group_by("name").agg((pl.len() > usage.texts.height / 10).alias("common"), pl.sum("bid_on"))
        plain = trade.filter(pl.col("common") | (pl.col("bid_on") > 0))["name"].to_list()
        found = {name: "who is in your auction insights" for name in met if name not in plain}
        return found | {normalise(name): "a rival in your profile" for name in account.profile.rivals}

    @cached_property
    def own(self) -> pl.DataFrame:
        return self._judged(self.usage.tokens)

    def kinds(self, tokens: Tokens) -> pl.DataFrame:
        """`tokens.searches` with `kind, name, confidence, because`, and the run of words (`first, last`) of a name.

        `off` is the chance that it is off topic if it names no firm.
        """
        return self.own if tokens is self.usage.tokens else self._judged(tokens)

    def _judged(self, tokens: Tokens) -> pl.DataFrame:
        account, col = self.usage.account, pl.col
        generic = held(tokens, account.profile.generic)
        sold = tokens.table["key"].is_in(self._sold.implode())
        guess = self.names.found(tokens, marked(tokens, generic) | sold)
        enough = self.usage.texts.height >= _FEWEST
        likely = guess.with_row_index("row").filter(col("chance") >= (RIVAL if enough else _RIVAL_UNAIDED))
        given = pl.concat(
            held(tokens, list(names)).with_columns(
                given=pl.lit(kind), why=col("name").replace_strict(names, default=None, return_dtype=pl.String)
            )
            for kind, names in (("brand", self.brands), ("rival", self.rivals))
        )
        rows = tokens.searches.with_columns(
            *tokens.by_text(given.unique("row", keep="first", maintain_order=True)),
            *tokens.by_text(
                likely.select("row", "sign", guessed=tokens.typed(likely), guess_first="first", guess_last="last")
            ),
            *tokens.by_text(generic.unique("row", keep="first").select("row", said_generic="name")),
            *self.usage.beside(tokens, self.usage.texts).select(col("converted", "bid_on", "sold").fill_null(False)),
            rival=guess["chance"],
            off=chance_of(self.models["topic"].log_odds(self.topic.features(tokens))).round(4) if enough else 0.0,
            asin=is_asin(tokens.texts, account.platform),
        )
        shown = col("converted") | col("bid_on") | col("sold") | col("said_generic").is_not_null()
        rows = rows.with_columns(
            off=col("off")
            * ~shown
            * pl.when((col("intent") == "research") & self._research_pays).then(_QUESTION).otherwise(1),
            guessed=pl.when(~col("asin")).then("guessed"),
        )
        rows = rows.with_columns(stray=self.topic.reasons(tokens, rows["off"] >= OFF_TOPIC) if enough else pl.lit(""))
        is_given, is_rival, is_off = (
            col("given").is_not_null(),
            col("guessed").is_not_null(),
            (col("off") >= OFF_TOPIC) & ~col("asin"),
        )
        verb = pl.when(col("rival") >= 0.7).then(pl.lit("names")).otherwise(pl.lit("may name"))
        stated = [normalise(name) for name in (*account.profile.brand, *account.profile.rivals)]
        sure = pl.when(col("name").is_in(stated)).then(1.0).otherwise(_INFERRED)
        cases = (
            (is_given, col("given"), sure, pl.format("names {}, {}", "name", "why")),
            (col("asin"), pl.lit("generic"), 1.0, pl.lit("is a product's ASIN, and has no words to judge")),
            (is_rival, pl.lit("rival"), col("rival"), pl.format("{} the firm {}: {}", verb, "guessed", "sign")),
            (is_off, pl.lit("off topic"), col("off"), col("stray")),
            (pl.lit(True), pl.lit("generic"), (1 - col("rival")) * (1 - col("off")), _GENERIC),
        )
        return rows.select(
            *tokens.searches.columns,
            "converted",
            "bid_on",
            col("off").cast(pl.Float64).round(4),
            name=pl.coalesce("name", "guessed"),
            first=pl.coalesce("first", "guess_first"),
            last=pl.coalesce("last", "guess_last"),
            **{
                name: pl.coalesce(pl.when(case[0]).then(case[place]) for case in cases)
                for place, name in enumerate(("kind", "confidence", "because"), 1)
            },
        ).with_columns(col("confidence").cast(pl.Float64).round(3))

    @cached_property
    def _research_pays(self) -> bool:
        """Questions have words that no keyword has. Where they convert, that is no sign of being off topic."""
        figures = self.usage.texts.select("conversions", "clicks")
        asked = figures.filter(self.usage.tokens.searches["intent"] == "research")
        (seen, clicks), (all_seen, all_clicks) = asked.sum().row(0), figures.sum().row(0)
        return bool(seen >= 1 and seen * all_clicks >= all_seen * clicks / 2)

    @cached_property
    def _sold(self) -> pl.Series:
        """The keys of the stems of what the profile says that the business sells."""
        table = self.usage.tokens.table
        return table.filter(self.usage.texts["sold"].gather(table["row"]))["key"]


_GENERIC = pl.coalesce(
    pl.format("holds {}, which your profile calls generic", "said_generic"),
    pl.when("converted").then(pl.lit("converted, and seems to name no firm")),
    pl.when("bid_on").then(pl.lit("is one of your keywords, and seems to name no firm")),
    pl.lit("shows no clear sign of naming a firm or of being off topic"),
)
