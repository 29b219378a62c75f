"""The factor graph that scores rivals: a rival of the seed should also be a rival of the seed's other rivals.

Each (seed, candidate) pair has a binary label. The pairs are first scored alone, and one mean-field update then gives
each label's probability. Further updates let a tight group of names from another market lift itself to the top.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import logit

from cobid.competitors.contexts import AFTER, KINDS, SLOTS, VERSUS, WORDS, Contexts
from cobid.competitors.embeddings import Embeddings
from cobid.competitors.matrices import Csr, cosines, products
from cobid.competitors.weights import require_same_names
from cobid.core.arrays import Array, find

SignalValues = dict[str, Array]
_NEAREST = 5
_WELL_SEARCHED = 25  # queries of a seed: half way from knowing little of it to knowing much


@dataclass(frozen=True)
class Side:
    """One side of a comparison, the seed or its candidates: their embeddings and their rows of contexts."""

    embeddings: Embeddings
    rows: Csr  # their contexts
    contexts: Contexts

    @cached_property
    def kinds(self) -> list[Csr]:
        return [self.rows[:, self.contexts.span(kind)] for kind in KINDS]


def pair_signals(left: Side, right: Side) -> SignalValues:
    """The signals of each pair of a left and a right name. Each is symmetric."""
    a, b = left.embeddings, right.embeddings
    words, after, slots = ((left.kinds[kind], right.kinds[kind]) for kind in (WORDS, AFTER, SLOTS))

    def named(kind: int) -> Array:
        """How strongly one name of the pair is itself a context of the other."""
        there = _pick(left.kinds[kind], left.contexts.column(kind, b.rarest_word))
        back = there if left is right else _pick(right.kinds[kind], left.contexts.column(kind, a.rarest_word))
        return np.asarray(np.sqrt(np.maximum(there, back.T)))

    meaning, trade = cosines(a.meaning, b.meaning), cosines(a.trade(), b.trade())
    return {
        "words": np.sqrt(products(*words)),
        "followers": np.log1p(products(after[0].sign(), after[1].sign())),
        "slots": np.sqrt(products(*slots)),
        "slot count": np.log1p(products(slots[0].sign(), slots[1].sign())),
        "context": cosines(a.context, b.context),
        "following": cosines(a.following, b.following),
        "market": cosines(a.market, b.market),
        "meaning": meaning,
        "close meaning": meaning.clip(0) ** 2,
        "famous meaning": meaning * np.outer(a.fame, b.fame),
        "both famous": np.outer(a.fame, b.fame),
        "both known": np.outer(a.meaning.any(axis=1), b.meaning.any(axis=1)),
        "trade": trade,
        "close trade": trade.clip(0) ** 2,
        "behaviour": cosines(a.behaviour, b.behaviour),
        "together": named(WORDS),
        "versus": named(VERSUS),
        "volume gap": np.abs(np.log(a.volume)[:, None] - np.log(b.volume)),
        "brand gap": np.abs(logit(a.brand)[:, None] - logit(b.brand)),
        "same head": (a.first_word[:, None] == b.first_word) & (b.first_word >= 0),
    }


def candidate_signals(names: Embeddings) -> SignalValues:
    """The signals of a candidate alone."""
    return {
        "brand odds": logit(names.brand),
        "brand": names.brand,
        "evidence": 1 / np.sqrt(names.queries),
        "queries": np.log(np.minimum(names.queries, 100)),
    }


def weighted_sum(signals: SignalValues, weights: Mapping[str, float]) -> Array:
    return np.asarray(sum(np.float32(weights[name]) * values for name, values in signals.items()), float)


def agreement(between: Array, log_odds: Array) -> Array:
    """For each candidate a, the mean a–b score over the other candidates b, weighted by the squared odds of (s, b)."""
    # A few likely rivals should outweigh a crowd of unlikely ones.
    weight = np.exp(2 * (log_odds - log_odds.max(initial=-np.inf)))
    others = 1 - np.eye(len(log_odds))
    typical = (between * others).sum() / max(others.sum(), 1)
    return np.asarray(((between - typical) * others * weight).sum(axis=1) / ((others * weight).sum(axis=1) + 1e-3))


def crowding(between: Array) -> SignalValues:
    """How like the other candidates each is, against the average candidate.

    A name that is like everything, or is much more like a few others than like the seed, belongs with them.
    """
    size = len(between)
    if size < 2:
        return {"like all": np.zeros(size), "like its nearest": np.zeros(size)}
    others = np.sort(between[~np.eye(size, dtype=bool)].reshape(size, -1))
    found = {"like all": others.mean(axis=1), "like its nearest": others[:, -_NEAREST:].mean(axis=1)}
    return {name: values - values.mean() for name, values in found.items()}


def with_neighbours(with_seed: SignalValues, pairs: SignalValues, first: Mapping[str, float]) -> SignalValues:
    """Each candidate's signals with the seed, and those that the `first` scores of all pairs give it."""
    require_same_names(first, [*with_seed, *pairs])
    between, alone = weighted_sum(pairs, first), weighted_sum(with_seed, first)
    # The same likeness counts for more where the log says little of the seed, and no candidate is very like it.
    leaders = np.sort(alone)[-_NEAREST:]
    lead = alone - leaders.sum() / max(len(leaders), 1)
    return with_seed | crowding(between) | {"agreement": agreement(between, alone), "lead": lead}


def with_evidence(signals: SignalValues, queries: int) -> SignalValues:
    """Adds how well searched the seed is, since general meaning must count for more where the log says little."""
    evidence = queries / (queries + _WELL_SEARCHED) - 0.5
    return signals | {"seed's evidence": np.full(len(signals["lead"]), evidence)}


def _pick(rows: Csr, columns: Array) -> Array:
    """These columns, dense. A negative one is all zeros."""
    wanted, place = np.unique(columns, return_inverse=True)
    found = find(wanted, rows.indices)
    picked, hit = np.zeros((rows.shape[0], len(wanted)), np.float32), found >= 0
    picked[np.repeat(np.arange(rows.shape[0]), np.diff(rows.indptr))[hit], found[hit]] = rows.data[hit]
    return picked[:, place]
