"""When two phrases are the same, what their words are, and when they are close variants.

Each rule is one function of one string. Its twin for a Series calls it on the strings that need it.
"""

from cobid.text.normalise import fold, fold_all, normalise, normalise_all
from cobid.text.tokenise import words, words_all
from cobid.text.variants import FILLER, stem, variant_key, variant_keys

__all__ = [
    "FILLER",
    "fold",
    "fold_all",
    "normalise",
    "normalise_all",
    "stem",
    "variant_key",
    "variant_keys",
    "words",
    "words_all",
]
