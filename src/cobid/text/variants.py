"""Close variants: phrases that an ad platform would match to one keyword."""

import re
import threading
import unicodedata
from collections.abc import Sequence
from functools import lru_cache

import polars as pl
import Stemmer

from cobid.text.tokenise import words

FILLER = frozenset({"a", "an", "the", "for", "of", "in", "on", "and", "with", "to", "s"})
_IGNORED = FILLER | {"my", "your", "our"}
_ACCENT = re.compile("(?<=[a-z])[\u0300-\u036f]+")
_stemmer = Stemmer.Stemmer("english", 0)
_stemming = threading.Lock()  # a Stemmer keeps state between calls


@lru_cache(maxsize=1 << 18)
def stem(word: str) -> str:
    """A word without its accents and its plural or other ending."""
    if not word.isascii():
        word = unicodedata.normalize("NFC", _ACCENT.sub("", unicodedata.normalize("NFD", word)))
    with _stemming:
        root: str = _stemmer.stemWord(word)
    return root.removesuffix("s") if len(root) > 2 else root


def variant_key(text: str) -> str:
    """The same for normalised phrases that differ only in endings, accents, filler words or word order.

    Order stays where it carries the meaning: between numbers, and around "to" and "from".
    """
    return key_of_words(words(text)) or text


def key_of_words(found: Sequence[str]) -> str:
    directed = "from" in found or ("to" in found[1:-1] and "how" not in found)
    sides: list[list[str]] = [[]]
    for i, word in enumerate(found, 1):
        if directed and word in ("to", "from"):
            sides.append([word])
        # At the end of a phrase a filler word is a name: "vitamin a", "model s".
        elif word not in _IGNORED or i == len(found):
            sides[-1].append(stem(word))
    return " | ".join(" ".join(sorted(side, key=lambda root: "" if root[0].isdigit() else root)) for side in sides)


def variant_keys(texts: pl.Series) -> pl.Series:
    distinct = texts.drop_nulls().unique()
    keys = pl.Series([variant_key(text) for text in distinct.to_list()], dtype=pl.String)
    return texts.replace_strict(distinct, keys, default=None, return_dtype=pl.String)
