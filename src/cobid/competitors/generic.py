"""Around a generic seed such as `laptop`: the brands that compete for it, and the neighbouring products."""

import numpy as np

from cobid.competitors.contexts import WORDS
from cobid.competitors.graph import Side, likeness
from cobid.competitors.names import Names
from cobid.competitors.ranker import Ranker
from cobid.competitors.seeds import Seed, meetings
from cobid.core.arrays import Array

_SURELY_GENERIC, _SURELY_BRAND = 0.01, 0.15  # chances that a name is a brand
_SAMPLE = 5_000  # queries of each name in which to count meetings


def is_generic(side: Side, brands: Array, joint: Array) -> bool:
    """Between the two sure cases, a word is generic if several brands are searched with it: `laptop`, not `crocs`."""
    chance, queries = side.portraits.brand[0], min(side.portraits.queries[0], _SAMPLE)
    sellers = (brands > 0.4) & (joint > 0)
    shared = sellers.sum() >= 3 and joint[sellers].sum() >= 0.05 * queries
    return bool(chance < _SURELY_BRAND and (shared or (chance < _SURELY_GENERIC and queries >= 10)))


def companions(ranker: Ranker, names: Names, seed: Seed, side: Side) -> tuple[Array, Array]:
    """Brand-like names that are searched with the seed, and in how many queries."""
    contexts, brand = ranker.contexts, ranker.portraits.brand
    column = contexts.column(WORDS, side.portraits.core)
    weight = contexts.of_context[column[column >= 0]].sum(axis=0)
    promise = np.sqrt(weight) * brand * (brand > 0.1) * np.log(ranker.portraits.queries)
    rows = ranker.shortlist(names, None, promise)
    # A name that is part of the seed, or the seed itself, is no answer. `holiday inn` is one for `inn`.
    rows = rows[np.array([not set(name.split()) <= set(seed.words) for name in names.spell(rows)], bool)]
    rows = rows[rows != seed.row]
    return rows, meetings(names, seed, rows, _SAMPLE)


def seller_scores(ranker: Ranker, rows: Array, joint: Array, nearness: Array) -> Array:
    """High for a likely brand that is often searched with the seed, and in contexts like the seed's."""
    return np.asarray(ranker.portraits.brand[rows] * joint / (joint + 2) * np.minimum(nearness[rows], 1) ** 0.25)


def neighbours(ranker: Ranker, names: Names, seed: Seed, side: Side, nearness: Array) -> tuple[Array, Array]:
    """Nouns that stand where the seed does, and so seldom beside it."""
    known = ranker.portraits
    product = known.noun * (1 - known.brand) ** 4 * known.queries / (known.queries + 10)
    rows = ranker.shortlist(names, seed, nearness**2 * product * (known.queries >= 5))
    alike = {signal: values[0] for signal, values in likeness(ranker.contexts, side, ranker.side(rows)).items()}
    closeness = (
        np.prod([alike[signal].clip(0.02) for signal in ("words", "slots", "meaning", "topics")], axis=0) ** 0.25
    )
    other = known.core[rows] != side.portraits.core[0]  # `batteries` is no neighbour of `battery`
    return rows, closeness * product[rows] * (1 - alike["together"]).clip(0) * other
