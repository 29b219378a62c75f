"""The words by which a phrase negative should block an unwanted search."""

from dataclasses import dataclass
from functools import cached_property
from math import sqrt

import polars as pl

from cobid.terms.kinds.tokens import Tokens
from cobid.terms.kinds.wanted import Wishes

_LONGEST = 4  # words
PURE = 0.75  # the share of the account's searches with these words that must be unwanted, or nearly
# The least mean chance of being off topic among the searches with a phrase, with one that names another thing, and with
# one that stands beside the account's own product.
_LEAST, _THING, _BESIDE = 0.45, 0.4, 0.55
_SURE, _HARDLY_ANY = 0.65, 0.05  # such a mean that leaves no doubt, if at most this share is plainly on topic
_FEW, _MANY = 0.2, 4  # a share of the searches with a phrase, and a number of them that speaks for itself
_IN_PASSING = 0.2  # the share of the searches with a phrase that may hold another one, which the reviewer rejected
_AKIN = 0.4  # the likeness in meaning to a product, from which a word may be another name for it
_ON_TOPIC = 0.1  # the chance of being off topic under which a search is plainly not
_DOUBT = 0.4  # searches that are on topic, which that mean counts in so that one search shows less than many
_EVERYDAY, _VERY_MANY = 4.75, 20  # a word of this Zipf frequency turns up anywhere, so it takes this many searches
_SMALL = 5.75  # the Zipf frequency from which a word says nothing even beside another, as `much` does
_MAIN_WORDS = 0.02  # a word in this share of the searches is the trade's own, unless it is a firm's name

# Of the searches with a run of words: how many name no firm, and whether they seldom name the account's product.
_COUNT = pl.col("nameless")
_ELSEWHERE = pl.col("product") <= _FEW * _COUNT
_OFTEN_ELSEWHERE = _ELSEWHERE & (pl.when("everyday").then(_VERY_MANY).otherwise(_MANY) <= _COUNT)
_WORDED = pl.col("ends_in_stray") & ~pl.col("number")  # `wall clock` says what is wanted, and `clock 2` does not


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
            col(
                "hits", "against", "protected", "spared", "nameless", "off", "plain", "product", "on_subject"
            ).fill_null(0)
        )
        length, strays = col("last") - col("first") + 1, col("cause") == "off topic"
        rival, stated = col("cause") == "rival", col("unwanted") == "profile"
        pure = (stated & ~rival) | (col("against") >= PURE * col("hits"))
        # A rejected phrase says little of another word that a few of its searches happen to hold.
        safe = (col("protected") == 0) & (col("spared") <= _IN_PASSING * col("hits"))
        # Where a firm's name alone is not safe, a longer run for each of its searches would flood the list.
        scrap = rival & (~safe & (length == col("causes"))).any().over("row") & (col("hits") < _MANY)
        runs = runs.filter(safe, ~scrap, pl.when(strays).then(self._borne_out(length)).otherwise(pure))
        runs = runs.sort(-col("off") * strays, length, -col("against").cast(pl.Int64), -col("novelty"), "first")
        runs = runs.unique("row", keep="first")
        return rows.with_columns(*tokens.by_text(runs.select("row", telling=tokens.typed(runs))))

    def _borne_out(self, length: pl.Expr) -> pl.Expr:
        """Whether the searches that hold a run show that buyers do not use it.

        Beside the account's product, most strange words only describe it. So one word blocks only on the evidence of
        many searches, and with fewer it takes a pair. How much more it takes depends on the class of the word.
        """
        single = length == 1
        by_class = self._tells_readers(single) | self._tells_another_thing(single) | self._tells_otherwise(single)
        apart = _ELSEWHERE | ((_COUNT > 1) & (self._chance >= _BESIDE))
        return (length <= 2) & by_class & apart & (pl.col("plain") <= _FEW * _COUNT)

    @property
    def _chance(self) -> pl.Expr:
        """The mean chance of being off topic among the searches with a run, less where the account shows little."""
        return pl.col("off") * sqrt(self.wishes.trust) / (_COUNT + _DOUBT)

    def _tells_readers(self, single: pl.Expr) -> pl.Expr:
        """A word such as `unboxing` needs the least. An everyday one, such as `video`, needs several sure searches."""
        sure = (_COUNT >= _MANY) & (self._chance >= _SURE) & (pl.col("plain") <= _HARDLY_ANY * _COUNT)
        alone = sure | _OFTEN_ELSEWHERE | (_ELSEWHERE & ~pl.col("everyday"))
        return pl.col("reading") & (self._chance >= _LEAST) & (~single | alone)

    def _tells_another_thing(self, single: pl.Expr) -> pl.Expr:
        """The account may well sell the thing, so the trust in it counts twice."""
        focus = self.wishes.judge.topic.words.focus
        # Those who buy a case for a phone also look at straps for it, or call the case a box.
        related = (pl.col("on_subject") > 0) | pl.col("familiar")
        chance = self._chance * sqrt(self.wishes.trust) * (1 - focus**2 * related)
        enough = pl.when(single).then(_ELSEWHERE & (_COUNT >= _MANY)).otherwise(_WORDED)
        return pl.col("thing") & ~pl.col("akin") & (chance >= _THING) & enough

    def _tells_otherwise(self, single: pl.Expr) -> pl.Expr:
        enough = pl.when(single).then(_OFTEN_ELSEWHERE).otherwise((_COUNT > 1) | (_WORDED & ~pl.col("doubtful")))
        classed = pl.any_horizontal("thing", "ends_in_thing", "describes")
        return ~classed & _ELSEWHERE & (self._chance >= _LEAST) & enough

    def _candidates(self, tokens: Tokens, rows: pl.DataFrame) -> pl.DataFrame:
        """The runs of unwanted searches that hold all the words of the cause, or if off topic any stray word."""
        col, usage, unwanted = pl.col, self.wishes.judge.usage, rows["unwanted"].is_not_null()
        words = self.wishes.judge.topic.words.in_texts(tokens, unwanted)
        words = words.hstack(
            rows.select("unwanted", "cause", "served", "first", "last", free=col("intent") == "free")[words["row"]]
        )
        reading = col("reading") >= 0.6
        main = (
            col("anchored")
            | (col("uses") >= max(_MAIN_WORDS * usage.texts.height, 5))
            | (usage.compounds_with(words["word"]) >= 3)
        )
        # The trade's own word in another language looks far from the trade, and is not.
        plain = (col("meant") | (col("in_dictionary") > 0)) & ~col("foreign") & ~col("model")
        cause = (
            pl.when(cause="intent")
            .then("intent")
            .when(cause="place")
            .then("place")
            .when(cause="off topic")
            .then(col("content") & (reading | (~main & plain)))
            .otherwise(col("index").is_between(col("first"), col("last")))
        )
        words = words.with_columns(is_cause=cause).with_columns(causes=pl.sum("is_cause").over("row"))
        stray = col("is_cause")
        words = words.select(
            *("index", "free", "unwanted", "cause", "causes", "is_cause"),
            # A negative must not begin or end with a small word or a served town, unless that is a part of its cause.
            edge=pl.when(cause="off topic")
            .then(col("number") | col("content") & (col("frequency") < _SMALL) & (col("word").str.len_chars() > 1))
            .otherwise(col("is_cause") | (col("content") & ~col("model"))),
            solid=~col("filler") & ~col("amount") & ~(col("place") & col("served").fill_null(False)),
            number=col("number") | col("model"),
            everyday=((col("frequency") >= _EVERYDAY) & ~col("foreign")) | (col("word").str.len_chars() <= 2),
            reading=stray & reading,
            thing=stray & (col("is_thing") >= 0.3),
            noun=col("is_thing") >= 0.5,
            akin=stray & (col("akin") >= _AKIN),
            familiar=col("meant") & (col("novelty") <= 1 - _AKIN),
            describes=stray & (col("modifies") >= 0.5),
            doubtful=stray & ((col("modifies") >= 0.3) | (col("in_dictionary") == 0)),
            novelty=col("novelty") * stray,
        )
        end = pl.first if usage.account.language.grammar.head_first else pl.last  # where a phrase has its noun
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
                pl.any("solid", "number", "everyday", "reading", "thing", "akin", "familiar", "describes", "doubtful"),
                ends_in_thing=end("noun"),
                ends_in_stray=end("is_cause"),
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
            protected=pl.any_horizontal("converted", "bid_on", "kept", "spared_exactly", col("kind") == "brand"),
            spared="spared",
            nameless=col("name").is_null(),
            off=col("off") * col("name").is_null(),
            plain=(col("off") < _ON_TOPIC) & col("name").is_null(),
            product=col("name").is_null() & self.wishes.judge.topic.names_product,
            on_subject=self.wishes.judge.topic.names_subject,
        )
        runs = tokens.runs(_LONGEST, tokens.table["key"].is_in(beginnings.unique().implode()))
        runs = runs.filter(col("key").is_in(keys.implode()))
        totals = texts[runs["row"]].group_by(runs["key"]).agg(pl.all().sum(), hits=pl.len())
        return totals.with_columns(col("off").round(4))
