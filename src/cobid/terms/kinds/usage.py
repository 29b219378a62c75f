"""How one account's searches use each word, and which of its searches show what it sells."""

import re
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from cobid.account.account import Account
from cobid.core.arrays import Array
from cobid.platforms.limits import is_asin
from cobid.reports.tables import IN_ACCOUNT
from cobid.terms.kinds.tokens import Tokens, beside, in_text, so_far
from cobid.terms.kinds.words import ORDINARY, unit
from cobid.text import normalise, normalise_all

SHOWN = pl.any_horizontal("bid_on", "converted", "sold", "heading")  # of `Usage.texts`: the account wants it
_CLICK, _ENOUGH = 0.25, 200  # the weight of a click where a keyword has 1, and how much describes an account


@dataclass(frozen=True, eq=False)
class Usage:
    account: Account

    @cached_property
    def texts(self) -> pl.DataFrame:
        """Each distinct search, keyword and phrase of `sells`, in order of `text`, with its figures and these flags.

        `searched`. `bid_on`: it is or was a keyword, or was accepted as one. `converted`. `sold`: the profile says so.
        `heading`: it is an ad group's name. `refused`: the advertiser excluded it wherever it was seen.
        """
        account, decided = self.account, self.account.memory.decided.filter(verdict="accepted")
        searches = account.searches.filter(~account.terms["asin"], ~account.is_seldom)
        refused = (searches["status"] == "excluded") | account.blocking(
            searches.select(*IN_ACCOUNT, text="query")
        ).is_not_null()
        figures = (
            searches.with_columns(refused=refused)
            .group_by(text="query")
            .agg(
                pl.col("volume", "clicks", "conversions").sum().round(6),
                searched=True,
                refused=pl.col("refused").fill_null(False).all(),
            )
        )
        sold = [normalise(part) for phrase in account.profile.sells for part in re.split(r"[,;.] ", phrase)]
        headings = normalise_all(account.groups["ad_group"].drop_nulls().str.replace_all(r"[\W_]+", " "))
        flagged = {
            "bid_on": [account.all_keywords["text"], decided.filter(kind="keyword")["text"]],
            "converted": [account.converted["text"]],
            "refused": [decided.filter(kind="negative")["text"]],
            "heading": [headings.filter(~headings.str.contains(r"^ad ?group( \d+)?$"))],
            "sold": [pl.Series(sold, dtype=pl.String)],
        }
        lists = {flag: pl.concat(texts).unique() for flag, texts in flagged.items()}
        others = pl.concat(lists.values()).unique()
        rows = pl.concat([figures, others.to_frame("text").join(figures, "text", "anti")], how="diagonal")
        rows = rows.sort("text", multithreaded=False)  # which takes half the processor time
        flags = {flag: pl.col("text").is_in(texts.implode()) for flag, texts in lists.items()}
        rows = rows.with_columns(**flags | {"refused": flags["refused"] | pl.col("refused")})
        rows = rows.filter(~is_asin(rows["text"], account.platform))
        return rows.with_columns(pl.col(pl.Boolean).fill_null(False), pl.col(pl.Float64).fill_null(0))

    @cached_property
    def tokens(self) -> Tokens:
        return Tokens(self.account, self.texts["text"])

    def beside(self, tokens: Tokens, rows: pl.DataFrame) -> pl.DataFrame:
        """`rows`, one for each of `texts`, with a row for each text of `tokens`. It is null where that text is new."""
        if tokens is self.tokens:
            return rows
        asked = tokens.texts.to_frame("text")
        return asked.join(rows.with_columns(self.texts["text"]), "text", "left", maintain_order="left")

    @cached_property
    def evidence(self) -> pl.Series:
        """How far each of `texts` shows what the account sells: 1 for a keyword, more for a best seller."""
        col = pl.col
        converted = col("converted") * (1 + col("conversions")).log(2).clip(1)
        clicked = _CLICK * (1 + col("clicks")).log(2) * ~col("refused")
        return self.texts.select((col("bid_on") | col("heading")) + converted + 3 * col("sold") + clicked).to_series()

    @cached_property
    def anchors(self) -> Array:
        """`evidence`. Where there is little, what is shown often must stand in."""
        lacking = max(1 - float(self.evidence.sum()) / _ENOUGH, 0)
        shown = _CLICK / 3 * (1 + self.texts["volume"]).log(2) * ~self.texts["refused"]
        return (self.evidence + lacking * shown).to_numpy()

    @cached_property
    def habits(self) -> pl.DataFrame:
        """Each of `HABITS`, for each row of `tokens.table`."""
        return self.tokens.table.select(**HABITS)

    @cached_property
    def stems(self) -> pl.DataFrame:
        """For each `stem`, sums over its uses: their count, each of `HABITS`, and the figures of their texts."""
        tokens, habits = self.tokens, self.habits
        texts = self.texts.select("volume", "clicks", "conversions", "bid_on", "converted", "refused")
        texts = texts.with_columns(anchor=self.anchors, uses=1)
        ids, size = tokens.table["id"], tokens.vocabulary.height
        by_word = pl.DataFrame(tokens.bags().T @ texts.cast(pl.Float64).to_numpy(), texts.columns, orient="row")
        by_word = by_word.with_columns(
            **{flag.name: np.bincount(ids.filter(flag), minlength=size).astype(float) for flag in habits},
            anchor_head=tokens.bags(habits["as_head"].to_numpy()).T @ self.anchors,
            forms=1,
        )
        return by_word.group_by(tokens.vocabulary["stem"]).agg(pl.all().sum().round(6)).sort("stem")

    def compounds_with(self, words: pl.Series) -> pl.Series:
        """How many of the account's ordinary words begin or end with each word, in a language that joins words up."""
        if not self.account.language.grammar.joints:
            return pl.zeros(len(words), pl.UInt32, eager=True)
        word, cut = pl.col("word"), pl.col("cut")
        known = (
            self.tokens.vocabulary.filter(ORDINARY)
            .select(word, cut=pl.int_ranges(3, word.str.len_chars().cast(pl.Int64) - 2))
            .explode("cut")
        )
        parts = (
            known.select(word=pl.concat_list(word.str.head(cut), word.str.tail(cut)))
            .explode("word")
            .group_by("word")
            .len()
        )
        return words.to_frame("word").join(parts, "word", "left", maintain_order="left")["len"].fill_null(0)

    @cached_property
    def core(self) -> pl.DataFrame:
        """The account's main ordinary words, the most used first: their `id` in the vocabulary and their `uses`."""
        words = self.tokens.vocabulary.with_columns(uses=self.tokens.sums(self.tokens.table["content"]))
        words = words.filter(ORDINARY, pl.col("vector").is_not_null(), pl.col("uses") > 0)
        return words.sort("uses", "id", descending=[True, False]).head(100).select("id", "stem", "uses")

    @cached_property
    def main_stems(self) -> list[str]:
        """Those of the commonest words of `core`, and of any word that a tenth of the texts have."""
        filling = self.stems.filter(pl.col("uses") > max(self.texts.height / 10, 5), pl.col("as_head") > 0)["stem"]
        return sorted({*self.core["stem"].head(30), *filling})

    @cached_property
    def centre(self) -> Array:
        """The direction in which the account's words point."""
        return unit(np.sqrt(self.core["uses"].to_numpy()) @ self.tokens.word_vectors[self.core["id"].to_numpy()])


def _in_text(role: str) -> pl.Expr:
    return in_text(pl.col(role)) > 0


def _next(role: str, step: int = 1) -> pl.Expr:
    return beside(pl.col(role), step).fill_null(False)


# What may be true of one use of a word. A firm's name leads its searches, a device is followed by a model number.
HABITS = {
    "first": pl.col("at") == 0,
    "last": pl.col("at") == pl.col("size") - 1,
    "alone": pl.col("size") == 1,
    "short": pl.col("size") <= 3,
    "as_head": pl.col("head"),
    "in_place": pl.col("place"),
    "after_purpose": _next("purpose", -1),
    "in_purpose": so_far(pl.col("purpose")) > 0,
    "after_link": _next("link", -1) | _next("filler", -1) & ~_next("purpose", -1),
    "after_number": _next("number", -1),
    "before_number": _next("number") | _next("model"),
    "before_link": _next("link") | _next("purpose"),
    "before_place": _next("place"),
    "with_legal": _in_text("legal"),
    "with_firm": _in_text("firm"),
    "with_opinion": _in_text("opinion"),
    "with_place": _in_text("place"),
    "with_intent": _in_text("intent"),
}
