"""The `best` method: rivals of a brand, and the brands and products around a generic word."""

from dataclasses import dataclass

import numpy as np

from cobid.competitors.associations import Associations
from cobid.competitors.contexts import WORDS, Contexts
from cobid.competitors.graph import Side, Signals, likeness, standing
from cobid.competitors.log import Log, Uses
from cobid.competitors.matrices import among, cosines
from cobid.competitors.names import Names
from cobid.competitors.portraits import Lens, Portraits
from cobid.competitors.seeds import Seed, meetings, same_brand
from cobid.competitors.tck import Topics
from cobid.competitors.traits import Habits, traits
from cobid.competitors.weights import stored
from cobid.core.arrays import Array, Lists
from cobid.core.parts import Part

SHORTLIST = 200
_SAMPLE = 200  # of a candidate's queries, in which to look for the seed


@dataclass(frozen=True)
class Ranker(Part):
    habits: Habits
    contexts: Contexts
    lens: Lens
    portraits: Portraits

    @classmethod
    def fit(cls, log: Log, names: Names, uses: Uses, topics: Topics, brand: Array | None = None) -> "Ranker":
        """`brand` stands in for the stored network, when weights are being fitted."""
        habits, queries = Habits.fit(log), names.queries.sizes()
        found = traits(log, habits, names.words, queries, uses)
        brand = stored().brand(found) if brand is None else brand
        contexts = Contexts.fit(log, uses, len(names))
        rows = contexts.of_name[np.arange(len(names))]
        lens = Lens.fit(log, names, contexts, rows, found, brand)
        known = {"brand": brand, "topics": topics.mixtures, "queries": queries, "volume": names.volume}
        return cls(habits, contexts, lens, lens.portray(log, contexts, rows, names.words, found, **known))

    def side(self, rows: Array) -> Side:
        return Side(self.portraits[rows], self.contexts.of_name[rows], self.contexts)

    def seed_side(self, log: Log, associations: Associations, topics: Topics, seed: Seed) -> Side:
        if seed.uses is None:
            return self.side(np.array([seed.row]))
        start, size = int(seed.uses.start[0]), int(seed.uses.size[0])
        words, queries = (
            Lists(np.array([0, size]), log.tokens.items[start : start + size]),
            np.array([len(seed.queries)]),
        )
        found, rows = traits(log, self.habits, words, queries, seed.uses), self.contexts.describe(log, seed.uses)
        known = {
            "brand": stored().brand(found),
            "topics": topics.infer(associations.profile(log, seed.uses)),
            "queries": queries,
            "volume": log.weight[seed.queries].sum(keepdims=True),
        }
        return Side(self.lens.portray(log, self.contexts, rows, words, found, **known), rows, self.contexts)

    def nearness(self, seed: Side) -> Array:
        """A quick likeness of every name to the seed."""
        bag, names, own = seed.kinds[WORDS], self.portraits, seed.portraits
        words = self.contexts.of_context[bag.indices].T @ bag.data
        meaning, trade = cosines(own.meaning, names.meaning)[0].clip(0), cosines(own.trade, names.trade)[0].clip(0)
        return np.asarray(np.sqrt(words) + 1.2 * meaning**2 + 0.4 * trade**2)

    def shortlist(self, names: Names, seed: Seed | None, promise: Array, size: int = SHORTLIST) -> Array:
        """The most promising names, without those that are `seed` over again."""
        rows = np.flatnonzero(promise > 0)
        if len(rows) > 2 * size:
            rows = rows[promise[rows] >= np.partition(promise[rows], -2 * size)[-2 * size]]
        rows = rows[np.argsort(-promise[rows], kind="stable")]
        if seed is None:
            return rows[:size]
        other = np.array([not same_brand(seed.words, name.split()) for name in names.spell(rows)], bool)
        return np.asarray(rows[other][:size])

    def candidates(self, names: Names, seed: Seed, nearness: Array) -> Array:
        known = self.portraits
        return self.shortlist(names, seed, nearness**3 * known.brand**0.7 * np.minimum(known.queries, 100) ** 0.3)

    def signals(self, log: Log, names: Names, seed: Seed, side: Side, rows: Array) -> tuple[Signals, Signals]:
        """The signals of each candidate with the seed, and of each pair of candidates."""
        others = self.side(rows)
        unary = {signal: values[0] for signal, values in likeness(side, others).items()}
        # Many queries that name a brand's own model name the brand too: `samsung galaxy`. A comparison is not that.
        plain = seed.queries
        for word in log.comparisons():
            plain = plain[~among(plain, log.postings[word])]
        share = meetings(names, plain, rows, _SAMPLE) / (np.minimum(others.portraits.queries, _SAMPLE) + 1)
        unary["own model"] = np.sqrt(share)
        return unary | standing(others.portraits), likeness(others, others)
