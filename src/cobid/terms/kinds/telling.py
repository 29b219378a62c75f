"""The words by which a phrase negative should block an unwanted search."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from cobid.terms.kinds.tokens import Tokens
from cobid.terms.kinds.wanted import Wishes

_LONGEST = 4  # words
_PURE = 0.75  # the share of the account's searches with these words that must be unwanted, or nearly
_SURE = 0.28  # the confidence from which one off-topic search is enough to block its words
_BORNE_OUT = 0.3  # and the mean chance of being astray from which several searches are
_PLAINLY = 0.45  # or if they share a modifier, or several words, which leave more room for chance
_FAR = 0.45  # the novelty from which a single word is enough
_VAGUE = 5.0  # the Zipf frequency from which a word, such as `know`, turns up in searches of every kind
_MAIN_WORDS = 0.02  # a word in this share of the searches is the trade's own, unless it is a firm's name

ASTRAY = pl.when(kind="generic").then(1 - pl.col("confidence")).otherwise("confidence")
"""The chance that a search names a firm or is off topic."""


@dataclass(frozen=True, eq=False)
class Telling:
    wishes: Wishes

    @cached_property
    def own(self) -> pl.DataFrame:
        return self.wishes.applied(self.wishes.judge.usage.tokens)

    def of(self, tokens: Tokens) -> pl.DataFrame:
        """`Wishes.applied` with `telling`: the shortest run of words that holds the cause and nothing wanted has."""
        usage, col = self.wishes.judge.usage, pl.col
        rows = self.own if tokens is usage.tokens else self.wishes.applied(tokens)
        if not rows["unwanted"].count():
            return rows.with_columns(telling=pl.lit(None, pl.String))
        runs = self._candidates(tokens, rows)
        runs = runs.join(
            self._tallies(runs["key"], tokens.table["key"].gather(runs["first"])), "key", "left"
        ).with_columns(col("hits", "against", "protected", "strays", "chance").fill_null(0))
        # One doubtful search does not show that its words are never wanted. All the searches that hold them may.
        trust, single = self.wishes.trust, col("first") == col("last")
        weak = single & (col("vague") | col("modifier"))
        needed = pl.when(col("modifier") | ~single).then(_PLAINLY).otherwise(_BORNE_OUT)
        borne_out = (col("strays") >= 2 + weak) & (col("chance") * trust >= needed * col("hits"))
        pure = (col("unwanted") == "profile") | (col("against") >= _PURE * col("hits"))
        sure = pure & (col("confidence") * trust >= _SURE) & ~weak & (~single | (col("novelty") >= _FAR))
        runs = runs.filter(col("protected") == 0, pl.when(cause="off topic").then(borne_out | sure).otherwise(pure))
        runs = runs.sort(
            col("last") - col("first"), "against", "novelty", "first", descending=[False, True, True, False]
        ).unique("row", keep="first")
        return rows.with_columns(*tokens.by_text(runs.select("row", telling=tokens.typed(runs))))

    def _candidates(self, tokens: Tokens, rows: pl.DataFrame) -> pl.DataFrame:
        """The runs of unwanted searches that hold all the words of the cause, or if off topic any stray word."""
        col, usage = pl.col, self.wishes.judge.usage
        unwanted = rows.filter(col("unwanted").is_not_null())
        words = self.wishes.judge.topic.words.in_texts(tokens, rows["unwanted"].is_not_null())
        words = words.join(
            unwanted.select("row", "unwanted", "cause", "confidence", "served", "first", "last"),
            "row",
            maintain_order="left",
        )
        main = (
            col("anchored")
            | (col("uses") >= max(_MAIN_WORDS * usage.texts.height, 5))
            | (usage.compounds_with(words["word"]) >= 3)
        )
        # The trade's own word in another language looks far from the trade, and is not.
        foreign = (col("frequency") - usage.account.language.frequencies(words["word"]) > 1.2) & (
            col("in_dictionary") > 0
        )
        stray = col("content") & ~main & ~col("model") & (col("word").str.len_chars() > 2) & ~foreign & col("meant")
        cause = (
            pl.when(cause="intent")
            .then("intent")
            .when(cause="place")
            .then("place")
            .when(cause="off topic")
            .then(stray | (col("intent") & ~col("filler") & ~main))
            .otherwise(col("index").is_between(col("first"), col("last")))
        )
        words = words.with_columns(is_cause=cause).with_columns(causes=pl.sum("is_cause").over("row"))
        # A negative must not begin or end with a small word or a served town, unless that is a part of its cause.
        edge = col("is_cause") | (col("content") & ~col("model"))
        solid = (
            ~col("filler") & ~col("word").str.contains(r"^[\d./]+$") & ~(col("place") & col("served").fill_null(False))
        )
        ends = words.select(
            "index",
            "unwanted",
            "confidence",
            "cause",
            "causes",
            "is_cause",
            edge=edge,
            vague=col("frequency") >= _VAGUE,
            modifier=col("like_modifier") >= 0.5,
            solid=solid,
            novelty=col("novelty") * col("is_cause"),
        )
        runs = tokens.runs(_LONGEST, rows["unwanted"].is_not_null().gather(tokens.table["row"]))
        inside = runs.select("first", "last", index=pl.int_ranges("first", col("last") + 1, dtype=pl.UInt32)).explode(
            "index"
        )
        facts = (
            inside.join(ends, "index", maintain_order="left")
            .group_by("first", "last")
            .agg(
                pl.first("unwanted", "confidence", "cause", "causes"),
                pl.max("novelty"),
                pl.sum("is_cause"),
                pl.any("solid", "vague", "modifier"),
                edges=pl.first("edge") & pl.last("edge"),
            )
        )
        whole = (
            pl.when(cause="off topic")
            .then(col("is_cause") > 0)
            .otherwise((col("is_cause") == col("causes")) & (col("causes") > 0))
        )
        return runs.join(facts.filter(whole, "edges", "solid"), ["first", "last"])

    def _tallies(self, keys: pl.Series, beginnings: pl.Series) -> pl.DataFrame:
        """For each run's key, the account's texts that hold it: all `hits`, those `against` it, those `protected`."""
        col = pl.col
        texts = self.own.select(
            "row",
            against=col("unwanted").is_not_null() | col("kind").is_in(["rival", "off topic"]),
            strays=col("kind") == "off topic",
            chance=ASTRAY,
            protected=col("converted") | col("bid_on") | col("kept") | col("spared") | (col("kind") == "brand"),
        )
        tokens = self.wishes.judge.usage.tokens
        runs = tokens.runs(_LONGEST, tokens.table["key"].is_in(beginnings.unique().implode()))
        runs = runs.filter(col("key").is_in(keys.implode()))
        holding = texts[runs["row"]].with_columns(runs["key"])
        return holding.group_by("key").agg(pl.sum("against", "protected", "strays", "chance"), hits=pl.len())
