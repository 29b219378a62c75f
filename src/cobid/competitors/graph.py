"""The factor graph: a binary label for each (seed, candidate) pair, and its marginals by damped mean-field."""

from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.special import expit, logit

from cobid.competitors.contexts import AFTER, KINDS, SLOTS, VERSUS, WORDS, Contexts
from cobid.competitors.matrices import Matrix, cosines, products
from cobid.competitors.portraits import Portraits
from cobid.core.arrays import Array

Signals = dict[str, Array]
_ROUNDS, _DAMPING = 12, 0.5


@dataclass(frozen=True)
class Side:
    """Some names, as one side of a comparison."""

    portraits: Portraits
    rows: Matrix  # their contexts
    contexts: Contexts

    @cached_property
    def kinds(self) -> list[Matrix]:
        return [self.rows[:, self.contexts.span(kind)] for kind in KINDS]


def likeness(left: Side, right: Side) -> Signals:
    """The signals of each pair of a left and a right name. Each is symmetric."""
    a, b = left.portraits, right.portraits
    words, after, slots = ((left.kinds[kind], right.kinds[kind]) for kind in (WORDS, AFTER, SLOTS))

    def named(kind: int) -> Array:
        """How strongly one name of the pair is itself a context of the other."""
        there = _pick(left.kinds[kind], left.contexts.column(kind, b.core))
        back = there if left is right else _pick(right.kinds[kind], left.contexts.column(kind, a.core))
        return np.asarray(np.sqrt(np.maximum(there, back.T)))

    return {
        "words": np.sqrt(products(*words)),
        "followers": np.log1p(products(after[0].sign(), after[1].sign())),
        "slots": np.sqrt(products(*slots)),
        "slot count": np.log1p(products(slots[0].sign(), slots[1].sign())),
        "meaning": cosines(a.meaning, b.meaning),
        "sequel": cosines(a.sequel, b.sequel),
        "trade": cosines(a.trade, b.trade),
        "topics": cosines(a.topics, b.topics),
        "manner": cosines(a.manner, b.manner),
        "together": named(WORDS),
        "versus": named(VERSUS),
        "volume gap": np.abs(np.log(a.volume)[:, None] - np.log(b.volume)),
        "both phrases": np.outer(a.tail >= 0, b.tail >= 0),
        "same tail": (a.tail[:, None] == b.tail) & (b.tail >= 0),
    }


def standing(names: Portraits) -> Signals:
    """The signals of a candidate alone."""
    return {
        "brand odds": logit(names.brand),
        "brand": names.brand,
        "evidence": 1 / np.sqrt(names.queries),
        "queries": np.log(np.minimum(names.queries, 100)),
    }


def weighed(signals: Signals, weights: Mapping[str, float]) -> Array:
    return np.asarray(sum(np.float32(weights.get(name, 0)) * values for name, values in signals.items()), float)


def agreement(between: Array, beliefs: Array) -> Array:
    """For each candidate a, the mean a–b score over the other candidates b, weighted by the belief in (s, b)."""
    weight = beliefs**2  # a few likely rivals should outweigh a crowd of unlikely ones
    others = 1 - np.eye(len(beliefs))
    typical = (between * others).sum() / max(others.sum(), 1)
    return np.asarray(((between - typical) * others * weight).sum(axis=1) / (weight.sum() - weight + 0.05))


def marginals(with_seed: Signals, pairs: Signals, weights: Mapping[str, float]) -> Array:
    """The fixed point of q_a = σ(u_a + λ · agreement_a(q))."""
    unary, between = weighed(with_seed, weights) + weights["bias"], weighed(pairs, weights)
    beliefs = expit(unary)
    for _ in range(_ROUNDS):
        beliefs += _DAMPING * (expit(unary + weights["agreement"] * agreement(between, beliefs)) - beliefs)
    return np.asarray(beliefs)


def _pick(rows: Matrix, columns: Array) -> Array:
    """These columns, dense. A negative one is all zeros."""
    wanted, place = np.unique(columns, return_inverse=True)
    found = np.minimum(np.searchsorted(wanted, rows.indices), len(wanted) - 1)
    picked, hit = np.zeros((rows.shape[0], len(wanted)), np.float32), np.isin(rows.indices, wanted)
    picked[np.repeat(np.arange(rows.shape[0]), np.diff(rows.indptr))[hit], found[hit]] = rows.data[hit]
    return picked[:, place]
