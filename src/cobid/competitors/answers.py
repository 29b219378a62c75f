"""One seed's competitors by each method."""

from functools import cache
from typing import NamedTuple

import numpy as np
from scipy.special import logit

from cobid.competitors import generic, reasons
from cobid.competitors.associations import Associations
from cobid.competitors.graph import Side, with_evidence, with_neighbours
from cobid.competitors.log import Log
from cobid.competitors.matrices import among
from cobid.competitors.names import MAX_USES, Names
from cobid.competitors.ranker import RivalRanker
from cobid.competitors.seeds import Seed, count_shared_queries, distinct
from cobid.competitors.tck import Topics
from cobid.competitors.weights import stored
from cobid.core.arrays import Array

_MIN_SCORES = {"rival": 0.04, "brand": 0.08, "product": 0.07}
GUESS = 0.5  # a name with less chance than this of being a rival is called a guess
_MOST_BEHIND = 4.0  # in log odds: a name this far behind the third best is from another market
_LEAST_BRAND_SHARE = 0.3  # a generic seed's brands need this share of the best one's score
_OWN_MODEL = 0.35  # a name with this share of its queries beside the seed is no substitute for it
_EVERYWHERE = 0.25  # a word in this share of the log's queries, and of the seed's, names the whole industry
_ATTESTED = 20  # queries that `tck` asks of a candidate, or half the seed's if that is fewer
_TOGETHER = 0.02  # of the rarer one's queries: `tck` puts last what shares more with the seed
_PRODUCT_SHARE = 0.4  # of a generic seed's answer


class Answer(NamedTuple):
    row: int  # in `Names`
    relation: str
    score: float
    because: str


def best(log: Log, names: Names, ranker: RivalRanker, side: Side, seed: Seed, top: int) -> list[Answer]:
    similarity = ranker.similarity(side)

    def chosen(relation: str, rows: Array, scores: Array) -> tuple[Array, Array]:
        good = scores >= _MIN_SCORES[relation]
        return distinct(names, rows[good], scores[good], top)

    def explained(relation: str, rows: Array, scores: Array) -> list[Answer]:
        rows, scores = chosen(relation, rows, scores)
        because = reasons.shared_contexts(log, seed.words, side, rows)
        return as_answers(relation, rows, scores, because)

    @cache
    def rivals() -> tuple[Array, Array]:
        rows = ranker.candidates(names, seed, similarity)
        rows = rows[~_is_industry_word(log, names, seed, rows)]
        with_seed, pairs = ranker.signals(log, names, seed, side, rows)
        signals = with_evidence(with_neighbours(with_seed, pairs, stored().first), len(seed.queries))
        scores = stored().rival.chances(signals)
        scores *= with_seed["own model"] ** 2 < _OWN_MODEL
        odds = logit(scores.clip(1e-9, 1 - 1e-9))
        return rows, scores * (odds >= np.sort(odds)[-3:][:1] - _MOST_BEHIND)

    sellers, joint = generic.co_searched_brands(ranker, names, seed, side)
    if not generic.is_generic(side, ranker.embeddings.brand, sellers, joint, rivals):
        found = explained("rival", *rivals())
        return [answer._replace(relation="guess") if answer.score < GUESS else answer for answer in found]

    scores = generic.seller_scores(ranker, sellers, joint, similarity)
    rows, scores = chosen("brand", sellers, scores * (scores >= _LEAST_BRAND_SHARE * scores.max(initial=0)))
    met = (names.queries[row][among(names.queries[row], seed.queries)] for row in rows)
    brands = as_answers("brand", rows, scores, [f"together in {reasons.examples(log, queries)}" for queries in met])
    if len(brands) < 2:  # few brands are searched with the seed, but some may be searched in its place
        rows, scores = rivals()
        brands = explained("brand", rows, scores * (scores >= _LEAST_BRAND_SHARE)) or brands
    products = explained("product", *generic.neighbours(ranker, names, seed, side, similarity))
    products = [answer for answer in products if answer.row not in {brand.row for brand in brands}]
    products = products[: max(int(top * _PRODUCT_SHARE), top - len(brands))]
    return brands[: top - len(products)] + products


def _is_industry_word(log: Log, names: Names, seed: Seed, rows: Array) -> Array:
    """Whether each name is like `solar` in a solar firm's report: it comes first as a brand does, but everywhere."""
    found: Array = names.queries.starts[rows + 1] - names.queries.starts[rows] > _EVERYWHERE * log.queries.height
    found[found] = [among(seed.queries, names.queries[row]).mean() > _EVERYWHERE for row in rows[found]]
    return found


def topical(log: Log, names: Names, associations: Associations, topics: Topics, seed: Seed, top: int) -> list[Answer]:
    """TCK or ITCK, according to the sampler behind `topics`."""
    if seed.uses is None:
        profile, mixture = associations.profiles_of(np.array([seed.row])), topics.mixtures[seed.row]
    else:
        profile = associations.profile(log, seed.uses)
        mixture = topics.infer(profile)[0]
    candidates = associations.candidates(profile)
    queries = names.queries.starts[candidates + 1] - names.queries.starts[candidates]
    # A rare keyword has few tokens, so its mixture lands beside the seed's by chance, and rare keywords are many.
    attested = (queries >= min(_ATTESTED, len(seed.queries) / 2)) & (candidates != seed.row)
    rows, scores = topics.closest(mixture, candidates[attested])
    order = np.lexsort((rows, -scores.round(4)))[: 100 + 3 * top]
    # What is searched with the seed goes with it, as `drill` does with `dewalt`, and does not compete with it.
    fewer = np.minimum(names.queries.starts[rows + 1] - names.queries.starts[rows], min(len(seed.queries), MAX_USES))
    together = count_shared_queries(names, seed.queries, rows[order], MAX_USES) > _TOGETHER * fewer[order]
    order = order[np.argsort(together, kind="stable")][:top]
    because = []
    for row in rows[order]:
        both = profile.minimum(associations.profiles_of(np.array([row])))
        shared = names.spell(both.indices[np.argsort(-both.data, kind="stable")[:4]])
        because.append(f"same topic; both with {', '.join(shared)}" if shared else "same topic")
    return as_answers("related", rows[order], scores[order], because)


def as_answers(relation: str, rows: Array, scores: Array, because: list[str]) -> list[Answer]:
    return [
        Answer(int(row), relation, round(float(score), 3), why)
        for row, score, why in zip(rows, scores, because, strict=True)
    ]
