"""The spelling that is shown, and the key by which phrases are compared."""

import re
import unicodedata

import polars as pl

from cobid.text.series import apply_where

_INVISIBLE = re.compile("[\x00-\x08\x0e-\x1b\x7f-\x84\x86-\x9f\xad\u200b\u200e\u200f\u202a-\u202e\u2060\ufeff]")
_MODIFIER = re.compile(r"(?<!\S)\++(?=[^\s+])")
_WRAPPED = re.compile(r'\[([^\[\]]*)\]|"(.*)"|“(.*)”')
_UNTIDY = r'[^ -~]|[A-Z]|^[ "\[+]|  | \+| $'


def normalise(text: str) -> str:
    """NFKC, lower case, single spaces, plain apostrophes, no match-type syntax: `[x]`, `"x"` and `+x` are `x`."""
    text = unicodedata.normalize("NFKC", unicodedata.normalize("NFKC", _INVISIBLE.sub("", text)).lower())
    text = text.replace("i\u0307", "i")  # İ in lower case
    text = _MODIFIER.sub("", " ".join(text.replace("’", "'").split()))
    if (wrapped := _WRAPPED.fullmatch(text)) and '" "' not in text:
        return normalise(wrapped[wrapped.lastindex or 0].strip('"'))
    return text


def normalise_all(texts: pl.Series) -> pl.Series:
    return apply_where(texts, _UNTIDY, normalise)


def fold(text: str) -> str:
    """The key of a normalised phrase. `größe` and `grösse` share one, and each is still shown as written."""
    return text.casefold()


def fold_all(texts: pl.Series) -> pl.Series:
    return apply_where(texts, r"\p{Changes_When_Casefolded}", fold)
