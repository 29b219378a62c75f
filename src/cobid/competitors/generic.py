"""Around a generic seed such as `laptop`: the brands that compete for it, and the neighbouring products."""

import numpy as np

from cobid.competitors.contexts import WORDS
from cobid.competitors.graph import Side, likeness
from cobid.competitors.names import Names
from cobid.competitors.ranker import Ranker
from cobid.competitors.seeds import Seed, meetings
from cobid.core.arrays import Array

# A seed is generic under these chances of being a brand: if brands share its queries often, at times, or never.
_CONTESTED, _SHARED, _ALONE = 0.1, 0.06, 0.02
_SAMPLE = 5_000  # queries of each name in which to count meetings


def is_generic(side: Side, brands: Array, joint: Array) -> bool:
    """`laptop` and `crocs` both end their queries, but only `laptop` is searched with many brands."""
    chance, queries = side.portraits.brand[0], min(side.portraits.queries[0], _SAMPLE)
    sellers = (brands > 0.4) & (joint > 0)
    if sellers.sum() >= 3:
        return bool(chance < (_CONTESTED if joint[sellers].sum() >= 0.05 * queries else _SHARED))
    return bool(chance < _ALONE and queries >= 10)


def companions(ranker: Ranker, names: Names, seed: Seed, side: Side) -> tuple[Array, Array]:
    """Brand-like names that are searched with the seed, and in how many queries."""
    contexts, brand = ranker.contexts, ranker.portraits.brand
    column = contexts.column(WORDS, side.portraits.core)
    weight: Array = contexts.of_context[column[column >= 0]].sum(axis=0)
    promise = np.sqrt(weight) * brand * (brand > 0.25) * np.log(ranker.portraits.queries)
    rows = ranker.shortlist(names, None, promise)
    # A name that is part of the seed, or the seed itself, is no answer. `holiday inn` is one for `inn`.
    rows = rows[np.array([not set(name.split()) <= set(seed.words) for name in names.spell(rows)], bool)]
    rows = rows[rows != seed.row]
    return rows, meetings(names, seed.queries, rows, _SAMPLE)


def seller_scores(ranker: Ranker, rows: Array, joint: Array, nearness: Array) -> Array:
    """High for a likely brand that is often searched with the seed, and in contexts like the seed's."""
    return np.asarray(ranker.portraits.brand[rows] * joint / (joint + 2) * np.minimum(nearness[rows], 1) ** 0.25)


def neighbours(ranker: Ranker, names: Names, seed: Seed, side: Side, nearness: Array) -> tuple[Array, Array]:
    """Nouns that stand where the seed does, and so seldom beside it."""
    known = ranker.portraits
    product = known.noun * (1 - known.brand) ** 4 * known.queries / (known.queries + 10)
    rows = ranker.shortlist(names, seed, nearness**2 * product * (known.queries >= 5))
    alike = {signal: values[0] for signal, values in likeness(side, ranker.side(rows)).items()}
    closeness = (alike["words"] + alike["slots"] + alike["meaning"]) / 3 * alike["topics"]
    other = known.core[rows] != side.portraits.core[0]  # `batteries` is no neighbour of `battery`
    return rows, closeness * product[rows] * (1 - alike["together"]).clip(0) * other
