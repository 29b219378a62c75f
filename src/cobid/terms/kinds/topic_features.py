"""The evidence that a search is off topic: how far it is from the anchors, which show what the account sells."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from cobid.core.arrays import Array, Lists, find
from cobid.reports.tables import IN_ACCOUNT
from cobid.terms.kinds.tokens import Tokens
from cobid.terms.kinds.topic_words import TopicWords, best_match
from cobid.terms.kinds.usage import SHOWN, Usage
from cobid.terms.kinds.words import unit

_MOST_ANCHORS = 500
ASIDE = ("jobs", "support", "do-it-yourself")  # the intents that are mostly beside the point of an ad


@dataclass(frozen=True, eq=False)
class Topic:
    usage: Usage

    @cached_property
    def words(self) -> TopicWords:
        return TopicWords(self.usage)

    def features(self, tokens: Tokens) -> pl.DataFrame:
        """A row for each text. Most measures are given as their distance from the account's mean."""
        own, col = self._own_measures, pl.col
        measures = own if tokens is self.usage.tokens else self._measures(tokens)
        means = own.filter(self.usage.texts["searched"]).mean().fill_null(0).row(0, named=True)
        intent = tokens.searches["intent"]
        return measures.select(
            *((col(name) - mean).fill_null(0) for name, mean in means.items() if name != "novelty"),
            col("novelty").fill_null(0),
            # To name no main product says the more, the more of the other searches name one.
            lacks_product=(1 - col("product").fill_null(0)) * means["product"] ** 2,
            **{f"intent_{name}": intent == name for name in (*ASIDE, "research")},
            asks_to_buy=(intent == "buying") & tokens.searches["intent_words"].is_not_null(),
            names_place=tokens.searches["place"].is_not_null(),
        ).cast(pl.Float32)

    @cached_property
    def _own_measures(self) -> pl.DataFrame:
        return self._measures(self.usage.tokens)

    def _measures(self, tokens: Tokens) -> pl.DataFrame:
        col, usage = pl.col, self.usage
        figures = self.words.of(tokens).select("product", "refusal_lift", "novelty", "idf", "company", "headship")
        words = tokens.table.hstack(tokens.by_word(figures.cast(pl.Float32))).select(
            "product",
            pl.when("content").then(col("refusal_lift", "novelty")),
            pl.when("head").then("headship"),
            col("idf", "company") * col("content"),
            head_novelty=pl.when("head").then("novelty"),
            content="content",
            size=1,
        )
        summed = "idf", "company", "content", "size"
        found = pl.DataFrame([tokens.over_texts(np.add if one.name in summed else np.fmax, one) for one in words])
        found = found.with_columns((col("idf", "company") / col("content")).fill_nan(None), col("size").log())
        vectors = self._own_vectors if tokens is usage.tokens else self._vectors(tokens)
        known = usage.beside(tokens, self._in_groups)
        return (
            found.drop("content")
            .with_columns(
                known["like_group"],
                like_anchor=pl.when(_has_meaning(vectors)).then(
                    best_match(vectors, self._own_vectors[self._anchor_rows])
                ),
                holds_anchor=self._held_anchors(tokens),
            )
            .cast(pl.Float32)
        )

    def _vectors(self, tokens: Tokens) -> Array:
        """Each text's weighted mean of word vectors, of length 1."""
        weights = (self.words.of(tokens)["idf"] + 1).sqrt().gather(tokens.table["id"]) * tokens.table["content"]
        return unit(tokens.bags(weights.to_numpy()) @ tokens.word_vectors)

    @cached_property
    def _own_vectors(self) -> Array:
        return self._vectors(self.usage.tokens)

    @cached_property
    def _anchor_rows(self) -> Array:
        weights = self.usage.anchors * self.usage.texts.select(SHOWN).to_series().to_numpy()
        weights = weights if np.count_nonzero(weights) >= 20 else self.usage.anchors
        return np.argsort(-weights, kind="stable")[: min(_MOST_ANCHORS, np.count_nonzero(weights))]

    def _held_anchors(self, tokens: Tokens) -> Array:
        """The largest share of one anchor's words that each text holds. To hold a whole one is to narrow it."""
        from scipy.sparse import csr_array

        own = self.usage.tokens
        chosen = pl.zeros(len(own.texts), pl.Boolean, eager=True).scatter(self._anchor_rows, True)
        anchors = self.words.in_texts(own, chosen).filter("content").unique(["row", "key"], maintain_order=True)
        weight, keys = (pl.col("idf") + 1).sqrt(), anchors["key"].unique().sort().to_numpy()
        anchors = anchors.with_columns(share=weight / (weight.sum().over("row") + 1), place=pl.col("row").rle_id())
        shares = np.zeros((len(self._anchor_rows), len(keys)), np.float32)
        shares[anchors["place"], find(keys, anchors["key"].to_numpy())] = anchors["share"]
        column = find(keys, tokens.vocabulary["key"].to_numpy())[tokens.table["id"]]
        wanted = (column >= 0) & tokens.table["content"].to_numpy()
        held = Lists.from_pairs(tokens.table["row"].to_numpy()[wanted], column[wanted], len(tokens.texts))
        entries = np.ones(len(held.items), np.float32), held.items, held.starts
        return best_match(csr_array(entries, (len(held), len(keys))), shares)

    @cached_property
    def _in_groups(self) -> pl.DataFrame:
        """How like each search is to the rest of an ad group in which it was seen."""
        usage, vectors = self.usage, self._own_vectors
        numbered = usage.texts.select("text").with_row_index("row").filter(_has_meaning(vectors))
        seen = usage.account.searches.select(*IN_ACCOUNT, text="query").join(numbered, "text")
        seen = seen.group_by(IN_ACCOUNT).agg(pl.col("row").unique().sort()).sort(IN_ACCOUNT)["row"]
        like = np.full(len(vectors), np.nan, np.float32)
        for rows in (group.to_numpy() for group in seen):
            # The rest of the group is its total less the search's own part, and the search's vector has length 1.
            weight, members = (usage.anchors[rows] + 0.05).astype(np.float32), vectors[rows]
            total = weight @ members + 0.5 * usage.centre
            along = members @ total.astype(np.float32)
            length = np.sqrt(np.maximum(total @ total - 2 * weight * along + weight**2, 1e-9))
            like[rows] = np.fmax(like[rows], (along - weight) / length)
        return pl.DataFrame({"like_group": like}, nan_to_null=True)

    def reasons(self, tokens: Tokens, chosen: pl.Series) -> pl.Series:
        """What speaks for each of the `chosen` texts being off topic, as a clause."""
        col = pl.col
        words = self.words.in_texts(tokens, chosen).with_columns(pl.max("product").over("row"))
        strange = words.filter("content", ~col("anchored"), ~col("model"), col("novelty") >= 0.3)
        strange = strange.sort("novelty", "at", descending=True).unique("row", keep="first").select("row", "word")
        found = words.select("row", "product").unique().join(strange, "row", "left")
        lacks = (col("product") < 0.3) & (pl.lit(self._own_measures["product"]).mean() > 0.5)
        return (
            tokens.searches.with_columns(*tokens.by_text(found))
            .select(
                pl.coalesce(
                    pl.when(col("intent").is_in(ASIDE)).then(
                        pl.format("has the intent {} ({})", "intent", "intent_words")
                    ),
                    pl.when(lacks).then(pl.lit(f"names none of your main products, such as {self.words.main_product}")),
                    pl.format("holds {}, which is in none of your keywords or best searches", "word"),
                    pl.lit("is unlike your keywords and best searches"),
                )
            )
            .to_series()
        )


def _has_meaning(vectors: Array) -> pl.Series:
    return pl.Series(np.einsum("ij,ij->i", vectors, vectors) > 0)
