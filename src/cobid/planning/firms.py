"""Which phrases look for another firm, or for another maker's product."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np
import polars as pl

from cobid.options.profile import Profile
from cobid.planning.embeddings import embeddings
from cobid.terms.kinds.wanted import classes
from cobid.text import Language, normalise
from cobid.text.mentions import mentions
from cobid.text.tokenise import words, words_all

_LEADING = 0.6  # the share of its phrases that a maker's name opens, at least
_GOES_WITH = 0.02  # the share in which it follows `for`, from which it is what the product goes with
_FOR = ["for", "für", "voor", "pour", "para", "per"]
_COMMON = 3, 8  # the uses from which a word may be one of the trade's: in a short file, and in a long one
# Kinds of word that open a phrase as a name does, and that a dictionary may lack. The model finds the others.
_DESCRIBING = "christmas halloween womens mens bohemian rustic beach waterproof wireless plastic"
_ALIKE = 0.6


def other_firms(rows: pl.DataFrame, said: Sequence[str], profile: Profile, language: Language) -> pl.Series:
    """The firm that each row of `keyword, place_words, firm, kept, left_out` names, unless the user named it too.

    `firm` is what `terms` takes for one. That misses a maker that few phrases name, and may take a word of the trade
    for a name, so the word's place in the files' phrases counts too: a maker's name comes first.
    """
    own = [*said, *map(normalise, (*profile.brand, *profile.sells, *profile.generic))]
    spelt = [word for text in map(words, own) for word in (*text, *map("".join, pairwise(text)))]  # `pullup` too
    stems, uses = set(map(language.stem, spelt)), _uses(rows["keyword"])
    asked = rows.filter(pl.col("left_out").is_null())
    uses = uses.filter(pl.col("word").is_in(words_all(asked["keyword"]).explode().implode()))
    uses = uses.filter(pl.Series([language.stem(word) not in stems for word in uses["word"]], dtype=pl.Boolean))
    leading = uses.filter(pl.col("first") >= _LEADING, pl.col("after_for") < _GOES_WITH)["word"]
    seldom = uses.filter(pl.col("uses") < np.clip(rows.height / 150, *_COMMON))["word"]
    names, makers = {*leading, *seldom}, _makers(leading, language)

    def named(text: str, place: str | None, firm: str | None) -> str | None:
        if firm and not names.isdisjoint(words(firm)):
            return firm
        return next((word for word in words(text) if word in makers and word not in words(place or "")), None)

    found = {row[0]: named(*row) for row in asked.select("keyword", "place_words", "firm").iter_rows()}
    firm = pl.col("keyword").replace_strict(found, default=None, return_dtype=pl.String)
    listed = pl.lit(pl.Series(mentions(rows["keyword"], profile.rivals, language)))
    wanted = pl.col("kept") | ("rival" in classes(profile.keep))
    return rows.select(pl.when(~wanted).then(pl.coalesce(pl.when(listed).then("firm"), firm))).to_series()


def _uses(texts: pl.Series) -> pl.DataFrame:
    """Each `word` with its `uses`, and the shares of those in which it comes `first` and `after_for`."""
    every = pl.col("word")
    rows = words_all(texts).to_frame("word").with_row_index().with_columns(alone=every.list.len() == 1).explode("word")
    rows = rows.with_columns(first=pl.col("index").is_first_distinct())
    rows = rows.with_columns(after_for=every.shift().is_in(_FOR).fill_null(False) & ~pl.col("first"))
    shares = pl.col("first", "after_for").filter(~pl.col("alone")).mean().fill_null(0)
    return rows.drop_nulls("word").group_by("word").agg(shares, uses=pl.len()).sort("word")


def _makers(leading: pl.Series, language: Language) -> set[str]:
    """Those of the words that are in no dictionary, and name no style, occasion, audience or material."""
    if not language.in_dictionary(pl.Series(sorted(language.stop_words), dtype=pl.String)).any():
        return set()  # the language has no dictionary
    odd = leading.filter(leading.str.contains(r"^\p{L}[\p{L}\d]{2,}$") & ~language.in_dictionary(leading))
    odd = odd.filter((language.compounds(odd).list.len() == 1) & ~odd.is_in(list(language.stop_words)))
    if odd.is_empty():
        return set()
    vectors = embeddings(pl.concat([odd, pl.Series(_DESCRIBING.split())]), language, "Reading names")
    these, describing = np.split(vectors, [len(odd)])
    return set(odd.filter((these @ describing.T).max(axis=1) < _ALIKE))
