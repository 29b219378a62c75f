"""What each word says of whether a search is on the account's topic."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import polars as pl

from cobid.core.arrays import Array
from cobid.terms.kinds.tokens import Tokens
from cobid.terms.kinds.usage import Usage
from cobid.terms.kinds.words import CLASSES

_MOST_WORDS, _CHUNK = 1000, 512
_SHORTEST_PART = 4  # letters in a stem that is looked for inside compounds
_ASKS = "thing", "information", "shopping"  # the classes of word that say what is asked for
# The chance that a word only narrows that down, as a colour, a material, a style or a name does.
_MODIFIES = pl.sum_horizontal(f"is_{name}" for name in CLASSES if name not in _ASKS).clip(0, 1)


@dataclass(frozen=True, eq=False)
class TopicWords:
    usage: Usage

    @cached_property
    def stems(self) -> pl.DataFrame:
        """The figures of each `stem`.

        `product` is 1 for the commonest head noun of the anchors, and `headship` is how often the word is their head.
        `refusal_lift` is the log of how many more of its searches the advertiser excluded than of others.
        """
        usage, col = self.usage, pl.col
        product = col("anchor_head") ** 2 / col("anchor").clip(1)
        return usage.stems.select(
            *("stem", "uses", "anchor"),
            product=(product / product.max().clip(1e-9)).sqrt().round(6),
            anchored=col("anchor") >= 1,
            idf=((usage.texts.height + 1) / col("uses")).log(),
            headship=col("anchor_head") / (col("anchor") + 1),
            refusal_lift=((col("refused") + 1) / (col("uses") * pl.sum("refused") / pl.sum("uses") + 1)).log(),
        )

    def of(self, tokens: Tokens) -> pl.DataFrame:
        """For each word of the vocabulary, the figures of `stems`, and these.

        `novelty` is how far its meaning is from the anchors'. A word that few anchors have either `describes` what is
        wanted, or is `strange`: it asks for something else.
        """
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
        facts = "stem", "frequency", "in_dictionary", "foreign", *(f"is_{name}" for name in _ASKS)
        known = tokens.vocabulary.select(*facts, modifies=_MODIFIES, meant=col("vector").is_not_null())
        known = known.with_columns(*tokens.by_stem(self.stems), in_compound=False)
        rarest = np.log(self.usage.texts.height + 1)
        known = known.with_columns(col("idf").fill_null(rarest), col("anchored").fill_null(False)).fill_null(0)
        sold = self._anchored.sort("uses", "id", descending=True).head(_MOST_WORDS)
        if self.usage.account.language.grammar.joints:
            known = self._with_parts(known, sold)
        nearest = pl.Series(best_match(vectors, own[sold["id"].to_numpy()]))
        known = known.with_columns(novelty=(col("meant") & ~col("anchored")) * (1 - nearest))
        # The anchors of other texts than the one in hand, which has about the mean.
        unsupported = 1 / (1 + col("anchor") * (1 - 1 / col("uses").clip(1)) / 2) * ~col("in_compound")
        harmless, ordinary = col("modifies") + col("is_shopping"), col("in_dictionary") * ~col("foreign")
        strange = unsupported * (1 - harmless).clip(0) * ordinary
        return known.with_columns(strange=strange, describes=unsupported * harmless).drop("stem")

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
            in_compound=pl.col("part").is_not_null() | within,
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


def best_match(rows: Array, others: Array) -> Array:
    """For each of the `rows`, its largest dot product with one of `others`, and at least 0."""
    starts = range(0, rows.shape[0], _CHUNK)
    found = [(rows[start : start + _CHUNK] @ others.T).max(axis=1, initial=0) for start in starts]
    return np.concatenate([np.zeros(0, np.float32), *found])
