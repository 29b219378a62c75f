"""What a word's spelling shows, beside the account's other words: a slip, a variant, or two words run together."""

import numpy as np
import polars as pl
from rapidfuzz import process
from rapidfuzz.distance import OSA

from cobid.core.arrays import scrambled
from cobid.terms.kinds.tokens import Tokens
from cobid.terms.kinds.usage import Usage
from cobid.terms.kinds.words import ORDINARY

_SPELT_RIGHT = 600  # how many of the account's commonest words a rare one may be a misspelling of
_CHUNK = 4096
_LONGEST = 30  # letters in a word that is tried as two


def slips(usage: Usage, tokens: Tokens) -> pl.Series:
    """How like a misspelling of one of the account's commoner ordinary words each word is, from 0 to 1."""
    uses = pl.col("uses")
    known = usage.tokens.vocabulary.with_columns(uses=usage.tokens.by_stem(usage.stems)["uses"])
    right = known.filter(uses >= 3, ~pl.col("number"), ORDINARY | (uses > usage.texts.height / 12))
    right = right.sort("uses", "word", descending=True).head(_SPELT_RIGHT)
    words = tokens.vocabulary.with_columns(uses=tokens.by_stem(usage.stems)["uses"].fill_null(1))
    doubtful = words.filter(pl.col("frequency") < 3, pl.col("in_dictionary") == 0, ~pl.col("number"))
    found = np.zeros(words.height)
    for some in doubtful.iter_slices(_CHUNK):
        pairs = some["word"].to_list(), right["word"].to_list()
        alike = process.cdist(*pairs, scorer=OSA.normalized_similarity, score_cutoff=0.65)
        alike *= right["uses"].to_numpy() >= 3 * some["uses"].to_numpy()[:, None]
        found[some["id"]] = 2 * alike.max(axis=1, initial=0.5) - 1
    return pl.Series(found)


def respelt(usage: Usage, tokens: Tokens) -> pl.Series:
    """For a word in no dictionary, the share of its uses that have other vowels: `jhadu`, `jhadoo` and `jhaadu`.

    A brand has one spelling, and few miss it. A local word that is typed by ear has many.
    """
    sound = pl.col("word").str.head(1) + pl.col("word").str.slice(1).str.replace_all("[aeiouyh]", "")
    unlisted = (pl.col("in_dictionary") == 0) & ~pl.col("model") & (pl.col("word").str.len_chars() > 3)
    known = usage.tokens.vocabulary.with_columns(sound=sound, uses=usage.tokens.uses).filter(unlisted)
    known = known.group_by("sound", "stem").agg(pl.sum("uses"))
    shares = known.group_by("sound").agg(share=(pl.sum("uses") - pl.max("uses")) / (pl.sum("uses") + 2))
    sounds = tokens.vocabulary.select(sound=pl.when(unlisted).then(sound))
    return sounds.join(shares, "sound", "left", maintain_order="left")["share"].fill_null(0)


def as_pairs(words: pl.Series, tokens: Tokens) -> pl.DataFrame:
    """Each `word` that is two words of `tokens` run together, with their `key` as `slot(tokens, (0, 1))` has it."""
    word, cut, known = pl.col("word"), pl.col("cut"), tokens.vocabulary.select("word", "key")
    rows = words.to_frame("word").filter(word.str.len_chars().is_between(4, _LONGEST))
    rows = rows.with_columns(cut=pl.int_ranges(2, word.str.len_chars())).explode("cut")
    rows = rows.join(known, left_on=word.str.head(cut), right_on="word").select("word", "cut", first="key")
    rows = rows.join(known, left_on=word.str.slice(cut), right_on="word")
    return rows.select("word", key=scrambled(rows["first"].to_numpy()) + rows["key"].to_numpy())
