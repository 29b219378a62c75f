"""Whether this account wants a search. A rival, an intent or a place is wanted where it converts or is bid on."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import polars as pl

from cobid.terms.intents import INTENTS
from cobid.terms.kinds.given import held
from cobid.terms.kinds.judge import Judge
from cobid.terms.kinds.tokens import Tokens
from cobid.text import normalise

# What `block` and `keep` may say, other than a name, and the kind or intent that it stands for.
CLASSES = {
    **dict.fromkeys(["rivals", "rival", "competitors"], "rival"),
    **dict.fromkeys(["off topic", "off-topic"], "off topic"),
    **dict.fromkeys(["diy", "do it yourself"], "do-it-yourself"),
    **{intent: intent for intent in INTENTS if intent != "buying"},
}
_SURE_RIVAL, _SURE_OFF_TOPIC = 0.55, 0.2  # below this confidence a kind is shown, but not held against a search
PLAIN_RIVAL = 0.85  # and below this a guessed name that is also a word is not blocked unseen
_HALF_TRUSTED = 80  # in keywords, or their worth in clicks and conversions
_ENOUGH = 3  # conversions, seen or expected, from which a whole class is judged by them


@dataclass(frozen=True, eq=False)
class Wishes:
    judge: Judge

    def applied(self, tokens: Tokens) -> pl.DataFrame:
        """`Judge.kinds` with `kept` and `unwanted`, and with `because` saying why where that is not the kind.

        `cause` is what a negative would have to name: rival, off topic, intent, place, or words of the profile.
        """
        profile, col = self.judge.usage.account.profile, pl.col
        kept, blocked = (classes(entries) for entries in (profile.keep, profile.block))
        keeping = held(tokens, _names(profile.keep)).unique("row").select("row", keep_name=True)
        place = col("place").str.to_lowercase()  # the page blocks or keeps a place by its label
        blocking = held(tokens, [*profile.exclude, *_names(profile.block)]).unique("row", keep="first")
        rows = self.judge.kinds(tokens).with_columns(
            *tokens.by_text(keeping),
            *tokens.by_text(blocking.select("row", block_name="name", block_first="first", block_last="last")),
        )
        named, intent, kind = col("block_name").is_not_null(), col("intent"), col("kind")
        # A name that is blocked outweighs a class that is kept, as a name that is kept outweighs any block.
        is_kept = (
            col("keep_name").is_not_null()
            | place.is_in(_names(profile.keep)).fill_null(False)
            | ((kind.is_in(kept) | intent.is_in(kept)) & ~named)
        )
        wanted = col("converted") | col("bid_on") | col("spared")
        sure_rival = (kind == "rival") & (col("confidence") >= _SURE_RIVAL)
        sure_off = (kind == "off topic") & (col("confidence") * self.trust >= _SURE_OFF_TOPIC)
        spared_exactly, spared = self._spared(tokens)
        rows = rows.with_columns(
            kept=is_kept,
            spared=spared,
            spared_exactly=spared_exactly,
            name_key=self._name_keys(tokens, rows),
            coined=tokens.vocabulary["frequency"].gather(tokens.table["id"].gather(rows["first"])) == 0,
        )
        unclaimed = ~col("name_key").is_in(self._wanted("name_key")) & ~col("name").is_in(self._wanted_words)
        rival = sure_rival & unclaimed & ("rival" in blocked or not self._rivals_pay)
        # A word that the account bids on or sells by may be jargon, whatever it looks like.
        plain = (col("confidence") >= PLAIN_RIVAL) | (sure_rival & col("coined"))
        plain_rival = col("name").is_in(list(self.judge.rivals)) | (unclaimed & plain)
        idle = intent.is_in(self._idle_intents) & ~col("intent_words").is_in(self._wanted("intent_words"))
        away = ~col("served") & ~col("place").is_in(self._wanted("place"))
        by_intent = pl.format("has the intent {} ({})", intent, "intent_words")
        unpaid = pl.format("{}, which is not known to pay in this account", by_intent)
        cases = (
            (col("kept") | (kind == "brand"), None, None, None),
            (named, "profile", "words", pl.format("holds {}, which your profile blocks", "block_name")),
            (
                place.is_in(_names(profile.block)),
                "profile",
                "place",
                pl.format("names {}, which your profile blocks", "place"),
            ),
            (
                (kind == "rival") & plain_rival & ("rival" in blocked),
                "profile",
                "rival",
                pl.format("{}; your profile blocks rivals", "because"),
            ),
            (intent.is_in(blocked), "profile", "intent", pl.format("{}, which your profile blocks", by_intent)),
            (
                (kind == "off topic") & ("off topic" in blocked),
                "profile",
                "off topic",
                pl.format("{}; your profile blocks what is off topic", "because"),
            ),
            (wanted, None, None, None),
            (rival, "rival", "rival", None),
            (idle & (intent != "research"), "intent", "intent", unpaid),
            (sure_off, "off topic", "off topic", None),
            (idle, "intent", "off topic", unpaid),  # buyers ask questions too, so only a stray word can block one
            (away, "place", "place", pl.format("names {}, outside the area that you serve", "place")),
        )
        rows = rows.with_columns(case=pl.coalesce(pl.when(case[0]).then(number) for number, case in enumerate(cases)))
        numbered = list(enumerate(cases))
        return rows.with_columns(
            unwanted=col("case").replace_strict({number: case[1] for number, case in numbered}, return_dtype=pl.String),
            cause=col("case").replace_strict({number: case[2] for number, case in numbered}, return_dtype=pl.String),
            because=pl.coalesce(
                *(pl.when(case=number).then(case[3]) for number, case in numbered if case[3] is not None), "because"
            ),
            first=pl.coalesce("block_first", "first"),
            last=pl.coalesce("block_last", "last"),
        )

    @cached_property
    def trust(self) -> float:
        """From 0 to 1. An account with few keywords, clicks and conversions shows only a part of what it sells."""
        shown = float(self.judge.usage.evidence.sum())
        return shown / (shown + _HALF_TRUSTED)

    def _name_keys(self, tokens: Tokens, rows: pl.DataFrame) -> pl.Series:
        """The stem's key of each name's first word, so that `tesla` and `tesla powerwall` are one firm."""
        return tokens.table["key"].gather(rows["first"])

    @cached_property
    def _own(self) -> pl.DataFrame:
        usage, rows = self.judge.usage, self.judge.own
        return rows.with_columns(
            *usage.texts.select("clicks", "conversions"), name_key=self._name_keys(usage.tokens, rows)
        )

    def _wanted(self, column: str) -> pl.Series:
        """The values that a converted search or a keyword has."""
        return self._own.filter(pl.col("converted") | pl.col("bid_on"))[column].drop_nulls().unique().implode()

    @cached_property
    def _wanted_words(self) -> list[str]:
        table = self.judge.usage.tokens.table
        return (
            table.filter((self._own["converted"] | self._own["bid_on"]).gather(table["row"]))["word"].unique().to_list()
        )

    def _spared(self, tokens: Tokens) -> tuple[pl.Series, pl.Series]:
        """Whether an exact negative that the reviewer turned down would have blocked each text, and if any would."""
        rejected = tokens.account.memory.decided.filter(kind="negative", verdict="rejected")
        is_exact = rejected["match_type"].eq_missing("exact")
        exactly = tokens.texts.is_in(rejected["text"].filter(is_exact).implode())
        phrases = (" " + rejected["text"].filter(~is_exact) + " ").to_list()
        return exactly, (exactly | (" " + tokens.texts + " ").str.contains_any(phrases)) if phrases else exactly

    def _conversions(self, chosen: pl.Expr) -> tuple[float, float]:
        """How many conversions these searches had, and how many the rate of all but the brand's would give them."""
        rows = self._own.filter(pl.col("kind") != "brand")
        rate = float(rows["conversions"].sum()) / max(float(rows["clicks"].sum()), 1)
        conversions, clicks = rows.filter(chosen).select(pl.sum("conversions", "clicks")).row(0)
        return conversions, clicks * rate

    @cached_property
    def _rivals_pay(self) -> bool:
        """Where rivals' names convert as well as other searches, one that has had no chance yet is not unwanted."""
        seen, expected = self._conversions(pl.col("kind") == "rival")
        return seen >= max(expected, 3 * _ENOUGH)

    @cached_property
    def _idle_intents(self) -> list[str]:
        """Research often ends in a sale, so it must be shown not to. The others must be shown to."""
        idle = []
        for intent in (name for name in INTENTS if name != "buying"):
            seen, expected = self._conversions(pl.col("intent") == intent)
            bid_on = self._own.filter("bid_on", intent=intent).height
            fails = seen <= expected / 4 and (intent != "research" or expected >= _ENOUGH)
            idle += [intent] if fails and bid_on < _ENOUGH else []
        return idle


def classes(entries: Sequence[str]) -> list[str]:
    return [CLASSES[entry] for entry in map(normalise, entries) if entry in CLASSES]


def _names(entries: Sequence[str]) -> list[str]:
    return [entry for entry in map(normalise, entries) if entry not in CLASSES]
