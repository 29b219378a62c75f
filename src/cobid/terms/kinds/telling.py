"""The words by which a phrase negative should block an unwanted search."""

from dataclasses import dataclass
from functools import cached_property

import polars as pl

from cobid.terms.kinds.tokens import Tokens
from cobid.terms.kinds.wanted import Wishes

_LONGEST = 4  # words
PURE = 0.75  # the share of the account's searches with these words that must be unwanted, or nearly
# The least mean chance of being off topic among the searches with a word, with a pair of words, and with a word of
# those who only want to read (`essay`) beside the account's own product.
_WORD, _PAIR, _READING = 0.18, 0.3, 0.4
_SURE = 0.6  # and with a word that a buyer of anything may use
_FEW, _MANY = 0.25, 5  # a share of the searches with a phrase, and a number of them that speaks for itself
_ON_TOPIC = 0.1  # the chance of being off topic under which a search is plainly not
_DOUBT = 0.4  # searches that are on topic, which that mean counts in so that one search shows less than many
_EVERYDAY = 4.75  # the Zipf frequency from which a word, such as `features`, turns up in searches of every kind
_SMALL = 5.75  # and from which it says nothing even beside another, as `much` does
_MAIN_WORDS = 0.02  # a word in this share of the searches is the trade's own, unless it is a firm's name


@dataclass(frozen=True, eq=False)
class Telling:
    wishes: Wishes

    @cached_property
    def own(self) -> pl.DataFrame:
        return self.wishes.applied(self.wishes.judge.usage.tokens)

    def of(self, tokens: Tokens) -> pl.DataFrame:
        """`Wishes.applied` with `telling`: a run of words that holds the cause and that nothing wanted has.

        It is the shortest, or if the search is off topic the one that the most off-topic searches share.
        """
        usage, col = self.wishes.judge.usage, pl.col
        rows = self.own if tokens is usage.tokens else self.wishes.applied(tokens)
        if not rows["unwanted"].count():
            return rows.with_columns(telling=pl.lit(None, pl.String))
        runs = self._candidates(tokens, rows)
        runs = runs.join(self._tallies(runs["key"], tokens.table["key"].gather(runs["first"])), "key", "left")
        runs = runs.with_columns(
            col("hits", "against", "protected", "nameless", "off", "plain", "product").fill_null(0)
        )
        length, strays = col("last") - col("first") + 1, col("cause") == "off topic"
        pure = (col("unwanted") == "profile") | (col("against") >= PURE * col("hits"))
        runs = runs.filter(col("protected") == 0, pl.when(strays).then(self._borne_out(length)).otherwise(pure))
        runs = runs.sort(-col("off") * strays, length, -col("against").cast(pl.Int64), -col("novelty"), "first")
        runs = runs.unique("row", keep="first")
        return rows.with_columns(*tokens.by_text(runs.select("row", telling=tokens.typed(runs))))

    def _borne_out(self, length: pl.Expr) -> pl.Expr:
        """Whether the searches that hold a run show that buyers do not use it.

        Beside the account's product, most strange words only describe it. There it takes the name of another thing.
        """
        col, count = pl.col, pl.col("nameless")
        chance = col("off") * self.wishes.trust / (count + _DOUBT)
        elsewhere = col("product") <= _FEW * count
        shown = elsewhere & (count >= _MANY)
        several = elsewhere & (count > 2)
        astray = several & (chance >= _SURE) & col("shopping")  # `insurance`, to one who sells helmets
        word = (chance >= _WORD) & (shown | ~col("doubtful"))
        word &= ~col("everyday") | (col("thing") & several) | astray
        word &= elsewhere | col("thing") | (col("information") & (chance >= _READING))
        pair = (chance >= _PAIR) & elsewhere & (count > 1) & (shown | ~col("doubtful"))
        return (
            (((length == 1) & word) | ((length == 2) & pair))
            & (astray | ~col("shopping"))
            & (col("plain") <= _FEW * count)
        )

    def _candidates(self, tokens: Tokens, rows: pl.DataFrame) -> pl.DataFrame:
        """The runs of unwanted searches that hold all the words of the cause, or if off topic any stray word."""
        col, usage, unwanted = pl.col, self.wishes.judge.usage, rows["unwanted"].is_not_null()
        words = self.wishes.judge.topic.words.in_texts(tokens, unwanted)
        words = words.hstack(
            rows.select("unwanted", "cause", "served", "first", "last", free=col("intent") == "free")[words["row"]]
        )
        main = (
            col("anchored")
            | (col("uses") >= max(_MAIN_WORDS * usage.texts.height, 5))
            | (usage.compounds_with(words["word"]) >= 3)
        )
        # The trade's own word in another language looks far from the trade, and is not.
        plain = col("meant") & ~col("foreign") & ~col("model")
        cause = (
            pl.when(cause="intent")
            .then("intent")
            .when(cause="place")
            .then("place")
            .when(cause="off topic")
            .then(col("content") & ~main & plain)
            .otherwise(col("index").is_between(col("first"), col("last")))
        )
        words = words.with_columns(is_cause=cause).with_columns(causes=pl.sum("is_cause").over("row"))
        information = col("is_information") >= 0.8
        words = words.select(
            *("index", "free", "unwanted", "cause", "causes", "is_cause"),
            # A negative must not begin or end with a small word or a served town, unless that is a part of its cause.
            edge=pl.when(cause="off topic")
            .then(col("content") & (col("frequency") < _SMALL) & (col("word").str.len_chars() > 1))
            .otherwise(col("is_cause") | (col("content") & ~col("model"))),
            solid=~col("filler") & ~col("amount") & ~(col("place") & col("served").fill_null(False)),
            everyday=((col("frequency") >= _EVERYDAY) & ~information) | (col("word").str.len_chars() <= 2),
            doubtful=col("is_cause") & ((col("modifies") >= 0.5) | (col("in_dictionary") == 0)),
            thing=col("is_thing") >= 0.5,
            information=information,
            shopping=col("is_cause") & (col("is_shopping") >= 0.3),
            novelty=col("novelty") * col("is_cause"),
        )
        runs = tokens.runs(_LONGEST, unwanted.gather(tokens.table["row"]))
        inside = runs.select("first", "last", index=pl.int_ranges("first", col("last") + 1, dtype=pl.UInt32))
        facts = (
            inside.explode("index")
            .join(words, "index", maintain_order="left")
            .group_by("first", "last")
            .agg(
                pl.first("free", "unwanted", "cause", "causes"),
                pl.max("novelty"),
                pl.sum("is_cause"),
                pl.any("solid", "everyday", "doubtful", "thing", "information", "shopping"),
                edges=pl.first("edge") & pl.last("edge"),
            )
        )
        whole = (col("is_cause") > 0) & ((col("cause") == "off topic") | (col("is_cause") == col("causes")))
        whole &= (col("cause") != "place") | (col("last") - col("first") < col("causes"))  # not `cost in ohio`
        whole &= (
            (col("unwanted") != "intent") | ~col("free") | (col("last") > col("first"))
        )  # buyers want free delivery
        return runs.join(facts.filter(whole, "edges", "solid"), ["first", "last"])

    def _tallies(self, keys: pl.Series, beginnings: pl.Series) -> pl.DataFrame:
        """For each run's key, the account's texts that hold it: all `hits`, those `against` it, those `protected`.

        Of those that are `nameless`, it sums the chances of being `off` topic, and counts those that are `plain`ly not
        and those that name the account's `product`.
        """
        col, tokens = pl.col, self.wishes.judge.usage.tokens
        texts = self.own.select(
            against=col("unwanted").is_not_null() | col("kind").is_in(["rival", "off topic"]),
            protected=col("converted") | col("bid_on") | col("kept") | col("spared") | (col("kind") == "brand"),
            nameless=col("name").is_null(),
            off=col("off") * col("name").is_null(),
            plain=(col("off") < _ON_TOPIC) & col("name").is_null(),
            product=col("name").is_null() & self.wishes.judge.topic.names_product,
        )
        runs = tokens.runs(_LONGEST, tokens.table["key"].is_in(beginnings.unique().implode()))
        runs = runs.filter(col("key").is_in(keys.implode()))
        totals = texts[runs["row"]].group_by(runs["key"]).agg(pl.all().sum(), hits=pl.len())
        return totals.with_columns(col("off").round(4))
