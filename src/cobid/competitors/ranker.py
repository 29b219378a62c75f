"""The `best` method's model: it shortlists names that are like a seed, and computes the signals that score them."""

from dataclasses import dataclass

import numpy as np

from cobid.competitors.contexts import WORDS, Contexts
from cobid.competitors.embeddings import Embeddings, Encoder
from cobid.competitors.features import WordFeatures, name_features
from cobid.competitors.graph import Side, SignalValues, candidate_signals, pair_signals
from cobid.competitors.log import Log, Uses
from cobid.competitors.matrices import among, cosines
from cobid.competitors.names import Names
from cobid.competitors.seeds import Seed, count_shared_queries, same_brand
from cobid.competitors.weights import stored
from cobid.core.arrays import Array, Lists
from cobid.core.parts import Part

SHORTLIST = 200
_SAMPLE = 200  # of a candidate's queries, in which to look for the seed


@dataclass(frozen=True)
class RivalRanker(Part):
    word_features: WordFeatures
    contexts: Contexts
    encoder: Encoder
    embeddings: Embeddings

    @classmethod
    def fit(cls, log: Log, names: Names, uses: Uses, brand: Array | None = None) -> "RivalRanker":
        """`brand` stands in for the stored network, when weights are being fitted."""
        word_features, queries = WordFeatures.fit(log), names.queries.sizes()
        found = name_features(log, word_features, names.words, queries, uses)
        brand = stored().brand(found) if brand is None else brand
        contexts = Contexts.fit(log, uses, len(names))
        rows = contexts.of_names(np.arange(len(names)))
        encoder = Encoder.fit(log, names, contexts, rows, found, brand)
        known = {"brand": brand, "queries": queries, "volume": names.volume}
        return cls(
            word_features,
            contexts,
            encoder,
            encoder.encode(log, contexts, rows, names.words, found, **known),
        )

    def side(self, rows: Array) -> Side:
        return Side(self.embeddings[rows], self.contexts.of_names(rows), self.contexts)

    def seed_side(self, log: Log, seed: Seed) -> Side:
        if seed.uses is None:
            return self.side(np.array([seed.row]))
        start, size = int(seed.uses.start[0]), int(seed.uses.size[0])
        words = Lists(np.array([0, size]), log.tokens.items[start : start + size])
        queries = np.array([len(seed.queries)])
        found, rows = (
            name_features(log, self.word_features, words, queries, seed.uses),
            self.contexts.describe(log, seed.uses),
        )
        known = {
            "brand": stored().brand(found),
            "queries": queries,
            "volume": log.weight[seed.queries].sum(keepdims=True),
        }
        return Side(
            self.encoder.encode(log, self.contexts, rows, words, found, **known),
            rows,
            self.contexts,
        )

    def similarity(self, seed: Side) -> Array:
        """A cheap similarity of every name to the seed, for shortlisting."""
        bag, names, own = seed.kinds[WORDS], self.embeddings, seed.embeddings
        words = self.contexts.of_contexts(bag.indices).T @ bag.data
        context, market = cosines(own.context, names.context)[0].clip(0), cosines(own.market, names.market)[0].clip(0)
        meaning, subject = (
            cosines(own.meaning, names.meaning)[0].clip(0),
            cosines(own.subject, names.subject)[0].clip(0),
        )
        return np.asarray(np.sqrt(words) + 1.2 * context**2 + 0.4 * market**2 + 5 * meaning**2 + 0.5 * subject**2)

    def shortlist(self, names: Names, seed: Seed | None, priority: Array, size: int = SHORTLIST) -> Array:
        """The names of highest `priority`, leaving out other spellings of `seed`."""
        rows = np.flatnonzero(priority > 0)
        if len(rows) > 2 * size:
            rows = rows[priority[rows] >= np.partition(priority[rows], -2 * size)[-2 * size]]
        rows = rows[np.argsort(-priority[rows], kind="stable")]
        if seed is None:
            return rows[:size]
        other = np.array([not same_brand(seed.words, name.split()) for name in names.spell(rows)], bool)
        return np.asarray(rows[other][:size])

    def candidates(self, names: Names, seed: Seed, similarity: Array) -> Array:
        known = self.embeddings
        return self.shortlist(names, seed, similarity**2 * known.brand**0.7 * np.minimum(known.queries, 100) ** 0.1)

    def signals(self, log: Log, names: Names, seed: Seed, side: Side, rows: Array) -> tuple[SignalValues, SignalValues]:
        """The signals of each candidate with the seed, and of each pair of candidates."""
        others = self.side(rows)
        unary = {signal: values[0] for signal, values in pair_signals(side, others).items()}
        # `galaxy` is no rival of `samsung`: many of its queries hold both. Queries with "vs" are not counted.
        plain = seed.queries
        for word in log.comparisons():
            plain = plain[~among(plain, log.postings[word])]
        share = count_shared_queries(names, plain, rows, _SAMPLE) / (np.minimum(others.embeddings.queries, _SAMPLE) + 1)
        unary["own model"] = np.sqrt(share)
        pairs = pair_signals(others, others)
        # Reciprocal neighbours: the seed should be among a rival's nearest names too.
        unary["seed's rank"] = np.log1p((pairs["meaning"] > unary["meaning"][:, None]).sum(axis=1))
        return unary | candidate_signals(others.embeddings), pairs
