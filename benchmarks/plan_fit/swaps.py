"""Made-up phrases that do not fit: those that do, with their telling word swapped for another of its kind.

The sentence model finds `french classes` very like `spanish classes`, and the labels alone have too few such pairs.
"""

from collections import Counter
from functools import cache

import numpy as np
import polars as pl
from wordfreq import top_n_list

from cobid.terms.kinds.words import unpacked, word_facts

TELLING = 0.4  # the share of a business's fitting phrases that must have the word
NEIGHBOURS = slice(3, 25)  # the very nearest words are often synonyms


@cache
def common_words(language):
    words = pl.Series(top_n_list(language.code, 25_000)[200:])
    words = words.filter(words.str.contains(r"^\p{L}{3,}$"))
    return words, unpacked(word_facts(words, language)["vector"])


@cache
def neighbours(word, language):
    words, vectors = common_words(language)
    own = unpacked(word_facts(pl.Series([word]), language)["vector"])[0]
    return words[np.argsort(-vectors @ own)[NEIGHBOURS]].to_list() if own.any() else []


def swapped(trade, letter, draw, count):
    stem, passage = trade.language.stem, trade.passages[letter]
    rows = zip(trade.phrases, trade.fits, trade.firms, strict=True)
    fitting = [phrase for phrase, fits, firm in rows if letter in fits and not any(firm)]
    uses = Counter(one for phrase in fitting for one in set(map(stem, phrase)))
    said = {stem(word) for word in passage if word not in trade.language.stop_words}
    found = []
    for phrase in fitting:
        telling = [word for word in phrase if stem(word) in said and uses[stem(word)] >= max(TELLING * len(fitting), 3)]
        for word in telling:
            others = [one for one in neighbours(word, trade.language) if stem(one) not in said and not uses[stem(one)]]
            for other in draw.sample(others, min(len(others), 2)):
                found.append(tuple(other if one == word else one for one in phrase))
    return draw.sample(found, min(len(found), count))
