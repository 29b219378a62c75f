"""What each word says of whether a search is on the account's topic."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np
import polars as pl

from cobid.core.arrays import Array
from cobid.terms.kinds.tokens import Tokens
from cobid.terms.kinds.usage import Usage

_MOST_WORDS, _CHUNK = 1000, 512
_SHORTEST_PART = 4  # letters in a stem that is looked for inside compounds


@dataclass(frozen=True, eq=False)
class TopicWords:
    usage: Usage

    @cached_property
    def stems(self) -> pl.DataFrame:
        """The figures of each `stem`.

        `product` is 1 for the commonest head noun of the anchors, and `headship` is how often the word is their head.
        `company` is how far above the usual the searches with this word name a product. `refusal_lift` is the log of
        how many more of them the advertiser excluded than of others.
        """
        usage, col = self.usage, pl.col
        product = col("anchor_head") ** 2 / col("anchor").clip(1)
        stems = usage.stems.with_columns(product=(product / product.max().clip(1e-9)).sqrt().round(6))
        tokens = usage.tokens
        product_of = tokens.by_word(tokens.by_stem(stems.select("stem", "product")))["product"]
        best = tokens.over_texts(np.fmax, product_of).fill_null(0).cast(pl.Float64)
        company = tokens.vocabulary.select("stem", company=tokens.bags().T @ best.to_numpy())
        company = company.group_by("stem").agg(pl.sum("company").round(6))
        usual = col("company").sum() / col("uses").sum()
        return stems.join(company, "stem", maintain_order="left").select(
            "stem",
            "product",
            "uses",
            "clicked",
            anchored=col("anchor") >= 1,
            idf=((usage.texts.height + 1) / col("uses")).log(),
            headship=col("anchor_head") / (col("anchor") + 1),
            company=(col("company") + usual) / (col("uses") + 1) - usual,
            refusal_lift=((col("refused") + 1) / (col("uses") * pl.sum("refused") / pl.sum("uses") + 1)).log(),
        )

    def of(self, tokens: Tokens) -> pl.DataFrame:
        """For each word of the vocabulary, the figures of `stems`, and `novelty`: how far it is from the anchors'."""
        return self._own if tokens is self.usage.tokens else self._read(tokens)

    def in_texts(self, tokens: Tokens, chosen: pl.Series) -> pl.DataFrame:
        """The rows of `tokens.table` for the `chosen` texts, each with its `index` there and its word's figures."""
        rows = tokens.table.with_row_index("index").filter(chosen.gather(tokens.table["row"]))
        return rows.hstack(self.of(tokens)[rows["id"]])

    @cached_property
    def _own(self) -> pl.DataFrame:
        return self._read(self.usage.tokens)

    def _read(self, tokens: Tokens) -> pl.DataFrame:
        col, vectors, own = pl.col, tokens.word_vectors, self.usage.tokens.word_vectors
        known = tokens.vocabulary.select(
            "stem", "like_modifier", "frequency", "in_dictionary", meant=col("vector").is_not_null()
        )
        known = known.with_columns(*tokens.by_stem(self.stems))
        known = known.with_columns(
            col("idf").fill_null(np.log(self.usage.texts.height + 1)), col("anchored").fill_null(False)
        ).fill_null(0)
        sold = self._anchored.sort("uses", "id", descending=True).head(_MOST_WORDS)
        if self.usage.account.language.grammar.joints:
            known = self._with_parts(known, sold)
        nearest = pl.Series(best_match(vectors, own[sold["id"].to_numpy()]))
        known = known.with_columns(novelty=(col("meant") & ~col("anchored")) * (1 - nearest))
        return known.drop("stem")

    def _with_parts(self, known: pl.DataFrame, sold: pl.DataFrame) -> pl.DataFrame:
        """`balkongeländer` counts as a word of the anchors if `geländer` is one, and the other way round."""
        parts = sold.filter(pl.col("stem").str.len_chars() >= _SHORTEST_PART).unique("stem").select("stem", "product")
        if parts.is_empty():
            return known
        held = known.with_row_index().select(
            "index", pl.col("stem").str.extract_many(parts["stem"].to_list(), overlapping=True)
        )
        found = held.explode("stem").join(parts, "stem").group_by("index").agg(part=pl.max("product"))
        within = pl.lit(" ".join(parts["stem"])).str.contains(pl.col("stem"), literal=True) & (
            pl.col("stem").str.len_chars() >= _SHORTEST_PART
        )
        known = known.with_row_index().join(found, "index", "left", maintain_order="left")
        return known.with_columns(
            product=pl.max_horizontal("product", "part"),
            anchored=pl.col("anchored") | pl.col("part").is_not_null() | within,
        ).drop("index", "part")

    @cached_property
    def _anchored(self) -> pl.DataFrame:
        words = self.usage.tokens.vocabulary.filter(~pl.col("filler"), ~pl.col("number")).select("id", "word", "stem")
        return words.join(self.stems.filter("anchored"), "stem")

    @cached_property
    def main_product(self) -> str | None:
        first = self._anchored.sort(-pl.col("product") * pl.col("uses"), "word")["word"]
        return first[0] if len(first) else None


def best_match(rows: Any, others: Array) -> Array:
    """For each of the dense or sparse `rows`, its largest dot product with one of `others`, and at least 0."""
    starts = range(0, rows.shape[0], _CHUNK)
    found = [(rows[start : start + _CHUNK] @ others.T).max(axis=1, initial=0) for start in starts]
    return np.concatenate([np.zeros(0, np.float32), *found])
