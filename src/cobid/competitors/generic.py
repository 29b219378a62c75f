"""Around a generic seed such as `laptop`: the brands that compete for it, and the neighbouring products."""

from collections.abc import Callable

import numpy as np

from cobid.competitors.contexts import WORDS
from cobid.competitors.graph import Side, pair_signals
from cobid.competitors.matrices import cosines
from cobid.competitors.names import Names
from cobid.competitors.ranker import RivalRanker
from cobid.competitors.seeds import Seed, count_shared_queries
from cobid.core.arrays import Array

# A seed is generic if its chance of being a brand is under the bound for its case: brands are searched with it
# mostly, often, sometimes, or never.
_SOLD, _CONTESTED, _SHARED, _ALONE = 0.3, 0.1, 0.06, 0.02
# A seed with at least the first chance is a brand if this many of its five likeliest rivals are expected to be real.
_POSSIBLE, _STAND_INS = 0.002, 1.2
_SAMPLE = 5_000  # queries of each name in which to look for the seed


def is_generic(
    side: Side, brand: Array, sellers: Array, joint: Array, rivals: Callable[[], tuple[Array, Array]]
) -> bool:
    """`laptop` and `crocs` both end their queries, but only `laptop` is searched with many brands.

    A seed that few brands are searched with may look like a product, and is still a brand if brands stand in its place.
    `brand` is each name's chance of being one, and `rivals` gives names and their chances of being the seed's rivals.
    """
    chance, queries = side.embeddings.brand[0], min(side.embeddings.queries[0], _SAMPLE)
    selling = (brand[sellers] > 0.4) & (joint > 0)
    if selling.sum() >= 3:
        share = joint[selling].sum() / queries
        return bool(chance < (_SOLD if share >= 0.4 else _CONTESTED if share >= 0.05 else _SHARED))
    if chance >= _ALONE or queries < 10:
        return False
    if chance < _POSSIBLE:
        return True
    rows, scores = rivals()
    apart = ~np.isin(rows, sellers[joint > 0])
    return bool(np.sort(scores * brand[rows] * apart)[-5:].sum() < _STAND_INS)


def co_searched_brands(ranker: RivalRanker, names: Names, seed: Seed, side: Side) -> tuple[Array, Array]:
    """Brand-like names that are searched with the seed, and in how many queries."""
    contexts, brand = ranker.contexts, ranker.embeddings.brand
    column = contexts.column(WORDS, side.embeddings.rarest_word)
    weight: Array = contexts.of_contexts(column[column >= 0]).sum(axis=0)
    priority = np.sqrt(weight) * brand * (brand > 0.25) * np.log(ranker.embeddings.queries)
    rows = ranker.shortlist(names, None, priority)
    # A name that is part of the seed, or the seed itself, is no answer. `holiday inn` is one for `inn`.
    rows = rows[np.array([not set(name.split()) <= set(seed.words) for name in names.spell(rows)], bool)]
    rows = rows[rows != seed.row]
    return rows, count_shared_queries(names, seed.queries, rows, _SAMPLE)


def seller_scores(ranker: RivalRanker, rows: Array, joint: Array, similarity: Array) -> Array:
    """High for a likely brand that is often searched with the seed, and in contexts like the seed's."""
    return np.asarray(ranker.embeddings.brand[rows] * joint / (joint + 2) * np.minimum(similarity[rows], 1) ** 0.25)


def neighbours(ranker: RivalRanker, names: Names, seed: Seed, side: Side, similarity: Array) -> tuple[Array, Array]:
    """Products that are searched in place of the seed and seldom with it, as `tablet` is for `laptop`."""
    known = ranker.embeddings
    product = known.noun * (1 - known.brand) ** 4 * known.queries / (known.queries + 10)
    rows = ranker.shortlist(names, seed, similarity**2 * product * (known.queries >= 5))
    others = ranker.side(rows)
    alike = {signal: values[0] for signal, values in pair_signals(side, others).items()}
    subject = cosines(side.embeddings.subject, others.embeddings.subject)[0]
    closeness = (alike["words"] + alike["slots"] + alike["context"]) / 3 * (1 + subject) / 2
    other = known.rarest_word[rows] != side.embeddings.rarest_word[0]  # `batteries` is no neighbour of `battery`
    return rows, closeness * product[rows] * (1 - alike["together"]).clip(0) * other
