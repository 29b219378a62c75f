"""Candidate generation: the terms that each signal proposes for a batch of ads, and the features of each."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from cobid.cobidding.classes import Classes
from cobid.cobidding.similarity import Similarity
from cobid.cobidding.top import Product, sparse_product
from cobid.core.arrays import Array, ByPair, Lists, Matrix, find, find_few, pack
from cobid.suggest.ranker.features import COBIDDING, FEATURES
from cobid.suggest.wording.compare import MEASURES, compare
from cobid.suggest.wording.phrases import Phrases
from cobid.suggest.wording.vocabulary import Vocabulary
from cobid.suggest.wording.word_index import WordIndex

DEPTH, LEAN_DEPTH = 100, 24
LARGE_NETWORK = 20_000  # sets; from here on each signal proposes fewer candidates
MOST_SEEDS = 256
_SETS_PER_SEED = 200
_MEMBERS_PER_SET = 2_000
_LOOKALIKES = 24
_SHARED_SETS = 96
_NARROW_SET = 50


@dataclass(frozen=True)
class Ads:
    """A batch of ads to find keywords for."""

    rows: Lists  # each ad's seeds, as rows of `phrases`
    phrases: Phrases
    terms: Array  # the term of each item of `rows`, or -1
    own_sets: Lists  # left out of each ad's evidence, which comes from other ads alone


@dataclass(frozen=True)
class Evidence:
    candidates: Lists
    features: Array  # candidates × FEATURES
    warm: Array  # whether another ad holds the candidate
    nearest: Array  # the place in the ads' seeds of the one that it is written most like
    cobid: Array  # likewise, the one that it is co-bid with, or -1
    second: Array  # likewise, the one most similar by IDBS, or -1
    focus: Array  # for each ad, from 0 to 1: how narrow the other sets that hold its seeds are
    cut: Array  # for each ad, whether a greater depth could find more

    @classmethod
    def of_wording(cls, ads: Ads, candidates: Lists, vocabulary: Vocabulary) -> "Evidence":
        """For given terms, from their wording alone. This needs neither the join nor an index of words."""
        count = len(candidates.items)
        features, none = np.zeros((count, len(FEATURES)), np.float32), np.full(count, -1)
        features[:, : len(MEASURES)], nearest = compare(
            ads.phrases, ads.rows, vocabulary.phrases, candidates, vocabulary.gram_weight
        )
        by_ad = np.zeros(len(candidates))
        return cls(candidates, features, none >= 0, nearest, none, none, by_ad, by_ad > 0)


@dataclass(frozen=True)
class Signals:
    sets: Lists
    classes: Classes
    idbs: Similarity
    vocabulary: Vocabulary
    word_index: WordIndex

    @property
    def depth(self) -> int:
        """How many candidates to take by wording. The other signals give a share of that."""
        return DEPTH if len(self.sets) < LARGE_NETWORK else LEAN_DEPTH

    @cached_property
    def _set_priority(self) -> Array:
        priority: Array = (self.sets.sizes() > 1) / np.sqrt(self.sets.sizes() + 1, dtype=np.float32)
        return priority

    def gather(self, ads: Ads, also: Lists, eligible: Array, depth: int) -> Evidence:
        """Candidates with their features: about `depth` `eligible` terms from each signal, plus those in `also`.

        An ad's seeds are among them only by way of `also`.
        """
        seeds = self._seeds(ads)
        written = self.word_index.nearest(self.vocabulary, ads.phrases, ads.rows, depth, seeds)
        second = self._second_order(seeds, depth=depth // 5)
        firsts, terms = np.full(len(second.items), depth // 5), len(self.classes.of_keyword)
        similar = sparse_product(second, second.peak, self.classes.members, terms, depth=depth // 5, limits=firsts)
        fresh = find(np.sort(pack(seeds.rows(), seeds.items)), pack(similar.rows(), similar.items)) < 0
        wanted = also.union(
            written.keep(eligible[written.items] > 0), similar.keep(fresh & (eligible[similar.items] > 0))
        )
        evidence = self._describe(ads, written, wanted, eligible, depth)
        evidence.cut[:] |= (written.sizes() >= depth) | (similar.sizes() >= depth // 5)
        return evidence

    def describe(self, ads: Ads, candidates: Lists, pool: Phrases, term_of: Array) -> Evidence:
        """The evidence for given `candidates`, which are rows of `pool`; `term_of` is -1 for one that is no term."""
        written = self.word_index.nearest(self.vocabulary, ads.phrases, ads.rows, self.depth, self._seeds(ads))
        terms = Lists(candidates.starts, term_of[candidates.items])
        return self._describe(ads, written, terms, np.empty(0, np.float32), 0, (pool, candidates))

    def _describe(
        self,
        ads: Ads,
        written: Matrix,
        wanted: Lists,
        eligible: Array,
        depth: int,
        given: tuple[Phrases, Lists] | None = None,
    ) -> Evidence:
        seeds, seed_place = self._seeds(ads), np.flatnonzero(ads.terms >= 0)
        held = _SetCounts(self, ads.own_sets)
        size = np.maximum(ads.rows.sizes(), 1).astype(np.float32)

        # A seed that no other ad has is co-bid with nothing, so terms that are written like it stand in for it.
        lookalikes, holders = min(self.depth * 2 // 5, _LOOKALIKES), held.elsewhere(written)
        alike = written.keep(holders > 0)
        first = alike.places() < lookalikes
        alike, holders = alike.keep(first), holders[holders > 0][first]
        weight = alike.values**3
        near = self._sets_near(alike, np.column_stack([weight / np.sqrt(holders), weight]), ads, lookalikes)
        members, (_, likeness) = self._sizes(near), near.sums.T
        by_lookalike = np.column_stack([likeness / np.sqrt(members), likeness / members])
        wanted = self._members(near, by_lookalike, wanted, eligible, depth // 4, seeds)

        # First-order co-bidding: go from the seeds to the other sets that hold them, and on to those sets' terms.
        seed_holders = held.elsewhere(seeds)
        others = np.maximum(seed_holders, 1)
        shared = self._sets_near(
            seeds, np.column_stack([others**-0.5, np.ones(len(others)), 1 / others]), ads, min(self.depth, _SHARED_SETS)
        )
        members, (cosine, seeds_held, seed_share) = self._sizes(shared), shared.sums.T
        overlap = seeds_held / np.sqrt(members * size[shared.rows()])
        channels = [overlap**2, cosine, seed_share, seed_share / members, np.ones(len(overlap))]
        direct = self._members(shared, np.column_stack(channels), wanted, eligible, depth // 2, seeds)
        candidates = Lists(direct.starts, direct.items)
        lookalike = self._members(near, by_lookalike, candidates, eligible, 0, seeds)

        ad = candidates.rows()
        second = self._second_order(seeds, depth=0, wanted=Lists(candidates.starts, self.classes.of(candidates.items)))

        pool, rows = given or (self.vocabulary.phrases, candidates)
        features = np.empty((len(ad), len(FEATURES)), np.float32)
        features[:, : len(MEASURES)], nearest = compare(ads.phrases, ads.rows, pool, rows, self.vocabulary.gram_weight)
        popularity = held.elsewhere(candidates)
        inverse, each = 1 / np.maximum(popularity, 1), 1 / size[ad]
        overlaps, cosines, seed_shares, walk, with_seed = direct.sums.T
        (idbs,), (likenesses, lookalike_walk) = second.sums.T, lookalike.sums.T
        supported = np.bincount(seeds.rows(), seed_holders > 0, len(size)) / size
        values = {
            "sum of set overlaps": overlaps, "best set overlap": direct.peak,
            "mean co-bid cosine": cosines * np.sqrt(inverse) * each, "mean share of a seed's sets": seed_shares * each,
            "random walk from the seeds": walk,
            "share of its sets with a seed": with_seed * inverse, "sets with a seed": with_seed / 8,
            "mean idbs cosine": idbs * each, "best idbs cosine": second.peak, "sum of idbs cosines": idbs / 4,
            "sum over lookalike sets": likenesses, "best lookalike set": lookalike.peak,
            "lookalike sum per set": likenesses * inverse, "random walk from lookalikes": lookalike_walk,
            "other sets that hold it": popularity / 16, "inverse of those sets": inverse,
            "share of seeds in other sets": supported[ad], "sets near the ad": shared.sizes()[ad] / 32,
        }  # fmt: skip
        block = np.sqrt(np.array([values[name] for name in COBIDDING], np.float32))
        block /= 0.5 + 0.5 * block  # squashed under 2, so outliers stay in range
        features[:, len(MEASURES) :] = block.T

        narrow = np.bincount(shared.rows(), np.minimum(_NARROW_SET / members, 1), len(size))
        focus = (narrow + 0.1) / (shared.sizes() + 0.2)
        seed_at = np.append(seed_place, -1)
        cobid = seed_at[np.append(shared.peak_from, -1)[direct.peak_from]]
        cut = direct.sizes() - wanted.sizes() >= max(depth // 2, 1)
        return Evidence(rows, features, popularity > 0, nearest, cobid, seed_at[second.peak_from], focus, cut)

    @staticmethod
    def _seeds(ads: Ads) -> Lists:
        return Lists(ads.rows.starts, ads.terms).keep(ads.terms >= 0)

    def _second_order(self, seeds: Lists, depth: int, wanted: Lists | None = None) -> Product:
        query = Lists(seeds.starts, self.classes.of_keyword[seeds.items])
        ones = np.ones(len(query.items), np.float32)
        return sparse_product(query, ones, self.idbs.neighbours, len(self.classes), depth=depth, wanted=wanted)

    def _sets_near(self, terms: Lists, weights: Array, ads: Ads, depth: int) -> Product:
        """The other ads' sets that hold most of `terms`."""
        query = Lists(terms.starts, self.classes.of_keyword[terms.items])
        limits = np.full(len(query.items), _SETS_PER_SEED)
        return sparse_product(
            query, weights, self.classes.sets, len(self.sets),
            depth=depth, without=ads.own_sets, limits=limits, priority=self._set_priority,
        )  # fmt: skip

    def _sizes(self, sets: Lists) -> Array:
        return self.sets.extents(sets.items)[1].astype(np.float32)

    def _members(
        self, sets: Lists, weights: Array, wanted: Lists, eligible: Array, depth: int, without: Lists
    ) -> Product:
        limits = np.full(len(sets.items), _MEMBERS_PER_SET)
        width = len(self.classes.of_keyword)
        return sparse_product(
            sets,
            weights,
            self.sets,
            width,
            depth=depth,
            wanted=wanted,
            without=without,
            limits=limits,
            priority=eligible,
        )


class _SetCounts:
    """Counts the sets that hold a term, less those of the ad itself. A new ad has none."""

    def __init__(self, signals: Signals, own_sets: Lists) -> None:
        self._classes, self._own = signals.classes, None
        if len(own_sets.items):
            own = signals.classes.in_set.take(own_sets.items)
            self._own = ByPair.counting(own_sets.rows()[own.rows()], own.items)

    def elsewhere(self, terms: Lists) -> Array:
        of_term = self._classes.of(terms.items)
        counts = self._classes.sets.extents(of_term)[1]
        if self._own is not None:
            counts -= self._own.values[find_few(self._own.keys, pack(terms.rows(), of_term))]
        return np.where(of_term >= 0, counts, 0).astype(np.float32)
