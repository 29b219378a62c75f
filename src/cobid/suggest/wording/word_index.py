"""An inverted index of words and character n-grams, to find the terms that are written like an ad's keywords."""

from dataclasses import dataclass

import numpy as np

from cobid.cobidding.top import sparse_product
from cobid.core.arrays import Array, Lists, Matrix, pack
from cobid.core.parts import Part
from cobid.core.progress import task
from cobid.core.threads import spans, thread_map
from cobid.suggest.wording.phrases import GRAM_BUCKETS, Phrases
from cobid.suggest.wording.vocabulary import Vocabulary

_NEAR_SPELLINGS = 4
_LEAST_SPELLING_COSINE = 0.4
_POSTINGS_PER_TERM = 40  # how many are looked at for each term that is asked for


@dataclass(frozen=True)
class WordIndex(Part):
    postings: Matrix  # the terms that hold each stem, likeliest keyword first, with 1 / the norm of their idf vectors
    gram_postings: Matrix  # the stems that hold each gram, commonest first, with its weight in their unit vectors
    spellings: Matrix  # the stems spelt most like each, itself included: `waterprof` has `waterproof`

    @classmethod
    def fit(cls, vocabulary: Vocabulary, popularity: Array) -> "WordIndex":
        """`popularity` decides which terms are looked at when a word is in too many to look at all."""
        with task("Indexing words"):
            words, grams, gram_weight = vocabulary.phrases.words, vocabulary.phrases.grams, vocabulary.gram_weight
            square = np.bincount(words.rows(), vocabulary.phrases.idf[words.items] ** 2, len(words))
            inverse_norm = (1 / np.sqrt(np.maximum(square, 1e-6))).astype(np.float32)
            by_word = _transpose_by(words, -popularity * inverse_norm, len(grams))
            postings = Matrix(by_word.starts, by_word.items, inverse_norm[by_word.items])
            by_gram = _transpose_by(grams, -np.bincount(words.items, minlength=len(grams)), GRAM_BUCKETS)
            scale = vocabulary.phrases.square**-0.5
            gram_postings = Matrix(by_gram.starts, by_gram.items, gram_weight[by_gram.rows()] * scale[by_gram.items])

            def near(span: tuple[int, int]) -> tuple[Array, Array, Array]:
                own = np.arange(*span)
                found = _near_spellings(vocabulary.phrases, own, gram_postings, len(grams), known=True)
                return found.sizes(), found.items, found.values

            return cls(postings, gram_postings, Matrix.stack(thread_map(near, spans(len(grams), 4096))))

    def nearest(
        self, vocabulary: Vocabulary, phrases: Phrases, ads: Lists, top: int, without: Lists | None = None
    ) -> Matrix:
        """For each ad, the `top` terms nearest to the centroid of its phrases by words and spellings, in order."""
        seed_words = phrases.words.take(ads.items)
        seed = seed_words.rows()
        idf = phrases.idf[seed_words.items]
        weight = idf / np.sqrt(np.bincount(seed, idf**2)[seed])
        keys, which = np.unique(pack(ads.rows()[seed], seed_words.items), return_inverse=True)
        ad, word, total = keys >> 32, keys.astype(np.int32), np.bincount(which, weight)
        weight = total / np.sqrt(np.bincount(ad, total**2)[ad])

        spelt = self._spellings(phrases, word)
        source = spelt.rows()
        weight = weight[source] * spelt.values**2 * vocabulary.phrases.idf[spelt.items]
        query = Lists(spelt.starts[ad.searchsorted(np.arange(len(ads) + 1))], spelt.items)
        share = weight / np.bincount(ad[source], weight)[ad[source]]
        limits = (share * _POSTINGS_PER_TERM * top).astype(np.int64) + top // 5
        terms = len(vocabulary.phrases.words)
        found = sparse_product(query, weight, self.postings, terms, depth=top, without=without, limits=limits)
        likeness = found.sums[:, 0]
        order = np.argsort(pack(found.rows(), -likeness.view(np.int32)), kind="stable")  # floats order as bits do
        return Matrix(found.starts, found.items[order], likeness[order])

    def _spellings(self, phrases: Phrases, word: Array) -> Matrix:
        known = phrases.stem[word] >= 0
        stored = self.spellings.take(phrases.stem[word[known]])
        if known.all():
            return stored
        fresh = _near_spellings(phrases, word[~known], self.gram_postings, len(self.spellings), known=False)
        both = Matrix.stack((part.sizes(), part.items, part.values) for part in (stored, fresh))
        return both.take(np.argsort(np.argsort(~known, kind="stable")))


def _transpose_by(lists: Lists, priority: Array, width: int) -> Lists:
    """The rows that hold each item, lowest `priority` first."""
    order = np.argsort(priority, kind="stable").astype(np.int32)
    ranked = lists.take(order).transposed(width)
    return Lists(ranked.starts, order[ranked.items])


def _near_spellings(phrases: Phrases, words: Array, gram_postings: Matrix, width: int, known: bool) -> Matrix:
    """A word that is `known` to the vocabulary is the first of its own."""
    grams = phrases.grams.take(words)
    weights = (phrases.square[words] ** -0.5)[grams.rows()]
    wanted = Lists(np.arange(len(words) + 1), words.astype(np.int32)) if known else None
    limits = np.full(len(weights), 200)
    found = sparse_product(grams, weights, gram_postings, width, depth=_NEAR_SPELLINGS, wanted=wanted, limits=limits)
    cosine = found.sums[:, 0].copy()
    if known:
        cosine[found.starts[:-1]] = 1
    return Matrix(found.starts, found.items, cosine).keep(cosine >= _LEAST_SPELLING_COSINE)
