"""Phrases as lists of word stems, and stems as lists of character n-grams."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from cobid.core.arrays import Array, Lists
from cobid.core.parts import Part

GRAM_BUCKETS = 1 << 18
MOST_WORDS = 64  # of one phrase; longer texts are cut into phrases first


@dataclass(frozen=True)
class Phrases(Part):
    words: Lists  # each phrase's words in order; an id is a row of the fields below
    stem: Array  # each word's id in the vocabulary; a negative hash for a word that is not there
    grams: Lists
    idf: Array
    has_digit: Array
    square: Array  # the summed weights of each word's grams, which is its squared norm


def grams_of(stems: Sequence[str]) -> tuple[Lists, Array]:
    """The hashed 3- and 4-grams of each stem, padded with spaces, and whether it has a digit."""
    padded = [f" {stem[:40]} " for stem in stems]
    letters = np.frombuffer("".join(padded).encode("utf-32-le"), np.uint32).astype(np.uint64)
    word = np.arange(len(padded)).repeat([len(stem) for stem in padded])
    code, owners, grams = np.zeros(len(letters), np.uint64), [], []
    for last in range(4):  # the gram from each letter on grows by one
        code = (code[: max(len(letters) - last, 0)] + letters[last:]) * np.uint64(0x9E3779B97F4A7C15)
        if last >= 2:
            whole = word[: len(code)] == word[last:]
            owners.append(word[last:][whole])
            grams.append((code[whole] >> np.uint64(40)).astype(np.int32) % GRAM_BUCKETS)
    has_digit = np.bincount(word[(letters >= ord("0")) & (letters <= ord("9"))], minlength=len(padded)) > 0
    return Lists.from_pairs(np.concatenate(owners), np.concatenate(grams), len(padded)), has_digit


def squares_of(grams: Lists, gram_weight: Array) -> Array:
    return np.bincount(grams.rows(), gram_weight[grams.items], len(grams)).astype(np.float32)
